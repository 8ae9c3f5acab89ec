#include "server/world/sheet_changes.h"

#include <utility>

#include "server/world/trade.h"
#include "shared/command/figure_of.h"

namespace troupe {
namespace {

using Values = std::map<std::string, int64_t>;

void append_differences(CharacterId character, const char* field, const Values& before,
                        const Values& after, std::vector<SheetChange>& changes) {
  for (const auto& [key, value] : before) {
    const auto now = after.find(key);
    if (now == after.end()) {
      changes.push_back({character, field, key, value, std::nullopt});
    } else if (now->second != value) {
      changes.push_back({character, field, key, value, now->second});
    }
  }
  for (const auto& [key, value] : after) {
    if (!before.contains(key)) changes.push_back({character, field, key, std::nullopt, value});
  }
}

Values ticks_left(const std::vector<Effect>& effects) {
  Values values;
  for (const Effect& effect : effects) values[effect.key] = effect.ticks_left;
  return values;
}

void announce_dormancy(const Content& content, const Standing& before, Character& character) {
  for (const Dormancy& dormancy : character.standing.dormant) {
    if (!before.is_dormant(dormancy.item))
      notify(character, dormant_notice(content, character.sheet(), dormancy));
  }
  for (const Dormancy& dormancy : before.dormant) {
    const Item* item = find_item(character.sheet(), dormancy.item);
    if (item == nullptr || !item->location.worn() || character.standing.is_dormant(item->id))
      continue;
    notify(character, {.kind = "awake",
                       .message = fmt::format("{} works again.", item_name(content, *item)),
                       .item = item->id});
  }
}

}  // namespace

void append_sheet_changes(CharacterId character, const Sheet& before, const Sheet& after,
                          std::vector<SheetChange>& changes) {
  if (before.base != after.base)
    append_differences(character, "base", before.base, after.base, changes);
  if (before.effects != after.effects) {
    append_differences(character, "effect", ticks_left(before.effects), ticks_left(after.effects),
                       changes);
  }
  if (before.looks.body != after.looks.body) {
    changes.push_back({.character = character, .field = "body", .key = after.looks.body});
  }
}

void replace_sheet(World& world, Character& character, Sheet sheet) {
  const Content& content = *world.content;
  const Standing before = std::exchange(character.standing, evaluate(content, sheet));
  settle_vitals(content, character.standing, sheet);
  character.record.sheet = std::move(sheet);
  if (!character.presence) return;
  character.presence->sheet_changed = true;
  character.presence->state.figure = figure_of(content, character.sheet());
  announce_dormancy(content, before, character);
  review_offer(world, character);
}

Notice dormant_notice(const Content& content, const Sheet& sheet, const Dormancy& dormancy) {
  return {.kind = "dormant",
          .message =
              fmt::format("{} is dormant. {}", item_name(content, *find_item(sheet, dormancy.item)),
                          dormancy.why.message),
          .error = dormancy.why.code,
          .item = dormancy.item};
}

}  // namespace troupe
