#include "server/world/world.h"

#include <array>

#include "shared/core/geometry.h"
#include "shared/core/utf8.h"

namespace troupe {

World::World(std::shared_ptr<const Content> definitions, uint64_t seed)
    : content(std::move(definitions)),
      piles_in_zone(content->zones.size()),
      props(starting_props(*content)),
      // An `accept` that is resent after a restart must not match a trade of the new run.
      last_trade_revision(static_cast<uint32_t>(seed >> 33)),
      random(seed) {}

std::map<EntityId, Prop> starting_props(const Content& content) {
  std::map<EntityId, Prop> props;
  for (EntityId entity{1}; const FixtureDef* fixture = content.fixture(entity); ++entity.value) {
    if (fixture->kind != FixtureKind::prop) continue;
    props[entity].thing = {.entity = entity, .position = fixture->position, .key = fixture->key};
  }
  return props;
}

void mark_unsaved(World& world, Character& character) {
  if (character.resident || character.unsaved) return;
  character.unsaved = true;
  world.unsaved.characters.push_back(&character);
}

void record_whereabouts(const World& world, Character& character) {
  if (!character.presence) return;
  const Motion& motion = character.presence->state.motion;
  character.record.whereabouts = {world.zone_of(character).key, motion.position, motion.yaw};
}

void emit(const World& world, Character& character, EventKind kind, uint16_t key) {
  Presence& presence = *character.presence;
  presence.events.push_back({kind, key, ++presence.state.event_seq, world.tick});
}

void notify(Character& character, Notice notice) {
  if (character.presence) character.presence->notices.push_back(std::move(notice));
}

Result<Character*> find_in_view(World& world, const Character& viewer, EntityId entity) {
  const auto found = world.present.find(entity);
  if (found != world.present.end()) {
    const Presence& own = *viewer.presence;
    const Presence& other = *found->second->presence;
    if (other.zone == own.zone &&
        ground_distance_mm(own.state.motion.position, other.state.motion.position) <=
            world.zone_of(viewer).view_radius_mm) {
      return found->second;
    }
  }
  return refuse(Error::not_found, "There is no such character in view.");
}

Result<EntityId> find_fixture(const World& world, const Character& character, std::string_view key,
                              FixtureKind kind) {
  constexpr auto kind_names = std::to_array<std::string_view>({"seat", "prop", "node", "station"});
  const EntityId entity = world.content->find_fixture(character.presence->zone, key);
  if (entity && world.content->fixture(entity)->kind == kind) return entity;
  return refuse(Error::not_found, "There is no {} \"{}\" in {}.",
                kind_names.at(static_cast<size_t>(kind)), printable(key),
                world.zone_of(character).key);
}

Result<> check_reach(const Character& character, const Vec3& place, int32_t reach_mm,
                     std::string_view what) {
  const int64_t away_mm = distance_mm(character.presence->state.motion.position, place);
  if (away_mm <= reach_mm) return {};
  return refuse(Error::out_of_reach, "{} is {} m away; you reach {} m.", what,
                format_milli(away_mm), format_milli(reach_mm));
}

}  // namespace troupe
