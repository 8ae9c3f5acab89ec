#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shared/content/shape.h"
#include "shared/content/table.h"

namespace troupe {

namespace as {
inline constexpr Rule native_speed = speed(0);
inline constexpr Rule fade = milli(0, 60'000);
}  // namespace as

// A logical state, such as "run_fwd" or "emote_dance": what a character does, whatever its body.
struct StateDef {
  std::string key;
  bool loop = false;
  std::optional<int32_t> fade_ms;  // none takes the rules' crossfade

  TROUPE_FIELDS(field(self.key, as::key), self.loop, field(self.fade_ms, as::fade));
};

struct StateClip {
  std::string clip;         // empty if the set has none
  Ref<StateDef> fallback;   // tried once the neighbouring directions have failed
  int32_t native_mm_s = 0;  // the speed that the clip was made for; 0 plays it at rate 1

  TROUPE_FIELDS(field(self.clip, as::text), field(self.fallback, as::optional),
                field(self.native_mm_s, as::native_speed));
};

struct AnimationSet {
  std::string key;
  std::vector<StateClip> by_state;  // one for each row of Content::states

  TROUPE_FIELDS(field(self.key, as::key), self.by_state);
};

// Movement relative to the facing, in steps of 45 degrees to the left.
enum class Direction : uint8_t { fwd, fwd_left, left, bwd_left, bwd, bwd_right, right, fwd_right };
inline constexpr auto direction_names = std::to_array<std::string_view>(
    {"fwd", "fwd_left", "left", "bwd_left", "bwd", "bwd_right", "right", "fwd_right"});

// Each has a state for every direction, such as "walk_left".
enum class Locomotion : uint8_t { walk, run, sprint, crouch, prone };
inline constexpr auto locomotion_names =
    std::to_array<std::string_view>({"walk", "run", "sprint", "crouch", "prone"});

// The other states that the engine's own mechanisms give. Seats, verbs, emotes and held items
// name theirs in content.
enum class EngineState : uint8_t {
  idle,
  die,
  swim_idle,
  swim_fwd,
  jump_start,
  jump_loop,
  jump_land,
  crouch_enter,
  crouch_exit,
  prone_enter,
  prone_exit,
  crouch_to_prone,
  prone_to_crouch,
  carry_move,
  hit,
  pick_up,
  turn_left,
  turn_right,
  crouch_idle,
  prone_idle,
  carry_idle,
  guard_idle,
};
inline constexpr auto engine_state_names = std::to_array<std::string_view>({"idle",
                                                                            "die",
                                                                            "swim_idle",
                                                                            "swim_fwd",
                                                                            "jump_start",
                                                                            "jump_loop",
                                                                            "jump_land",
                                                                            "crouch_enter",
                                                                            "crouch_exit",
                                                                            "prone_enter",
                                                                            "prone_exit",
                                                                            "crouch_to_prone",
                                                                            "prone_to_crouch",
                                                                            "carry_move",
                                                                            "hit",
                                                                            "pick_up",
                                                                            "turn_left",
                                                                            "turn_right",
                                                                            "crouch_idle",
                                                                            "prone_idle",
                                                                            "carry_idle",
                                                                            "guard_idle"});

// Where the engine's states are in Content::states, which always holds them all.
struct EngineStates {
  std::array<Ref<StateDef>, engine_state_names.size()> plain;
  std::array<std::array<Ref<StateDef>, direction_names.size()>, locomotion_names.size()> moving;

  Ref<StateDef> operator[](EngineState state) const { return plain[static_cast<size_t>(state)]; }
  Ref<StateDef> at(Locomotion locomotion, Direction direction) const {
    return moving[static_cast<size_t>(locomotion)][static_cast<size_t>(direction)];
  }
};

// Godot strips a trailing "_Loop" on import, so names match with or without it.
bool same_clip(std::string_view first, std::string_view second);

}  // namespace troupe
