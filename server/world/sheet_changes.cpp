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

void announce_dormancy(const Content& content, const Stats& before, Character& character) {
  for (const Dormancy& dormancy : character.stats.dormant) {
    if (!before.is_dormant(dormancy.item))
      notify(character,
             dormant_notice(content, *character.inventory.find(dormancy.item), dormancy.why));
  }
  for (const Dormancy& dormancy : before.dormant) {
    const Item* item = character.inventory.find(dormancy.item);
    if (item == nullptr || !item->location.worn() || character.stats.is_dormant(item->id)) continue;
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

void refresh_from_sheet(World& world, Character& character) {
  const Content& content = *world.content;
  Sheet& sheet = character.record.sheet;
  const Stats before =
      std::exchange(character.stats, evaluate(content, sheet, character.inventory));
  settle_vitals(content, character.stats, sheet);
  character.drifted = true;
  if (!character.presence) return;
  character.presence->news.sheet = true;
  character.presence->state.figure = figure_of(content, character.outfit());
  announce_dormancy(content, before, character);
  review_offer(world, character);
}

SheetUpdate sheet_update_for(const Character& character, const OwnerNews& news, Tick tick) {
  if (news.whole_sheet) return {.tick = tick, .whole = true, .sheet = character.sheet()};
  const Sheet& sheet = character.record.sheet;
  SheetUpdate update{.tick = tick, .sheet = {.vitals = sheet.vitals, .effects = sheet.effects}};
  for (const auto& [id, was_held] : news.items) {
    if (const Item* item = character.inventory.find(id)) {
      update.sheet.items.push_back(*item);
    } else if (was_held) {
      update.removed.push_back(id);
    }
  }
  return update;
}

Notice dormant_notice(const Content& content, const Item& item, const Refusal& why) {
  return {.kind = "dormant",
          .message = fmt::format("{} is dormant. {}", item_name(content, item), why.message),
          .error = why.code,
          .item = item.id};
}

}  // namespace troupe
