#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "shared/content/attributes.h"
#include "shared/content/bodies.h"

namespace troupe {

struct SetDef;
struct VerbDef;

// The recorded result of an intersection test of a piece on a socket.
struct FitTest {
  Ref<Socket> socket;
  bool passed = false;

  TROUPE_FIELDS(self.socket, self.passed);
};

enum class LookKind : uint8_t {
  part,     // skinned, drawn by a region
  piece,    // rigid, hung on a socket
  texture,  // painted on body parts
};

// How an item is drawn on one body.
struct ItemLook {
  Ref<BodyDef> body;
  LookKind kind = LookKind::part;
  std::string asset;  // the outfit, mesh or texture
  uint8_t palette = 0;
  Dye dye = undyed;
  // The rest is for pieces.
  std::string piece_kind;
  Ref<Socket> socket;  // chooses where the slot has several
  int32_t drawn_for_mm = 0;
  bool built = true;
  bool held = false;  // made for a hand
  std::vector<FitTest> tests;

  TROUPE_FIELDS(self.body, self.kind, field(self.asset, as::text),
                field(self.palette, as::whole(0, 255), "palette"), field(self.dye, as::dye, "dye"),
                field(self.piece_kind, as::word, "piece.kind"), field(self.socket, as::optional),
                field(self.drawn_for_mm, as::length(1) | as::optional, "piece.drawn_for"),
                field(self.built, as::is, "piece.built"), field(self.held, as::is, "piece.held"),
                self.tests);
};

struct ContainerLimits {
  int32_t max_items = 0;
  Milli max_weight = 0;

  TROUPE_FIELDS(field(self.max_items, as::count, "max_items"),
                field(self.max_weight, as::amount, "max_weight"));
};

enum class Binding : uint8_t { never, pickup, equip };
inline constexpr auto binding_names = std::to_array<std::string_view>({"never", "pickup", "equip"});

struct ItemDef {
  std::string key;
  std::string name;
  Milli weight = 0;                 // of one unit
  std::vector<Ref<SlotDef>> slots;  // where it may be worn, in order of preference
  std::vector<Ref<SlotDef>> blocks;
  std::vector<AttributeAmount> requirements;
  std::vector<ModifierDef> modifiers;
  int32_t max_stack = 1;
  std::optional<ContainerLimits> container;
  std::vector<std::string> tools;  // what it serves as, such as "axe"
  Milli damage = 0;
  Ref<StateDef> idle_state;
  Ref<VerbDef> use;
  std::vector<ItemLook> looks;          // sorted by body; empty if it is never drawn
  std::vector<Ref<TagDef>> needs;       // of its wearer
  std::vector<Ref<EffectDef>> effects;  // which last while it is active
  std::vector<std::string> tags;        // what kind of thing it is; sorted
  Binding binding = Binding::never;
  int32_t durability = 0;  // 0 for one that never wears
  int32_t wear_per_use = 0;
  int32_t wear_per_blow = 0;
  // For a container.
  std::vector<std::string> accepts;  // it takes only items with one of these tags, if it has any
  bool counts_as_worn = false;       // its contents give their modifiers
  std::vector<Ref<SetDef>> sets;     // filled in by link()

  // Null if it has no look for the body.
  const ItemLook* find_look(Ref<BodyDef> body) const;

  TROUPE_FIELDS(field(self.key, as::key), field(self.name, as::label, "name"),
                field(self.weight, as::amount, "weight"), field(self.slots, as::is, "slot"),
                field(self.blocks, as::is, "blocks"), field(self.requirements, as::is, "requires"),
                field(self.modifiers, as::is, "modifiers"),
                field(self.max_stack, as::count, "max_stack"), self.container,
                field(self.tools, as::is, "tools"), field(self.damage, as::amount, "damage"),
                field(self.idle_state, as::optional), field(self.use, as::optional), self.looks,
                field(self.needs, as::since_2, "needs"),
                field(self.effects, as::since_2, "effects"), field(self.tags, as::since_2, "tags"),
                self.binding,
                field(self.durability, as::count | as::optional | as::since_2, "durability"),
                field(self.wear_per_use, as::count_or_zero | as::since_2, "wear.use"),
                field(self.wear_per_blow, as::count_or_zero | as::since_2, "wear.blow"),
                field(self.accepts, as::since_2, "container.accepts"),
                field(self.counts_as_worn, as::since_2, "container.counts_as_worn"));
  static constexpr size_t local_members = 1;
};

// Whether a container with this `accepts` takes the item, which is null if it has no definition.
bool is_accepted(std::span<const std::string> accepts, const ItemDef* item);

struct SetBonus {
  int32_t pieces = 1;  // it counts with this many different ones active, or more
  std::vector<ModifierDef> modifiers;
  std::vector<Ref<TagDef>> tags;

  TROUPE_FIELDS(field(self.pieces, as::count | as::needed, "pieces"),
                field(self.modifiers, as::is, "modifiers"), field(self.tags, as::is, "tags"));
};

struct SetDef {
  std::string key;
  std::string name;
  std::vector<Ref<ItemDef>> items;
  std::vector<SetBonus> bonuses;

  TROUPE_FIELDS(field(self.key, as::key), field(self.name, as::label, "name"),
                field(self.items, as::needed, "items"), field(self.bonuses, as::needed, "bonuses"));
};

struct ItemAmount {
  Ref<ItemDef> item;
  int32_t count = 1;

  TROUPE_FIELDS(self.item, field(self.count, as::count));
};

}  // namespace troupe
