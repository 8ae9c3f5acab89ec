#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "shared/command/commands.h"

// The command language of troupe-client, of NPCs driven over HTTP, and of residents' routines.
namespace troupe {

// What the words of a statement can refer to.
struct Scope {
  const Content& content;
  const Sheet& sheet;
  Ref<ZoneDef> zone;
  Vec3 position;
  std::span<const Thing> things;
  // A living character in view, or none.
  std::function<EntityId(std::string_view name)> find_character;
  uint32_t trade_revision = 0;
};

// Answered from the replica; nothing is sent.
struct Query {
  enum class Kind : uint8_t { sheet, paperdoll, who, look, events, help, ground, offers };
  Kind kind = Kind::help;
  std::string name;  // for `look`; empty for oneself
  std::optional<Tick> at;

  bool operator==(const Query&) const = default;
};

struct Wait {
  Tick ticks = 0;
  bool operator==(const Wait&) const = default;
};

// For routines: `wander METRES [GAIT]` goes to a random place that near the resident's own.
struct Wander {
  int32_t radius_mm = 0;
  Gait gait = Gait::walk;
  bool operator==(const Wander&) const = default;
};

using Statement = std::variant<Command, Query, Wait, Wander>;

// Cuts a line at each `;` outside quotes.
Result<std::vector<std::string>> split_statements(std::string_view line);

// Gives `bad_request` for bad syntax, and `not_found` for a word that the scope does not know.
Result<Statement> parse_statement(const Scope& scope, std::string_view text);

}  // namespace troupe
