#include "server/world/world.h"

#include <algorithm>
#include <charconv>

#include "shared/core/utf8.h"

namespace troupe {

std::string handle_for(std::string name) {
  if (name == "all" || name == "api" || name == "server") name.front() -= 'a' - 'A';
  return name;
}

Sheet Character::sheet() const {
  Sheet whole = record.sheet;
  whole.items = inventory.items();
  return whole;
}

Sheet Character::outfit() const {
  Sheet worn{.looks = record.sheet.looks};
  worn.items.reserve(inventory.worn().size());
  for (const ItemId id : inventory.worn()) worn.items.push_back(*inventory.find(id));
  return worn;
}

World::World(std::shared_ptr<const Content> definitions, uint64_t seed, bool is_shared)
    : content(std::move(definitions)),
      // An `accept` that is resent after a restart must not match a trade of the new run.
      last_trade_revision(static_cast<uint32_t>(seed >> 33)),
      random(seed),
      sharing{.is_on = is_shared} {
  open_zones(*this, std::vector<ZoneId>(content->zones.size()));
}

bool World::is_on_ground(ItemId item) const {
  return std::any_of(zones.begin(), zones.end(),
                     [&](const auto& entry) { return entry.second.ground.contains(item); });
}

Zone* World::zone_at(const std::string& address) {
  if (const Ref<ZoneDef> single = content->zones.find(address))
    return content->zones[single].instanced ? nullptr : &zone_for(single);
  const auto open = instances.find(address);
  return open != instances.end() ? &zones.at(open->second) : nullptr;
}

bool World::serves(const std::string& address) {
  const Zone* zone = zone_at(address);
  return zone != nullptr && zone->is_served;
}

Zone& open_zone(World& world, Ref<ZoneDef> definition, const std::string& instance, ZoneId id) {
  const Content& content = *world.content;
  if (!id) id = {world.next_zone++};
  Zone& zone = world.zones[id] = {.id = id,
                                  .definition = definition,
                                  .address = zone_address(content.zones[definition].key, instance),
                                  .is_served = !world.sharing.is_on,
                                  .last_played = world.tick};
  (instance.empty() ? world.zone_by_definition[definition.index] : world.instances[zone.address]) =
      id;
  for (EntityId entity{1}; const FixtureDef* fixture = content.fixture(entity); ++entity.value) {
    if (fixture->kind == FixtureKind::prop && fixture->zone == definition)
      zone.props[entity].thing = {
          .entity = entity, .position = fixture->position, .key = fixture->key};
  }
  return zone;
}

void open_zones(World& world, const std::vector<ZoneId>& ids) {
  const Table<ZoneDef>& definitions = world.content->zones;
  TROUPE_ASSERT(world.zones.empty() && ids.size() == definitions.size());
  world.zone_by_definition.assign(ids.size(), {});
  world.instances.clear();
  world.has_unannounced_zones = true;
  for (const ZoneDef& def : definitions) {
    const Ref<ZoneDef> definition = definitions.ref_of(def);
    if (!def.instanced) open_zone(world, definition, {}, ids[definition.index]);
  }
}

Character* find_by_handle(const World& world, std::string_view handle) {
  if (!handle.starts_with('#')) {
    const std::string folded = fold_name(handle);
    const auto named = world.by_name.lower_bound(folded);
    return named != world.by_name.end() && named->first == folded ? named->second : nullptr;
  }
  uint64_t number = 0;
  if (std::from_chars(handle.begin() + 1, handle.end(), number).ptr != handle.end()) return nullptr;
  const auto found = world.creatures.find(number);
  return found != world.creatures.end() ? found->second.get() : nullptr;
}

void mark_unsaved(World& world, Character& character) {
  character.only_paid = false;
  // One that is lent is saved when it comes back.
  if (character.resident || character.unsaved || character.is_lent) return;
  character.unsaved = true;
  world.unsaved.characters.push_back(&character);
}

void mark_paid(World& world, Character& character) {
  if (character.unsaved) return;
  mark_unsaved(world, character);
  character.only_paid = true;
}

const Vec3& footing_of(const Character& character) {
  const Presence& presence = *character.presence;
  const Riding& riding = presence.state.pose.riding;
  return (riding ? *presence.zone->characters.at(riding.mount)->presence : presence)
      .state.motion.position;
}

Whereabouts whereabouts_of(const Character& character) {
  return {character.presence->zone->address, footing_of(character),
          character.presence->state.motion.yaw};
}

void record_whereabouts(Character& character) {
  if (character.presence) character.record.whereabouts = whereabouts_of(character);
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
