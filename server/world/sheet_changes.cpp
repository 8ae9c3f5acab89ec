#include "server/world/sheet_changes.h"

#include <utility>

#include "server/world/mounts.h"
#include "server/world/prevention.h"
#include "server/world/reported.h"
#include "server/world/trade.h"
#include "shared/command/figure_of.h"
#include "shared/sheet/properties.h"

namespace troupe {
namespace {

using Values = std::map<std::string, int64_t>;

// Calls `visit(key, from, to)` for each key whose value differs, or that only one side has.
template <class Value, class Visit>
void each_difference(const std::map<std::string, Value>& before,
                     const std::map<std::string, Value>& after, const Visit& visit) {
  using Side = std::optional<Value>;
  for (const auto& [key, value] : before) {
    const auto now = after.find(key);
    if (now == after.end()) {
      visit(key, Side(value), Side());
    } else if (now->second != value) {
      visit(key, Side(value), Side(now->second));
    }
  }
  for (const auto& [key, value] : after) {
    if (!before.contains(key)) visit(key, Side(), Side(value));
  }
}

void append_differences(const SheetChange& like, const Values& before, const Values& after,
                        std::vector<SheetChange>& changes) {
  each_difference(before, after, [&](const std::string& key, auto from, auto to) {
    changes.push_back({like.character, like.field, key, from, to, like.minted});
  });
}

Values ones(const std::vector<std::string>& tags) {
  Values values;
  for (const std::string& tag : tags) values[tag] = 1;
  return values;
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
    append_differences({character, "base"}, before.base, after.base, changes);
  if (before.effects != after.effects) {
    append_differences({character, "effect"}, ticks_left(before.effects), ticks_left(after.effects),
                       changes);
  }
  if (before.looks != after.looks) {
    changes.push_back(
        {character, before.looks.body != after.looks.body ? "body" : "looks", after.looks.body});
  }
  if (before.tags != after.tags)
    append_differences({character, "tag"}, ones(before.tags), ones(after.tags), changes);
  append_differences({.character = character, .field = "currency", .minted = true},
                     before.currencies, after.currencies, changes);
  append_property_changes({character}, before.properties, after.properties, changes);
}

void append_property_changes(const SheetChange& whose, const Properties& before,
                             const Properties& after, std::vector<SheetChange>& changes) {
  if (before == after) return;
  each_difference(before, after, [&](const std::string& key, auto from, auto to) {
    changes.push_back({.character = whose.character,
                       .field = "property",
                       .key = key,
                       .from_property = std::move(from),
                       .to_property = std::move(to),
                       .zone = whose.zone});
  });
}

bool have_same_facts(const Content& content, const Sheet& first, const Sheet& second) {
  const auto shown = [&](const Sheet& sheet) {
    return visible_properties(content, PropertyOwner::character, Audience::owner, sheet.properties);
  };
  return first.looks == second.looks && first.base == second.base && first.tags == second.tags &&
         first.currencies == second.currencies &&
         (first.properties == second.properties || shown(first) == shown(second));
}

void refresh_public_state(const Content& content, Character& character) {
  const Sheet outfit = character.outfit();
  PublicState& state = character.presence->state;
  state.figure = figure_of(content, outfit);
  state.status = status_of(content, character.record.sheet, character.stats, outfit);
}

void refresh_from_sheet(World& world, Character& character, Stats stats) {
  const Content& content = *world.content;
  Sheet& sheet = character.record.sheet;
  const Stats before = std::exchange(character.stats, std::move(stats));
  settle_vitals(content, character.stats, sheet);
  character.drifted = true;
  if (!character.presence) return;
  character.presence->news.sheet = true;
  const Ref<BodyDef> body = character.presence->state.figure.body;
  refresh_public_state(content, character);
  if (character.presence->state.figure.body != body) unseat_riders(world, character);
  announce_dormancy(content, before, character);
  note_change_of_speed(world, character, before.speed_percent);
  end_what_is_prevented(world, character);
  review_offer(world, character);
}

SheetUpdate sheet_update_for(const Content& content, const Character& character,
                             const OwnerNews& news, Tick tick) {
  if (news.whole_sheet)
    return {.tick = tick, .whole = true, .sheet = seen_by_owner(content, character.sheet())};
  const Sheet& sheet = character.record.sheet;
  SheetUpdate update{.tick = tick,
                     .sheet = news.facts ? sheet
                                         : Sheet{.vitals = sheet.vitals,
                                                 .effects = sheet.effects,
                                                 .cooldowns = sheet.cooldowns},
                     .has_facts = news.facts};
  list_changed_items(character.inventory, news.items, update.sheet.items, update.removed);
  update.sheet = seen_by_owner(content, std::move(update.sheet));
  return update;
}

void list_changed_items(const Inventory& inventory, const OwnerNews::Items& news,
                        std::vector<Item>& changed, std::vector<ItemId>& removed) {
  for (const auto& [id, was_held] : news) {
    if (const Item* item = inventory.find(id)) {
      changed.push_back(*item);
    } else if (was_held) {
      removed.push_back(id);
    }
  }
}

Notice dormant_notice(const Content& content, const Item& item, const Refusal& why) {
  return {.kind = "dormant",
          .message = fmt::format("{} is dormant. {}", item_name(content, item), why.message),
          .error = why.code,
          .item = item.id};
}

}  // namespace troupe
