#include "server/world/placement.h"

#include "server/world/actions.h"
#include "server/world/chests.h"
#include "server/world/life.h"
#include "server/world/locomotion.h"
#include "server/world/posture.h"
#include "server/world/sheet_changes.h"
#include "server/world/timers.h"
#include "server/world/trade.h"

namespace troupe {

bool can_stand_at(const ZoneDef& zone, const Vec3& position) {
  return zone.movement == MovementMode::reported ? zone.contains(position)
                                                 : zone.terrain_at(position) != Terrain::wall;
}

Spot spot_for(const Content& content, const Whereabouts& whereabouts) {
  const Ref<ZoneDef> zone = content.zone_or_default(whereabouts.zone);
  const ZoneDef& def = content.zones[zone];
  const bool same_zone = def.key == content.current_key(AliasKind::zone, whereabouts.zone);
  if (!same_zone || !can_stand_at(def, whereabouts.position))
    return {zone, def.spawn, def.spawn_yaw};
  return {zone, whereabouts.position, whereabouts.yaw};
}

Place place_at(World& world, const Spot& spot) {
  return {&world.zone_for(spot.zone), spot.position, spot.yaw};
}

Place stored_place(World& world, const Character& character) {
  return place_at(world, spot_for(*world.content, character.record.whereabouts));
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

void enter_world(World& world, Character& character) {
  TROUPE_ASSERT(!character.presence && !world.in_transaction);
  pass_time_away(world, character);
  const EntityId entity{world.next_entity++};
  character.presence =
      Presence{.state = {.entity = entity, .name = character.name()}, .entered = world.tick};
  refresh_public_state(*world.content, character);
  if (const auto busy = world.left_busy_until.extract(character.record.id))
    character.presence->busy_until = busy.mapped();
  world.present.insert(entity, &character);
  set_place(world, character, stored_place(world, character));
  // Leaving is no way to skip the wait for revival.
  if (is_drained(world, character)) character.presence->state.pose.death_tick = world.tick;
}

void leave_world(World& world, Character& character) {
  TROUPE_ASSERT(character.presence && !world.in_transaction);
  cancel_trade(character, fmt::format("{} has left.", character.name()));
  close_chest(character);
  release_seat(world, character);
  release_prop(world, character);
  std::erase_if(world.left_busy_until, [&](const auto& busy) { return busy.second <= world.tick; });
  if (!character.resident && character.presence->busy_until > world.tick)
    world.left_busy_until[character.record.id] = character.presence->busy_until;
  record_whereabouts(world, character);
  record_timers(world, character);
  mark_unsaved(world, character);
  character.presence->zone->characters.erase(character.presence->state.entity);
  world.present.erase(character.presence->state.entity);
  character.presence.reset();
}

void relocate(World& world, Character& character, const Place& place) {
  if (!character.presence) {
    character.record.whereabouts = {world.content->zones[place.zone->definition].key,
                                    place.position, place.yaw};
    return;
  }
  release_seat(world, character);
  release_prop(world, character);
  interrupt(world, character);
  set_place(world, character, place);
}

void set_place(const World& world, Character& character, const Place& place) {
  Presence& presence = *character.presence;
  const ZoneDef& zone = world.content->zones[place.zone->definition];
  if (presence.zone != place.zone) {
    // A seat or a prop belongs to its zone, so it must have been let go.
    TROUPE_ASSERT(presence.zone == nullptr ||
                  !(presence.state.pose.seat || presence.state.pose.carrying));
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
  ++presence.controls.epoch;
  character.drifted = true;
}

}  // namespace troupe
