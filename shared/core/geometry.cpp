#include "shared/core/geometry.h"

#include <cstdlib>

namespace troupe {
namespace {

constexpr int32_t quarter_turn = full_turn / 4;

// The Taylor series of sin(pi/2 * x) to x^9, in 2^-30. A formula, unlike a table, fits in the
// protocol document. The last term is trimmed so that a quarter turn gives exactly one.
int32_t quarter_sine(int64_t angle) {
  const int64_t x = angle << 16;
  const int64_t square = x * x >> 30;
  int64_t sum = 168'468;
  for (const int64_t term : {5'026'995, 85'569'306, 693'598'668, 1'686'629'713}) {
    sum = term - (sum * square >> 30);
  }
  return static_cast<int32_t>((sum * x + (int64_t{1} << 43)) >> 44);
}

}  // namespace

int32_t sine(Angle angle) {
  const int32_t within_half = angle % (2 * quarter_turn);
  const int32_t size =
      quarter_sine(within_half <= quarter_turn ? within_half : 2 * quarter_turn - within_half);
  return angle < 2 * quarter_turn ? size : -size;
}

int32_t cosine(Angle angle) {
  return sine(static_cast<Angle>(angle + quarter_turn));
}

Angle heading_of(int64_t dx, int64_t dz) {
  const int64_t across = std::abs(dx);
  const int64_t along = std::abs(dz);
  int32_t low = 0;
  int32_t high = quarter_turn;
  while (low < high) {
    const auto middle = static_cast<Angle>((low + high) / 2);
    if (sine(middle) * along < cosine(middle) * across) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const int32_t unsigned_heading = dz < 0 ? 2 * quarter_turn - low : low;
  return static_cast<Angle>(dx < 0 ? -unsigned_heading : unsigned_heading);
}

int64_t square_root(int64_t value) {
  uint64_t root = 0;
  for (uint64_t bit = uint64_t{1} << 31; bit != 0; bit >>= 1) {
    if ((root | bit) * (root | bit) <= static_cast<uint64_t>(value)) root |= bit;
  }
  return static_cast<int64_t>(root);
}

int64_t ground_distance_mm(const Vec3& from, const Vec3& to) {
  return square_root(ground_distance_squared(from, to));
}

int64_t distance_mm(const Vec3& from, const Vec3& to) {
  const int64_t dy = int64_t{to.y} - from.y;
  return square_root(ground_distance_squared(from, to) + dy * dy);
}

}  // namespace troupe
