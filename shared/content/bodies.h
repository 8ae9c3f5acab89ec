#pragma once

#include <array>
#include <cstdint>
#include <optional>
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

namespace as {
inline constexpr Rule capacity = whole(1, 255);
inline constexpr Rule body_size = length(1, 1'000'000);
inline constexpr Rule offset = length(-body_size.most, body_size.most);
inline constexpr Rule factor = milli(1, 1000 * milli_one);
}  // namespace as

// A slot key that some body or item names.
struct SlotDef {
  std::string key;

  TROUPE_FIELDS(field(self.key, as::key));
};

struct BodySlot {
  Ref<SlotDef> slot;
  uint8_t capacity = 1;
  bool drawn = false;  // a region, socket or texture layer uses it; filled in by link()

  TROUPE_FIELDS(self.slot, field(self.capacity, as::capacity));
  static constexpr size_t local_members = 1;
};

struct ChoiceOption {
  std::string key;
  std::string mesh;  // may be empty, as for a skin tone

  TROUPE_FIELDS(field(self.key, as::key), field(self.mesh, as::text));
};

// One of a body's looks, such as its hair. The first option is the default.
struct Choice {
  std::string key;
  std::vector<ChoiceOption> options;

  TROUPE_FIELDS(field(self.key, as::key), field(self.options, as::at_most(max_options)));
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

  TROUPE_FIELDS(field(self.key, as::key), field(self.slots, as::at_most(max_body_rows)),
                field(self.choice, as::optional), field(self.bare, as::text, "bare"),
                field(self.beside, as::optional),
                field(self.bare_beside_clothed, as::text | as::needed, "beside.bare"));
};

struct Nudge {
  std::string kind;
  Vec3 offset;

  TROUPE_FIELDS(self.kind, field(self.offset, as::offset));
};

// Where a socket's piece hangs while the hands are busy.
struct StowSocket {
  std::string key;
  std::string bone;
  Vec3 origin;
  std::array<int32_t, 4> rotation_millionths = {1'000'000, 0, 0, 0};

  TROUPE_FIELDS(field(self.key, as::key | as::needed, "socket"), field(self.bone, as::text),
                field(self.origin, as::offset, "origin"),
                field(self.rotation_millionths, as::is, "rotation"));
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
  std::optional<StowSocket> stowed;

  TROUPE_FIELDS(field(self.key, as::key), self.slot, field(self.bone, as::text),
                field(self.kind, as::word, "kind"), field(self.hand, as::is, "hand"),
                field(self.measure_mm, as::body_size | as::optional, "measure"),
                field(self.origin, as::offset, "origin"),
                field(self.rotation_millionths, as::is, "rotation"), self.nudges, self.stowed);
};

struct BodyState {
  std::string key;
  std::vector<Ref<SlotDef>> loose_slots;
  std::string posture;  // empty is upright

  TROUPE_FIELDS(field(self.key, as::key), self.loose_slots,
                field(self.posture, as::word, "posture"));
};

struct BodyPart {
  std::string key;
  std::string bone;
  bool colorable = true;
  Color color = {255, 255, 255};

  TROUPE_FIELDS(field(self.key, as::key), field(self.bone, as::text),
                field(self.colorable, as::is, "colorable"), field(self.color, as::is, "color"));
};

struct TextureLayer {
  Ref<SlotDef> slot;
  std::vector<Ref<BodyPart>> parts;

  TROUPE_FIELDS(self.slot, field(self.parts, as::at_most(max_body_parts)));
};

struct BodySeat {
  std::string key;
  std::string role;
  Ref<StateDef> state;  // of its rider
  Vec3 offset;          // from the body's position, with the body facing +Z
  bool steers = false;

  TROUPE_FIELDS(field(self.key, as::key), self.role, self.state,
                field(self.offset, as::offset, "offset"), field(self.steers, as::is, "steers"));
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
  Table<BodySeat> seats;

  // Null if the body lacks the slot.
  const BodySlot* find_slot(Ref<SlotDef> slot) const;

  TROUPE_FIELDS(
      field(self.key, as::key), field(self.name, as::label, "name"),
      field(self.skeleton, as::text, "skeleton"), self.animation_set,
      field(self.height_mm, as::body_size, "height"),
      field(self.min_scale, as::factor | as::needed, "scale.min"),
      field(self.max_scale, as::factor | as::needed | as::above_previous, "scale.max"),
      field(self.fit, as::factor, "fit"), field(self.strike_ticks, as::ticks(1), "strike"),
      field(self.slots, as::at_most(max_body_rows)), field(self.regions, as::at_most(max_regions)),
      field(self.sockets, as::at_most(max_body_rows)),
      field(self.choices, as::at_most(max_choices)), field(self.states, as::at_most(max_options)),
      field(self.default_state, as::optional), field(self.parts, as::at_most(max_body_parts)),
      field(self.texture_layers, as::at_most(max_texture_layers)),
      field(self.seats, as::at_most(max_body_seats)));
};

}  // namespace troupe
