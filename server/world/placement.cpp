#include "server/world/placement.h"

#include "server/world/actions.h"
#include "server/world/chests.h"
#include "server/world/life.h"
#include "server/world/locomotion.h"
#include "server/world/mounts.h"
#include "server/world/posture.h"
#include "server/world/sheet_changes.h"
#include "server/world/timers.h"
#include "server/world/trade.h"

namespace troupe {
namespace {

Spot spawn_of(const Content& content, Ref<ZoneDef> zone) {
  return {zone, content.zones[zone].spawn, content.zones[zone].spawn_yaw};
}

void expect_back(Zone& zone, const Character& character) {
  if (!character.resident && !instance_in(zone.address).empty())
    zone.absentees.insert(character.record.id);
}

void unlist(World& world, const Character& character) {
  auto named = world.by_name.lower_bound(character.record.name.folded);
  while (named->second != &character) ++named;
  world.by_name.erase(named);
}

}  // namespace

bool can_stand_at(const ZoneDef& zone, const Vec3& position) {
  return zone.movement == MovementMode::reported ? zone.contains(position)
                                                 : zone.terrain_at(position) != Terrain::wall;
}

Spot spot_for(const Content& content, const Whereabouts& whereabouts) {
  const std::string key = key_in(whereabouts.zone);
  const Ref<ZoneDef> zone = content.zone_or_default(key);
  const ZoneDef& def = content.zones[zone];
  const std::string instance = def.instanced ? instance_in(whereabouts.zone) : "";
  if (def.instanced && instance.empty()) return spawn_of(content, def.exit);
  if (def.key == content.current_key(AliasKind::zone, key) &&
      can_stand_at(def, whereabouts.position))
    return {zone, whereabouts.position, whereabouts.yaw, instance};
  return {zone, def.spawn, def.spawn_yaw, instance};
}

Place place_at(World& world, const Spot& spot) {
  const ZoneDef& def = world.content->zones[spot.zone];
  if (!def.instanced) return {&world.zone_for(spot.zone), spot.position, spot.yaw};
  if (Zone* open = world.zone_at(zone_address(def.key, spot.instance)))
    return {open, spot.position, spot.yaw};
  const Spot outside = spawn_of(*world.content, def.exit);
  return {&world.zone_for(outside.zone), outside.position, outside.yaw};
}

Place place_on_any_node(World& world, const Whereabouts& whereabouts) {
  const Spot spot = spot_for(*world.content, whereabouts);
  if (!spot.instance.empty() &&
      !world.instances.contains(zone_address(world.content->zones[spot.zone].key, spot.instance)))
    open_zone(world, spot.zone, spot.instance);
  return place_at(world, spot);
}

Place stored_place(World& world, const Character& character) {
  if (world.sharing.is_on && character.record.online)
    return place_on_any_node(world, character.record.whereabouts);
  const Spot spot = spot_for(*world.content, character.record.whereabouts);
  const Place place = place_at(world, spot);
  if (spot.instance.empty() || character.resident ||
      place.zone->absentees.contains(character.record.id))
    return place;
  return place_at(world, spawn_of(*world.content, world.content->zones[spot.zone].exit));
}

Place current_place(World& world, const Character& character) {
  if (!character.presence) return stored_place(world, character);
  const Motion& motion = character.presence->state.motion;
  return {character.presence->zone, motion.position, motion.yaw};
}

Vec3 scatter(Random& random, const ZoneDef& zone, const Vec3& centre, int32_t spread_mm) {
  constexpr int tries = 16;
  for (int attempt = 0; attempt < tries; ++attempt) {
    const Vec3 place{centre.x + random.between(-spread_mm, spread_mm), centre.y,
                     centre.z + random.between(-spread_mm, spread_mm)};
    if (zone.terrain_at(place) == Terrain::ground) return place;
  }
  return centre;
}

void enter_world(World& world, Character& character, Passage passage) {
  TROUPE_ASSERT(!character.presence && !world.in_transaction);
  pass_time_away(world, character);
  const EntityId entity{world.next_entity++};
  character.presence =
      Presence{.state = {.entity = entity, .name = character.name()}, .entered = world.tick};
  refresh_public_state(*world.content, character);
  if (const auto busy = world.left_busy_until.extract(character.record.id))
    character.presence->busy_until = busy.mapped();
  world.present.insert(entity, &character);
  if (!character.creature) world.by_name.emplace(character.record.name.folded, &character);
  set_place(world, character, stored_place(world, character));
  // Leaving is no way to skip the wait for revival.
  if (is_drained(world, character)) character.presence->state.pose.death_tick = world.tick;
  character.record.online = false;
  if (passage == Passage::between_nodes) return;
  if (character.is_player()) {
    record_event(world, {character.handle(), "join"},
                 {.character = character.record.id,
                  .field = "joined",
                  .to_place = whereabouts_of(character)});
  }
  if (!character.resident) announce(world, {.kind = Happening::joined, .character = &character});
}

void leave_world(World& world, Character& character, Passage passage) {
  TROUPE_ASSERT(character.presence && !character.is_lent && !world.in_transaction);
  const bool is_told = passage == Passage::of_the_game && !character.resident;
  if (is_told) announce(world, {.kind = Happening::left, .character = &character});
  cancel_trade(character, fmt::format("{} has left.", character.name()));
  close_chest(character);
  release_all(world, character);
  std::erase_if(world.left_busy_until, [&](const auto& busy) { return busy.second <= world.tick; });
  if (!character.resident && character.presence->busy_until > world.tick)
    world.left_busy_until[character.record.id] = character.presence->busy_until;
  record_whereabouts(character);
  if (is_told && character.is_player()) {
    record_event(world, {character.handle(), "leave"},
                 {.character = character.record.id,
                  .field = "left",
                  .from_place = character.record.whereabouts});
  }
  if (is_told) expect_back(*character.presence->zone, character);
  record_timers(world, character);
  mark_unsaved(world, character);
  character.presence->zone->characters.erase(character.presence->state.entity);
  world.present.erase(character.presence->state.entity);
  world.orders.erase(character.presence->state.entity);
  if (!character.creature) unlist(world, character);
  character.presence.reset();
}

void set_name(World& world, Character& character, Name name) {
  if (character.presence) {
    unlist(world, character);
    world.by_name.emplace(name.folded, &character);
    character.presence->state.name = name.text;
    OwnerNews& news = character.presence->news;
    news.sheet = news.whole_sheet = true;
  }
  character.record.sheet.name = name.text;
  character.record.name = std::move(name);
  mark_unsaved(world, character);
}

void relocate(World& world, Character& character, const Place& place) {
  if (!character.presence) {
    character.record.whereabouts = {place.zone->address, place.position, place.yaw};
    return expect_back(*place.zone, character);
  }
  release_all(world, character);
  interrupt(world, character);
  set_place(world, character, place);
}

void set_place(const World& world, Character& character, const Place& place) {
  Presence& presence = *character.presence;
  const ZoneDef& zone = world.content->zones[place.zone->definition];
  if (presence.zone != place.zone) {
    // A seat or a prop belongs to its zone, so it must have been let go.
    TROUPE_ASSERT(presence.zone == nullptr ||
                  !(presence.state.pose.seated() || presence.state.pose.carrying ||
                    !presence.riders.empty()));
    if (presence.zone != nullptr) presence.zone->characters.erase(presence.state.entity);
    presence.zone = place.zone;
    presence.news.zone = true;
    presence.zone->characters.insert(presence.state.entity, &character);
  }
  presence.state.motion = {
      .position = place.position, .heading = place.yaw, .yaw = place.yaw, .target_yaw = place.yaw};
  presence.state.pose.jump_tick = no_tick;
  presence.state.pose.swimming =
      zone.movement == MovementMode::simulated && zone.terrain_at(place.position) == Terrain::water;
  presence.lands_at = no_tick;
  halt(world, character);
  carry_riders(world, character);
  ++presence.controls.epoch;
  character.drifted = true;
}

}  // namespace troupe
