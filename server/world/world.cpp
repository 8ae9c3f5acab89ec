#include "server/world/world.h"

#include <algorithm>

#include "shared/core/utf8.h"

namespace troupe {

Sheet Character::sheet() const {
  Sheet whole = record.sheet;
  whole.items = inventory.items();
  return whole;
}

Sheet Character::outfit() const {
  Sheet worn{.looks = record.sheet.looks};
  for (const ItemId id : inventory.worn()) worn.items.push_back(*inventory.find(id));
  return worn;
}

World::World(std::shared_ptr<const Content> definitions, uint64_t seed)
    : content(std::move(definitions)),
      // An `accept` that is resent after a restart must not match a trade of the new run.
      last_trade_revision(static_cast<uint32_t>(seed >> 33)),
      random(seed) {
  open_zones(*this, std::vector<ZoneId>(content->zones.size()));
}

bool World::is_on_ground(ItemId item) const {
  return std::any_of(zones.begin(), zones.end(),
                     [&](const auto& entry) { return entry.second.ground.contains(item); });
}

void open_zones(World& world, std::vector<ZoneId> ids) {
  const Content& content = *world.content;
  TROUPE_ASSERT(world.zones.empty() && ids.size() == content.zones.size());
  world.zone_by_definition = std::move(ids);
  for (const ZoneDef& def : content.zones) {
    const Ref<ZoneDef> definition = content.zones.ref_of(def);
    ZoneId& id = world.zone_by_definition[definition.index];
    if (!id) id = {world.next_zone++};
    world.zones.emplace(id, Zone{id, definition});
  }
  for (EntityId entity{1}; const FixtureDef* fixture = content.fixture(entity); ++entity.value) {
    if (fixture->kind != FixtureKind::prop) continue;
    world.zone_for(fixture->zone).props[entity].thing = {
        .entity = entity, .position = fixture->position, .key = fixture->key};
  }
}

void mark_unsaved(World& world, Character& character) {
  if (character.resident || character.unsaved) return;
  character.unsaved = true;
  world.unsaved.characters.push_back(&character);
}

void record_whereabouts(const World& world, Character& character) {
  if (!character.presence) return;
  const Motion& motion = character.presence->state.motion;
  character.record.whereabouts = {world.zone_def(character).key, motion.position, motion.yaw};
}

void emit(const World& world, Character& character, EventKind kind, uint16_t key, EntityId target,
          int32_t amount) {
  Presence& presence = *character.presence;
  presence.events.push_back({kind, key, ++presence.state.event_seq, world.tick, target, amount});
}

void notify(Character& character, Notice notice) {
  if (character.presence) character.presence->notices.push_back(std::move(notice));
}

Result<EntityId> find_fixture(const World& world, const Character& character, std::string_view key,
                              FixtureKind kind) {
  const EntityId entity = world.content->find_fixture(character.presence->zone->definition, key);
  if (entity && world.content->fixture(entity)->kind == kind) return entity;
  return refuse(Error::not_found, "There is no {} \"{}\" in {}.",
                fixture_kind_names.at(static_cast<size_t>(kind)), printable(key),
                world.zone_def(character).key);
}

}  // namespace troupe
