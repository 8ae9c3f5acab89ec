// The checks that play the content: each template is made, and each routine is parsed.
#include <map>

#include "server/authoring/readers.h"
#include "shared/core/overloaded.h"
#include "shared/core/utf8.h"
#include "shared/names/names.h"
#include "shared/sheet/creation.h"
#include "shared/sheet/stats.h"
#include "shared/text/grammar.h"

namespace troupe::authoring {
namespace {

// None if it cannot be made.
std::optional<Sheet> try_template(const Value& source, const Content& content,
                                  const TemplateDef& def) {
  IdCounter ids;
  Result<Sheet> sheet = create_sheet(content, def.key, {.template_key = def.key}, ids);
  if (!sheet) {
    source.error("{}", sheet.error().message);
    return std::nullopt;
  }
  const Stats stats = evaluate(content, *sheet);
  // Not an error: raising a requirement must not stop a reload.
  for (const Dormancy& dormant : stats.dormant) {
    source["worn"].warn("It starts with an item that is dormant. {}", dormant.why.message);
  }
  if (stats.overloaded) {
    source.warn("It starts with {} stones, more than it can carry, so it can only walk.",
                format_milli(stats.weight));
  }
  return std::move(*sheet);
}

// The grammar leaves these keys for the world to refuse, which a resident would never hear of.
void check_named(const Value& line, const Scope& scope, std::string_view key, shape::Names names) {
  using shape::Names;
  const Content& content = scope.content;
  const auto fixture = [&](FixtureKind kind, std::string_view noun) {
    std::vector<std::string_view> known;
    for (const FixtureDef& def : content.fixtures) {
      if (def.zone == scope.zone && def.kind == kind) known.push_back(def.key);
    }
    if (std::find(known.begin(), known.end(), key) == known.end()) line.dangling(noun, key, known);
  };
  const auto verb = [&](VerbKind kind, std::string_view noun) {
    std::vector<std::string_view> known;
    for (const VerbDef& def : content.verbs) {
      if (def.kind == kind) known.push_back(def.key);
    }
    if (std::find(known.begin(), known.end(), key) == known.end()) line.dangling(noun, key, known);
  };
  if (names == Names::emote) line.find(content.emotes, key, "emote");
  if (names == Names::slot) line.find(content.slots, key, "slot");
  if (names == Names::seat) fixture(FixtureKind::seat, "seat");
  if (names == Names::prop) fixture(FixtureKind::prop, "prop");
  if (names == Names::node) fixture(FixtureKind::node, "node");
  if (names == Names::recipe) verb(VerbKind::craft, "recipe");
  if (names == Names::spell) verb(VerbKind::cast, "spell");
  if (names == Names::verb) verb(VerbKind::perform, "verb to perform");
}

void check_keys(const Value& line, const Scope& scope, const Command& command) {
  if (std::holds_alternative<cmd::Open>(command)) line.error("A resident cannot use a chest.");
  if (std::holds_alternative<cmd::Quit>(command)) line.error("A resident cannot quit.");
  if (std::holds_alternative<cmd::Enter>(command)) line.error("A resident stays in its zone.");
  const auto check_key = [&](const shape::Field<const std::string, void*>& key) {
    check_named(line, scope, key.value, key.rule.names);
  };
  const Overloaded check{check_key, [](const auto& /*other_entry*/) {}};
  const auto check_each = [&](const auto&... entries) { (check(entries), ...); };
  std::visit([&](const auto& kind) { kind.fields(kind, check_each); }, command);
}

void try_line(const Value& line, const Scope& scope) {
  const auto statements = split_statements(line.peek());
  if (!statements) return line.error("{}", statements.error().message);
  for (const std::string& text : *statements) {
    const Result<Statement> statement = parse_statement(scope, text);
    if (!statement) {
      line.error("{}", statement.error().message);
    } else if (const auto* command = std::get_if<Command>(&*statement)) {
      check_keys(line, scope, *command);
    } else if (std::holds_alternative<Query>(*statement)) {
      line.error("\"{}\" only prints, so it has no place in a routine.", printable(text));
    }
  }
}

void try_routine(const Value& routine, const Content& content, const ResidentDef& resident,
                 Sheet sheet) {
  // A line may name what an earlier one has made.
  IdCounter ids{sheet.items.size() + 1};
  for (const VerbDef& verb : content.verbs) {
    for (const ItemAmount& made : verb.gives) {
      sheet.items.push_back({.id = ids.take(), .key = content.items[made.item].key});
    }
  }
  // Who is in view is known only in play.
  const Scope scope{
      .content = content,
      .sheet = sheet,
      .zone = resident.zone,
      .position = resident.position,
      .find_character = [](std::string_view) { return EntityId{first_dynamic_entity}; }};
  for (const Value& line : routine.list()) try_line(line, scope);
}

// `taken` holds the key of each earlier name's owner, by the name's skeleton.
void try_name(const Value& source, std::string_view suffix,
              std::map<std::string, std::string>& taken) {
  const Value written = source["name"];
  const Result<Name> name = parse_name(fmt::format("{}{}", written.peek(), suffix));
  if (!name) {
    written.error("{}{}", suffix.empty() ? "" : "A number of up to 5 digits will follow it. ",
                  name.error().message);
  } else if (const auto [owner, is_new] = taken.try_emplace(name->skeleton, source.key());
             !is_new) {
    written.error("It is, or looks like, the name of {}.", owner->second);
  }
}

}  // namespace

void try_out(const Value& root, const Content& content) {
  std::vector<std::optional<Sheet>> sheets;
  sheets.reserve(content.templates.size());
  for (const TemplateDef& def : content.templates) {
    sheets.push_back(try_template(root["template"][def.key], content, def));
  }
  std::map<std::string, std::string> names;
  const auto try_all = [&](const Table<ResidentDef>& residents, const Value& table,
                           std::string_view suffix) {
    for (const ResidentDef& resident : residents) {
      try_name(table[resident.key], suffix, names);
      if (const std::optional<Sheet>& sheet = sheets[resident.sheet_template.index]) {
        try_routine(table[resident.key]["routine"], content, resident, *sheet);
      }
    }
  };
  try_all(content.residents, root["resident"], "");
  try_all(content.crowd, root["crowd"], " 99999");
}

}  // namespace troupe::authoring
