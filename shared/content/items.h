#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shared/content/attributes.h"
#include "shared/content/bodies.h"

namespace troupe {

struct VerbDef;

// The recorded result of an intersection test of a piece on a socket.
struct FitTest {
  Ref<Socket> socket;
  bool passed = false;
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
};

struct ContainerLimits {
  int32_t max_items = 0;
  Milli max_weight = 0;
};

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
  std::vector<ItemLook> looks;  // sorted by body; empty if it is never drawn

  // Null if it has no look for the body.
  const ItemLook* find_look(Ref<BodyDef> body) const;
};

struct ItemAmount {
  Ref<ItemDef> item;
  int32_t count = 1;
};

}  // namespace troupe
