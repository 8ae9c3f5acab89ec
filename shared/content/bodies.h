#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "shared/content/animation.h"
#include "shared/content/table.h"
#include "shared/core/units.h"

namespace troupe {

// Red, green and blue, 0 to 255.
using Color = std::array<uint8_t, 3>;
// Percent of each channel. 100 leaves the texture as it is.
using Dye = std::array<uint8_t, 3>;
inline constexpr Dye undyed = {100, 100, 100};

// A slot key that some body or item names.
struct SlotDef {
  std::string key;
};

struct BodySlot {
  Ref<SlotDef> slot;
  uint8_t capacity = 1;
  bool drawn = false;  // a region, socket or texture layer uses it; filled in by link()
};

struct ChoiceOption {
  std::string key;
  std::string mesh;  // may be empty, as for a skin tone
};

// One of a body's looks, such as its hair. The first option is the default.
struct Choice {
  std::string key;
  std::vector<ChoiceOption> options;
};

struct Region {
  std::string key;
  std::vector<Ref<SlotDef>> slots;  // from the outside in
  // With nothing worn it draws the choice, else the bare mesh, else nothing.
  Ref<Choice> choice;
  std::string bare;
  // The bare mesh to use while another region is clothed.
  Ref<Region> beside;
  std::string bare_beside_clothed;
};

struct Nudge {
  std::string kind;
  Vec3 offset;
};

struct Socket {
  std::string key;
  Ref<SlotDef> slot;
  std::string bone;
  std::string kind;  // empty takes any piece
  bool hand = false;
  int32_t measure_mm = 0;  // 0 if unmeasured
  Vec3 origin;
  std::array<int32_t, 4> rotation_millionths = {1'000'000, 0, 0, 0};  // w, x, y, z
  std::vector<Nudge> nudges;
};

struct BodyState {
  std::string key;
  std::vector<Ref<SlotDef>> loose_slots;
  std::string posture;  // empty is upright
};

struct BodyPart {
  std::string key;
  std::string bone;
  bool colorable = true;
  Color color = {255, 255, 255};
};

struct TextureLayer {
  Ref<SlotDef> slot;
  std::vector<Ref<BodyPart>> parts;
};

struct BodyDef {
  std::string key;
  std::string name;
  std::string skeleton;
  Ref<AnimationSet> animation_set;
  int32_t height_mm = 0;  // of the collider, at scale 1
  Milli min_scale = milli_one;
  Milli max_scale = milli_one;
  Milli fit = milli_one;  // for a pairing that lacks a measure
  int32_t strike_ticks = 0;
  std::vector<BodySlot> slots;  // sorted by slot
  Table<Region> regions;
  Table<Socket> sockets;
  Table<Choice> choices;
  Table<BodyState> states;
  Ref<BodyState> default_state;  // none if it has no states
  Table<BodyPart> parts;
  std::vector<TextureLayer> texture_layers;  // from the skin outwards

  // Null if the body lacks the slot.
  const BodySlot* find_slot(Ref<SlotDef> slot) const;
};

}  // namespace troupe
