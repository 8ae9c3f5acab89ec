#include "server/world/placement.h"

#include "server/world/actions.h"
#include "server/world/life.h"
#include "server/world/locomotion.h"
#include "server/world/posture.h"
#include "server/world/trade.h"
#include "shared/command/figure_of.h"

namespace troupe {

Spot spawn_point(const Content& content, Ref<ZoneDef> zone) {
  return {zone, content.zones[zone].spawn, content.zones[zone].spawn_yaw};
}

bool can_stand_at(const ZoneDef& zone, const Vec3& position) {
  return zone.movement == MovementMode::reported ? zone.contains(position)
                                                 : zone.terrain_at(position) != Terrain::wall;
}

Spot spot_for(const Content& content, const Whereabouts& whereabouts) {
  const Ref<ZoneDef> zone = content.zone_or_default(whereabouts.zone);
  const ZoneDef& def = content.zones[zone];
  const bool same_zone = def.key == content.current_key(AliasKind::zone, whereabouts.zone);
  if (!same_zone || !can_stand_at(def, whereabouts.position)) return spawn_point(content, zone);
  return {zone, whereabouts.position, whereabouts.yaw};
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
  TROUPE_ASSERT(!character.presence);
  const EntityId entity{world.next_entity++};
  character.presence = Presence{.state = {.entity = entity,
                                          .name = character.name(),
                                          .figure = figure_of(*world.content, character.sheet())},
                                .entered = world.tick};
  world.present.append(entity, &character);
  set_place(world, character, spot_for(*world.content, character.record.whereabouts));
  // Leaving is no way to skip the wait for revival.
  if (is_spent(world, character)) character.presence->state.pose.death_tick = world.tick;
}

void leave_world(World& world, Character& character) {
  cancel_trade(character, fmt::format("{} has left.", character.name()));
  release_seat(world, character);
  release_prop(world, character);
  record_whereabouts(world, character);
  mark_unsaved(world, character);
  world.present.erase(character.presence->state.entity);
  character.presence.reset();
}

void teleport(World& world, Character& character, const Spot& spot) {
  mark_unsaved(world, character);
  if (!character.presence) {
    character.record.whereabouts = {world.content->zones[spot.zone].key, spot.position, spot.yaw};
    return;
  }
  release_seat(world, character);
  release_prop(world, character);
  interrupt(world, character);
  set_place(world, character, spot);
}

void set_place(const World& world, Character& character, const Spot& spot) {
  Presence& presence = *character.presence;
  const ZoneDef& zone = world.content->zones[spot.zone];
  presence.zone = spot.zone;
  presence.state.motion = {
      .position = spot.position, .heading = spot.yaw, .yaw = spot.yaw, .target_yaw = spot.yaw};
  presence.state.pose.jump_tick = no_tick;
  presence.state.pose.swimming =
      zone.movement == MovementMode::simulated && zone.terrain_at(spot.position) == Terrain::water;
  presence.lands_at = no_tick;
  halt(world, character);
  ++presence.controls.epoch;
  character.drifted = true;
}

}  // namespace troupe
