#include "server/world/serving.h"

#include <utility>

#include "server/world/chests.h"
#include "server/world/creatures.h"
#include "server/world/life.h"
#include "server/world/mounts.h"
#include "server/world/placement.h"
#include "server/world/posture.h"
#include "server/world/reload.h"
#include "server/world/sheet_changes.h"
#include "server/world/trade.h"

namespace troupe {
namespace {

void close_for_all(Chest& chest) {
  while (!chest.viewers.empty()) close_chest(**chest.viewers.begin());
}

// Its chest stays open, with what is in it now.
void refill_own_chests(const World& world, Character& character, std::span<const HeldItem> stored) {
  for (auto& [place, chest] : character.own_chests.by_place) {
    chest.inventory = Inventory(*world.content, {});
    if (!chest.viewers.empty()) character.presence->news.whole_chest = true;
  }
  fill_chests(*world.content, stored, character.own_chests);
}

void replace_items(const World& world, Character& character, std::vector<Item> items) {
  OwnerNews::Items& news = character.presence->news.items;
  Inventory now(*world.content, std::move(items));
  character.inventory.each_item([&](const Item& was) {
    const Item* is = now.find(was.id);
    if (is == nullptr || *is != was) news.try_emplace(was.id, true);
  });
  now.each_item([&](const Item& is) {
    if (character.inventory.find(is.id) == nullptr) news.try_emplace(is.id, false);
  });
  character.inventory = std::move(now);
}

}  // namespace

void serve_zone(World& world, Zone& zone, const StoredZones& stored, bool goes_on) {
  TROUPE_ASSERT(!zone.is_served);
  zone.is_served = goes_on || instance_in(zone.address).empty();
  restore_zones(world, stored);
  zone.is_served = true;
  zone.announced = false;
  zone.last_played = world.tick;
  world.has_unannounced_zones = true;
  // Their timers stood still while they waited, and their clients counted on.
  for (const auto& [entity, character] : zone.characters)
    character->presence->news.zone = character->presence->news.sheet = true;
}

void withdraw_zone(World& world, Zone& zone) {
  remove_creatures(world, zone);
  zone.is_served = false;
  zone.corpses.clear();
  zone.ground = {};
  forget_stores(world, zone.address);
}

void forget_stores(World& world, const std::string& address) {
  auto& chests = world.zone_chests.by_place;
  for (auto next = chests.lower_bound({address, ""});
       next != chests.end() && next->first.first == address;) {
    close_for_all(next->second);
    next = chests.erase(next);
  }
  world.zone_properties.erase(address);
  world.zone_alarms.erase(address);
}

void discard_shell(World& world, Zone& zone) {
  TROUPE_ASSERT(!zone.is_served && zone.characters.size() == 0);
  world.instances.erase(zone.address);
  world.zones.erase(ZoneId(zone.id));
}

// The borrower has written the ledger's rows, and run the hooks. Only what shows is left to do.
void take_back(World& world, Character& character, CharacterRecord stored) {
  TROUPE_ASSERT(character.is_lent && character.presence && stored.id == character.record.id);
  CharacterRecord& record = character.record;
  character.is_lent = false;
  replace_items(world, character, std::exchange(stored.sheet.items, {}));
  refill_own_chests(world, character, stored.chest_items);
  character.alarms = {stored.alarms.begin(), stored.alarms.end()};
  OwnerNews& news = character.presence->news;
  news.facts = true;
  news.whole_sheet |= record.sheet.looks != stored.sheet.looks;
  record.sheet = std::move(stored.sheet);
  if (!std::exchange(record.hidden, stored.hidden) && stored.hidden) {
    cancel_trade(character, fmt::format("{} has left.", character.name()));
    release_all(world, character);
  }
  refresh_from_sheet(world, character, evaluate(*world.content, record.sheet, character.inventory));
  die_if_drained(world, character);
  if (stored.whereabouts != record.whereabouts)
    relocate(world, character, place_on_any_node(world, stored.whereabouts));
  mark_unsaved(world, character);
}

void make_current(World& world, Chests& chests, std::span<const HeldItem> stored) {
  TROUPE_ASSERT(!chests.is_current);
  chests.by_place.clear();
  fill_chests(*world.content, stored, chests);
  chests.is_current = true;
  refit_chests(world, chests, true);
}

void make_stale(Chests& chests) {
  for (auto& [place, chest] : chests.by_place) close_for_all(chest);
  chests.is_current = false;
}

size_t announce_to_players(World& world, const std::string& text) {
  size_t players = 0;
  for (const auto& [entity, character] : world.present) {
    if (!character->is_player()) continue;
    notify(*character, {.kind = "announcement", .message = text});
    ++players;
  }
  return players;
}

void deliver(World& world, const Relay& message) {
  const Notice notice{.kind = "message", .topic = message.topic, .data = message.data};
  if (message.to == Relay::To::character) {
    if (Character* reader = find_by_handle(world, message.key)) notify(*reader, notice);
    return;
  }
  const Zone* zone = world.zone_at(message.key);
  if (message.to == Relay::To::zone && zone == nullptr) return;
  for (const auto& [entity, reader] : zone != nullptr ? zone->characters : world.present) {
    if (reader->is_player()) notify(*reader, notice);
  }
}

}  // namespace troupe
