#include "shared/presence/movement.h"

#include <algorithm>
#include <cstdlib>

#include "shared/core/geometry.h"

namespace troupe {
namespace {

// Half away from zero, so that walking there and back ends where it began.
int32_t scaled(int64_t value, int64_t divisor) {
  const int64_t size = divide_half_up(std::abs(value), divisor);
  return static_cast<int32_t>(value < 0 ? -size : size);
}

Vec3 next_position(const Motion& motion) {
  Vec3 next = motion.position;
  if (motion.speed_mm_s != 0) {
    constexpr int64_t divisor = int64_t{trig_one} * ticks_per_second;
    next.x += scaled(int64_t{motion.speed_mm_s} * sine(motion.heading), divisor);
    next.z += scaled(int64_t{motion.speed_mm_s} * cosine(motion.heading), divisor);
  }
  next.y += scaled(motion.climb_mm_s, ticks_per_second);
  for (int32_t* coordinate : {&next.x, &next.y, &next.z}) {
    *coordinate = std::clamp(*coordinate, -max_coordinate_mm, max_coordinate_mm);
  }
  return next;
}

// Checks in strides of half a tile, and both corners of each, so that no speed tunnels through a
// wall and nobody slips between two that touch diagonally.
bool is_clear(const ZoneDef& zone, const Motion& motion) {
  const Vec3 from = motion.position;
  const Vec3 to = next_position(motion);
  const int32_t strides = 1 + motion.speed_mm_s / (ticks_per_second * tile_mm / 2);
  const auto open = [&](int32_t x, int32_t z) {
    return zone.terrain_at({x, from.y, z}) != Terrain::wall;
  };
  Vec3 last = from;
  for (int32_t stride = 1; stride <= strides; ++stride) {
    const int32_t x = from.x + (to.x - from.x) * stride / strides;
    const int32_t z = from.z + (to.z - from.z) * stride / strides;
    if (!open(x, z) || (!open(x, last.z) && !open(last.x, z))) return false;
    last = {x, from.y, z};
  }
  return true;
}

// Keeps the part of the motion that runs along the wall, the larger part first.
void slide(const ZoneDef& zone, Motion& motion) {
  const int32_t east_mm_s = scaled(int64_t{motion.speed_mm_s} * sine(motion.heading), trig_one);
  const int32_t south_mm_s = scaled(int64_t{motion.speed_mm_s} * cosine(motion.heading), trig_one);
  Motion first = motion;
  first.heading = angle_from_degrees(east_mm_s > 0 ? 90 : 270);
  first.speed_mm_s = std::abs(east_mm_s);
  Motion second = motion;
  second.heading = angle_from_degrees(south_mm_s > 0 ? 0 : 180);
  second.speed_mm_s = std::abs(south_mm_s);
  if (second.speed_mm_s > first.speed_mm_s) std::swap(first, second);
  for (const Motion& along : {first, second}) {
    if (along.speed_mm_s > 0 && is_clear(zone, along)) {
      motion = along;
      return;
    }
  }
  motion.speed_mm_s = 0;
}

int32_t written_speed_mm_s(const Speeds& speeds, const Pose& pose, Gait gait, bool overloaded) {
  int32_t limit = speeds.walk_mm_s;
  if (!overloaded && !pose.carrying && gait != Gait::walk) {
    limit = gait == Gait::run ? speeds.run_mm_s : speeds.sprint_mm_s;
  }
  if (pose.swimming) return std::min(limit, speeds.swim_mm_s);
  if (pose.stance == Stance::crouch) return std::min(limit, speeds.crouch_mm_s);
  if (pose.stance == Stance::prone) return std::min(limit, speeds.prone_mm_s);
  return limit;
}

}  // namespace

void advance(const Rules& rules, Motion& motion) {
  motion.position = next_position(motion);
  const int32_t most = rules.turn_per_tick;
  const int32_t turn =
      std::clamp<int32_t>(angle_between(motion.yaw, motion.target_yaw), -most, most);
  motion.yaw = static_cast<Angle>(motion.yaw + turn);
}

int32_t speed_limit_mm_s(const Rules& rules, const Pose& pose, Gait gait, const Pace& pace) {
  if (pose.seated() || pose.dead()) return 0;
  const Milli written = written_speed_mm_s(rules.speeds, pose, gait, pace.overloaded);
  return static_cast<int32_t>(
      std::min<Milli>(written * pace.speed_percent / usual_speed_percent, max_speed_mm_s));
}

void steer(const Rules& rules, const ZoneDef& zone, const Intent& intent, const Pace& pace,
           Motion& motion, Pose& pose) {
  if (pose.seated() || pose.dead()) return;
  motion.speed_mm_s =
      std::clamp(intent.speed_mm_s, 0, speed_limit_mm_s(rules, pose, intent.gait, pace));
  motion.climb_mm_s = 0;
  motion.target_yaw = intent.facing;
  if (motion.speed_mm_s > 0) {
    motion.heading = intent.heading;
    if (!is_clear(zone, motion)) slide(zone, motion);
  }
  advance(rules, motion);
  if (zone.movement == MovementMode::simulated) {
    pose.swimming = !pose.airborne() && zone.terrain_at(motion.position) == Terrain::water;
  }
}

Motion carried_by(const Motion& mount, const BodySeat& seat) {
  const int64_t sin = sine(mount.yaw);
  const int64_t cos = cosine(mount.yaw);
  const auto [x, y, z] = seat.offset;
  const auto inside = [](int32_t mm) {
    return std::clamp(mm, -max_coordinate_mm, max_coordinate_mm);
  };
  return {.position = {inside(mount.position.x + scaled(x * cos + z * sin, trig_one)),
                       inside(mount.position.y + y),
                       inside(mount.position.z + scaled(z * cos - x * sin, trig_one))},
          .heading = mount.yaw,
          .yaw = mount.yaw,
          .target_yaw = mount.yaw};
}

void aim_head(const Rules& rules, SignedAngle pitch, SignedAngle yaw, Pose& pose) {
  constexpr int32_t grain = 16;
  const int32_t most = rules.max_head_angle / grain;
  const auto held = [&](SignedAngle angle) {
    return static_cast<SignedAngle>(std::clamp(scaled(angle, grain), -most, most) * grain);
  };
  pose.head = held(pitch);
  pose.head_yaw = pose.seated() ? held(yaw) : SignedAngle{0};
}

}  // namespace troupe
