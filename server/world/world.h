#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "server/world/hooks.h"
#include "server/world/sharing.h"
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

// The rest of a line that a character was told to carry out.
struct Orders {
  std::deque<std::string> statements;
  Tick resumes = no_tick;  // no_tick for the first, which waits for nothing
};

struct World {
  World(std::shared_ptr<const Content> definitions, uint64_t seed, bool is_shared = false);

  std::shared_ptr<const Content> content;
  Tick tick = 0;
  Clocks now;

  std::map<ZoneId, Zone> zones;
  std::vector<ZoneId> zone_by_definition;   // none for one that is instanced
  std::map<std::string, ZoneId> instances;  // by address
  uint64_t next_zone = 1;
  CharacterList present;  // of every zone, in the order they entered the world
  std::multimap<std::string, Character*> by_name;  // the same by folded name, without creatures
  std::map<uint64_t, std::shared_ptr<Character>> creatures;
  std::map<EntityId, Orders> orders;

  // These go by a zone's address, so that they outlast a content that lacks the zone.
  Chests zone_chests;
  std::map<std::string, Properties> zone_properties;
  std::map<std::string, Alarms> zone_alarms;
  // By id: when those that were set while the wall clock was in doubt are due, by the steady one.
  std::map<uint64_t, int64_t> undated_alarms;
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

  Sharing sharing;
  Unsaved unsaved;
  bool in_transaction = false;
  bool is_saving = true;  // false while the disk fails

  Hooks* hooks = nullptr;
  uint32_t hooked = 0;  // a bit for each Happening that has a hook
  bool has_unannounced_zones = true;
  // What has been committed, but cannot be done during a walk over the characters.
  std::vector<std::function<void()>> agenda;
  int64_t path_tiles_left = 0;  // that this tick may still search for those who follow

  const Rules& rules() const { return content->rules; }
  bool is_hooked(Happening kind) const { return ((hooked >> static_cast<int>(kind)) & 1) != 0; }
  // Null unless it is running.
  Zone* zone_at(const std::string& address);
  bool serves(const std::string& address);
  // For one that is not instanced.
  Zone& zone_for(Ref<ZoneDef> definition) { return zones.at(zone_by_definition[definition.index]); }
  const ZoneDef& zone_def(const Character& character) const {
    return content->zones[character.presence->zone->definition];
  }
  bool is_on_ground(ItemId item) const;
};

// Opens an empty zone, with its props where they start. Without an `id` to keep, it gets a new one.
Zone& open_zone(World& world, Ref<ZoneDef> definition, const std::string& instance = {},
                ZoneId id = {});
// The same for each definition that is not instanced. `ids` has an entry for every definition.
void open_zones(World& world, const std::vector<ZoneId>& ids);

// Of those in the world, and of creatures that are about to be. Null if there is none.
Character* find_by_handle(const World& world, std::string_view handle);

// Of one that is in the world: it does nothing until another node has given it back, or taken it.
inline bool is_held_up(const Character& character) {
  return character.is_lent || !character.presence->zone->is_served;
}

// Puts the character in the next batch.
void mark_unsaved(World& world, Character& character);
// The same, for a change of its money alone.
void mark_paid(World& world, Character& character);

// Where it stands, or where its mount does.
const Vec3& footing_of(const Character& character);

// Of one that is in the world.
Whereabouts whereabouts_of(const Character& character);
// Copies its place in the world into its record.
void record_whereabouts(Character& character);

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
