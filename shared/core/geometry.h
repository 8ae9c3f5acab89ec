#pragma once

#include <cstdint>

#include "shared/core/units.h"

namespace troupe {

// Sine and cosine, scaled by this.
inline constexpr int32_t trig_one = 65536;
int32_t sine(Angle angle);
int32_t cosine(Angle angle);

// The heading of a displacement on the ground, or 0 for none.
Angle heading_of(int64_t dx, int64_t dz);

// Rounded down.
int64_t square_root(int64_t value);

// On the ground plane: height is ignored.
constexpr int64_t ground_distance_squared(const Vec3& from, const Vec3& to) {
  const int64_t dx = int64_t{to.x} - from.x;
  const int64_t dz = int64_t{to.z} - from.z;
  return dx * dx + dz * dz;
}
int64_t ground_distance_mm(const Vec3& from, const Vec3& to);
int64_t distance_mm(const Vec3& from, const Vec3& to);

}  // namespace troupe
