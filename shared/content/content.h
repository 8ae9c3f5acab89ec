#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "shared/content/limits.h"
#include "shared/content/rules.h"
#include "shared/core/ids.h"
#include "shared/core/result.h"

namespace troupe {

enum class AliasKind : uint8_t {
  item,
  slot,
  attribute,
  effect,
  vital,
  body,
  zone,
  tag,
  currency,
  property,
  chest
};

// A key that stored characters may still hold, and the key it has become.
struct Alias {
  AliasKind kind = AliasKind::item;
  std::string from;
  std::string to;
};

// A definition's `data`, which only the game reads.
struct DataEntry {
  std::string path;  // of the definition, such as "item.sword" or "fixture.ZONE KEY"
  std::string json;

  TROUPE_FIELDS(field(self.path, as::text), field(self.json, as::at_most(max_data_bytes)));
};

struct ScriptFile {
  std::string path;  // in the pack, such as "scripts/shop.lua"
  std::string text;

  TROUPE_FIELDS(field(self.path, as::text), field(self.text, as::unbounded));
};

// Every definition of a game. It never changes once linked; a reload makes another.
struct Content {
  Rules rules;
  Table<AttributeDef> attributes;
  Table<VitalDef> vitals;
  Table<EffectDef> effects;
  Table<SlotDef> slots;
  Table<StateDef> states;
  Table<AnimationSet> animation_sets;
  Table<BodyDef> bodies;
  Table<ItemDef> items;
  Table<EmoteDef> emotes;
  Table<VerbDef> verbs;
  Table<ZoneDef> zones;
  std::vector<FixtureDef> fixtures;  // sorted by zone, then key; the first is entity 1
  Table<TemplateDef> templates;
  Table<ResidentDef> residents;
  Table<ResidentDef> crowd;    // patterns that --crowd repeats, with a number after the name
  std::vector<Alias> aliases;  // sorted by kind, then `from`
  Table<TagDef> tags;
  Table<CurrencyDef> currencies;
  Table<PropertyDef> properties;
  // Apart, so that leaving them out of what clients are sent moves no other row.
  Table<PropertyDef> server_properties;
  Table<SetDef> sets;
  std::vector<DataEntry> data;      // sorted by path
  uint16_t least_protocol = 1;      // that a client must speak to play it
  std::vector<ScriptFile> scripts;  // sorted by path

  // Filled in by link().
  std::vector<Ref<VitalDef>> public_vitals;
  bool has_mounts = false;
  bool has_instances = false;
  EngineStates engine_states;
  std::vector<Ref<AttributeDef>> evaluation_order;  // each after those its formula reads

  // Null if the entity is no fixture.
  const FixtureDef* fixture(EntityId entity) const;
  EntityId find_fixture(Ref<ZoneDef> zone, std::string_view key) const;

  // Of any audience. Null if there is none.
  const PropertyDef* find_property(std::string_view key) const;
  // Empty if the definition has none.
  std::string_view data_of(std::string_view path) const;

  // The key itself, unless an alias renames it.
  std::string_view current_key(AliasKind kind, std::string_view key) const;
  // These give the default template's for a key that has left the content.
  Ref<BodyDef> body_or_default(std::string_view key) const;
  Ref<ZoneDef> zone_or_default(std::string_view key) const;

  TROUPE_FIELDS(self.rules, self.attributes, self.vitals, self.effects, self.slots, self.states,
                self.animation_sets, self.bodies, self.items, self.emotes, self.verbs, self.zones,
                self.fixtures, self.templates, self.residents, self.crowd,
                field(self.aliases, as::unbounded), self.tags, self.currencies, self.properties,
                self.server_properties, self.sets, field(self.data, as::unbounded),
                self.least_protocol, self.scripts);
  static constexpr size_t local_members = 5;
};

// Fills in what follows from the rest. Every Ref must already be in range. Refuses a formula cycle,
// a missing engine state and a body with too many drawn pieces.
Result<> link(Content& content);

// Takes out what stays on the server: scripts, routines, and properties with the audience `server`.
void remove_server_half(Content& content);

struct Pack {
  std::shared_ptr<const Content> content;
  std::shared_ptr<const Bytes> compiled;  // what clients are sent
  uint64_t hash = 0;                      // FNV-1a of `compiled`
  uint64_t whole_hash = 0;                // the same with the server's half
};

}  // namespace troupe
