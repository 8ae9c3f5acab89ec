#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "shared/presence/state.h"

// What to play for a character. Every view is into the Content, and lives as long.
namespace troupe {

// The yaw to the nearest eighth of a turn, for sprites. South is +Z and east is +X.
enum class Facing : uint8_t {
  south,
  south_east,
  east,
  north_east,
  north,
  north_west,
  west,
  south_west,
};
inline constexpr auto facing_names = std::to_array<std::string_view>(
    {"south", "south_east", "east", "north_east", "north", "north_west", "west", "south_west"});

// What the spine and all above it play, over the rest of an Activity.
struct UpperLayer {
  Ref<StateDef> state;  // none if there is no such layer
  Ref<StateDef> played;
  std::string_view clip;  // empty if only idle's could stand in, which would be worse than none
  bool loop = false;
  Tick elapsed_ticks = no_tick;
  Tick length_ticks = no_tick;
  int32_t fade_ms = 0;

  bool operator==(const UpperLayer&) const = default;
};

struct Activity {
  Ref<StateDef> state;   // before any fallback
  Ref<StateDef> played;  // the state whose clip this is
  std::string_view clip;
  Milli rate = milli_one;
  bool loop = false;
  // Since the action, jump, stance change or death began; no_tick for any other state.
  Tick elapsed_ticks = no_tick;
  int32_t crossfade_ms = 0;
  std::string_view posture;  // empty is upright
  SignedAngle head = 0;
  SignedAngle head_yaw = 0;
  Facing facing = Facing::south;
  Tick length_ticks = no_tick;  // of the action, take-off or stance change, unless it is held
  int32_t fade_ms = 0;          // into this state
  UpperLayer upper;
  bool stowed = false;  // each piece whose socket has a place for that hangs there

  bool operator==(const Activity&) const = default;
};

// Pure, and never allocates. The state must be valid for the content.
Activity activity(const Content& content, const PublicState& state, Tick tick);

// The state whose clip the set plays for `state`: itself, a neighbouring direction, forwards, its
// fallback, or idle. The clip is `set.by_state[result.index].clip`, which is empty only if the set
// has none for idle.
Ref<StateDef> played_state(const Content& content, const AnimationSet& set, Ref<StateDef> state);

// A tie goes to the more forward direction.
Direction direction_of(Angle heading, Angle yaw);

}  // namespace troupe
