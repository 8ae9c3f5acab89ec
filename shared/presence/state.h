#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shared/content/content.h"

// What every observer is sent, and all that look and activity derive from. fields.h lists it.
namespace troupe {

struct WornPiece {
  Ref<SlotDef> slot;
  Ref<ItemDef> item;
  bool dyed = false;  // if not, the look's dye applies and `dye` is undyed
  Dye dye = undyed;
  uint8_t condition = 0;  // in Rules::conditions

  bool operator==(const WornPiece&) const = default;
};

// A body, its looks, and the worn items that can be drawn.
struct Figure {
  Ref<BodyDef> body;
  Ref<BodyState> state;          // none if the body has no states
  std::vector<uint8_t> options;  // one for each of the body's choices
  std::vector<Color> colors;     // one for each of its parts
  Milli scale = milli_one;
  std::vector<WornPiece> worn;  // sorted by slot; at most max_drawn_pieces

  bool operator==(const Figure&) const = default;
};

struct Motion {
  Vec3 position;
  Angle heading = 0;
  int32_t speed_mm_s = 0;  // along the heading; 0 to max_speed_mm_s
  int32_t climb_mm_s = 0;  // upwards; only `reported` movement has any
  Angle yaw = 0;
  Angle target_yaw = 0;

  bool operator==(const Motion&) const = default;
};

enum class Stance : uint8_t { stand, crouch, prone };
enum class ActionKind : uint8_t { none, emote, verb, land, hit, pick_up };
enum class Phase : uint8_t { main, enter, exit };

struct Action {
  ActionKind kind = ActionKind::none;
  uint16_t key = no_index;  // in Content::emotes or Content::verbs
  Phase phase = Phase::main;
  Tick start = no_tick;  // of this phase
  Tick end = no_tick;    // the first tick past this phase; no_tick while it is held

  bool operator==(const Action&) const = default;
};

// A seat on another character's body.
struct Riding {
  EntityId mount;
  Ref<BodyDef> body;  // the mount's, so that a rider's look needs no state but its own
  uint8_t seat = 0;

  explicit operator bool() const { return static_cast<bool>(mount); }
  const BodySeat& def(const Content& content) const {
    return content.bodies[body].seats.rows[seat];
  }
  bool operator==(const Riding&) const = default;
};

struct Pose {
  Stance stance = Stance::stand;
  Stance previous_stance = Stance::stand;
  Tick stance_tick = no_tick;
  EntityId carrying;
  EntityId seat;
  SignedAngle head = 0;      // pitch, up
  SignedAngle head_yaw = 0;  // from the body's yaw
  bool swimming = false;
  bool guard = false;
  Tick jump_tick = no_tick;   // set while in the air
  Tick death_tick = no_tick;  // set while dead
  Action action;
  Riding riding;

  bool seated() const { return seat || riding; }
  bool airborne() const { return jump_tick != no_tick; }
  bool dead() const { return death_tick != no_tick; }
  bool operator==(const Pose&) const = default;
};

struct PublicProperty {
  uint8_t piece = 0;  // in Figure::worn, for an item's
  Ref<PropertyDef> property;
  PropertyValue value;

  bool operator==(const PublicProperty&) const = default;
};

// What the content has made public of a sheet. Each list is sorted.
struct Status {
  std::vector<uint8_t>
      vitals;  // percents, one for each of Content::public_vitals; none on a corpse
  std::vector<Ref<EffectDef>> effects;
  std::vector<Ref<TagDef>> tags;
  std::vector<PublicProperty> properties;  // only those that are set
  std::vector<PublicProperty> piece_properties;
  std::optional<Milli> speed_percent;  // of a body with seats, for its driver to predict with

  bool operator==(const Status&) const = default;
};

struct PublicState {
  EntityId entity;
  std::string name;
  bool corpse = false;  // it bears its owner's name
  Figure figure;
  Motion motion;
  Pose pose;
  uint32_t event_seq = 0;  // of the latest action event; wraps
  Status status;

  bool operator==(const PublicState&) const = default;
};

// Something that lies on the ground: an item, or a prop that nobody carries.
struct Thing {
  EntityId entity;  // a prop's is its fixture's
  Vec3 position;
  ItemId item;      // none for a prop
  std::string key;  // the item's or the fixture's
  int32_t count = 1;

  bool operator==(const Thing&) const = default;
};

}  // namespace troupe
