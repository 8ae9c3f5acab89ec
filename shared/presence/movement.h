#pragma once

#include <cstdint>

#include "shared/presence/state.h"

// The movement step, compiled into both ends so that a replica is exact.
namespace troupe {

enum class Gait : uint8_t { walk, run, sprint };

// Asks for all the speed that the gait allows.
inline constexpr int32_t full_speed = max_speed_mm_s;

// How a character wants to move. It holds until it is replaced.
struct Intent {
  Angle heading = 0;
  Angle facing = 0;
  Gait gait = Gait::run;
  int32_t speed_mm_s = 0;

  bool operator==(const Intent&) const = default;
};

inline constexpr Milli usual_speed_percent = 100 * milli_one;

// What a character's sheet does to its speed.
struct Pace {
  bool overloaded = false;
  Milli speed_percent = usual_speed_percent;  // 0 while it is prevented from moving
};

// One tick of a motion, without collisions: all that a replica does for another character.
void advance(const Rules& rules, Motion& motion);

int32_t speed_limit_mm_s(const Rules& rules, const Pose& pose, Gait gait, const Pace& pace);

// One tick of an intent over the zone's grid. A wall changes the heading and speed before the
// step is taken, so `advance` alone reproduces it. The seated and the dead stay as they are.
void steer(const Rules& rules, const ZoneDef& zone, const Intent& intent, const Pace& pace,
           Motion& motion, Pose& pose);

// A rider's whole motion. Both ends work it out after the mount has moved, so it is never sent.
Motion carried_by(const Motion& mount, const BodySeat& seat);

// Clamped to the rules, and rounded to 1/4096 of a turn, which the wire sends in fewer bits.
// The yaw is 0 unless seated.
void aim_head(const Rules& rules, SignedAngle pitch, SignedAngle yaw, Pose& pose);

}  // namespace troupe
