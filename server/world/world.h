#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "server/world/zone.h"
#include "shared/core/random.h"

// The game's state. It does no I/O and reads no clock: time and commands come in, and changes go
// out.
namespace troupe {

struct Clocks {
  int64_t steady_ms = 0;  // for durations
  int64_t wall_ms = 0;    // for what is stored
  // While the wall clock is in doubt, a time that has surely come.
  std::optional<int64_t> settled_ms;

  // Whatever is destroyed or forgotten for its age goes by this.
  int64_t expiry_ms() const { return settled_ms.value_or(wall_ms); }
};

// What the next batch must store.
struct Unsaved {
  std::vector<Character*> characters;
  std::vector<Deed> deeds;
};

struct World {
  World(std::shared_ptr<const Content> definitions, uint64_t seed);

  std::shared_ptr<const Content> content;
  Tick tick = 0;
  Clocks now;

  std::map<ZoneId, Zone> zones;
  std::vector<ZoneId> zone_by_definition;
  uint64_t next_zone = 1;
  CharacterList present;  // of every zone, in the order they entered the world

  // These go by a zone's key, so that they outlast a content that lacks the zone.
  Chests zone_chests;
  std::map<std::string, Properties> zone_properties;
  // Its characters share one copy, which lasts while any of them is in memory.
  std::map<std::string, std::weak_ptr<Chests>> account_chests;

  IdCounter ids;
  uint64_t id_ceiling = 0;  // ids from here up are not yet reserved on disk
  IdCounter resident_ids{uint64_t{1} << 62};
  uint64_t next_entity = first_dynamic_entity;
  uint32_t last_trade_revision = 0;
  Random random;
  // Of those who left while a verb kept them busy, so that leaving is no way to cut that short.
  std::map<CharacterId, Tick> left_busy_until;

  Unsaved unsaved;
  bool in_transaction = false;

  const Rules& rules() const { return content->rules; }
  Zone& zone_for(Ref<ZoneDef> definition) { return zones.at(zone_by_definition[definition.index]); }
  const ZoneDef& zone_def(const Character& character) const {
    return content->zones[character.presence->zone->definition];
  }
  bool is_on_ground(ItemId item) const;
};

// Opens an empty zone for each definition, with its props where they start. `ids` has an entry for
// each: the id that it is to keep, or none for a new one.
void open_zones(World& world, std::vector<ZoneId> ids);

// Puts the character in the next batch.
void mark_unsaved(World& world, Character& character);

// Copies its place in the world into its record.
void record_whereabouts(const World& world, Character& character);

void emit(const World& world, Character& character, EventKind kind, uint16_t key = no_index,
          EntityId target = {}, int32_t amount = 0);

// Does nothing for a character that is not in the world.
void notify(Character& character, Notice notice);

// Gives `not_found` unless the zone has a fixture of this key and kind.
Result<EntityId> find_fixture(const World& world, const Character& character, std::string_view key,
                              FixtureKind kind);

inline uint16_t fixture_index(EntityId fixture) {
  return static_cast<uint16_t>(fixture.value - 1);
}

}  // namespace troupe
