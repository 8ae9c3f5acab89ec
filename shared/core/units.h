#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace troupe {

using Bytes = std::vector<uint8_t>;

// Never negative, and wide enough never to wrap.
using Tick = int64_t;
inline constexpr Tick no_tick = -1;
inline constexpr int32_t ticks_per_second = 20;
inline constexpr int32_t tick_ms = 1000 / ticks_per_second;

// A quantity in thousandths: attribute values, weights, rates, fits and scales.
using Milli = int64_t;
inline constexpr Milli milli_one = 1000;

// The largest whole number that every JSON reader holds exactly.
inline constexpr int64_t max_exact = (int64_t{1} << 53) - 1;

// 1/65536 of a turn. 0 faces +Z and a quarter turn faces +X.
using Angle = uint16_t;
using SignedAngle = int16_t;
inline constexpr int32_t full_turn = 65536;

// Millimetres, right-handed, Y up.
struct Vec3 {
  int32_t x = 0;
  int32_t y = 0;
  int32_t z = 0;

  bool operator==(const Vec3&) const = default;
};
// No coordinate is further from the origin, so sums of squared distances fit 64 bits.
inline constexpr int32_t max_coordinate_mm = 100'000'000;

// Both need a positive divisor.
constexpr int64_t divide_floor(int64_t dividend, int64_t divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}
constexpr int64_t divide_half_up(int64_t dividend, int64_t divisor) {
  return divide_floor(2 * dividend + divisor, 2 * divisor);
}

constexpr Angle angle_from_millidegrees(Milli millidegrees) {
  return static_cast<Angle>(divide_half_up(millidegrees % 360'000 * full_turn, 360'000));
}
constexpr Angle angle_from_degrees(int64_t degrees) {
  return angle_from_millidegrees(degrees * milli_one);
}
// To the nearest tenth of a degree, so that whole degrees come back as they were typed.
constexpr Milli to_millidegrees(int32_t angle) {
  return divide_half_up(int64_t{angle} * 3600, full_turn) * 100;
}
// The shorter way round. Positive is to the left.
constexpr SignedAngle angle_between(Angle from, Angle to) {
  return static_cast<SignedAngle>(to - from);
}

// 120200 is "120.2". Zeros are trimmed, down to `min_decimals`.
std::string format_milli(Milli value, int min_decimals = 0);

}  // namespace troupe
