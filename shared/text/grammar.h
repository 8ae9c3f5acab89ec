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
  std::span<const Item> offered;   // by this character, in the open trade
  std::span<const Item> in_chest;  // the one that is open
};

// Answered from the replica; nothing is sent.
struct Query {
  enum class Kind : uint8_t {
    sheet,
    paperdoll,
    who,
    look,
    events,
    help,
    ground,
    offers,
    chest,
    zone,
    catalog
  };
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

inline constexpr Tick max_wait_ticks = Tick{24} * 60 * 60 * ticks_per_second;

// Cuts a line at each `;` outside quotes. Blank pieces are left out, and a line with no other is
// refused.
Result<std::vector<std::string>> split_statements(std::string_view line);

// Gives `bad_request` for bad syntax, and `not_found` for a word that the scope does not know.
// Where both apply it is `bad_request`, so syntax can be checked without a live scope.
Result<Statement> parse_statement(const Scope& scope, std::string_view text);

// The same, for words that are already apart. `text` has them as written, for a call's JSON.
Result<Statement> parse_words(const Scope& scope, std::span<const std::string> words,
                              std::string_view text);

struct Usage {
  std::string_view group;   // such as "Items"
  std::string_view syntax;  // such as "equip ITEM [SLOT]"
  std::string_view summary;
};

// Every statement that `parse_statement` takes, group by group.
std::vector<Usage> statement_usages();

}  // namespace troupe
