#pragma once

#include <cstdint>

namespace troupe {

// SplitMix64. The standard distributions differ between libraries; this is the same everywhere.
// Not for secrets.
class Random {
 public:
  constexpr explicit Random(uint64_t seed) : state_(seed) {}

  constexpr uint64_t next() {
    uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }
  // 0 to count - 1.
  constexpr uint32_t below(uint64_t count) { return static_cast<uint32_t>(next() % count); }
  // Both ends included.
  constexpr int32_t between(int32_t low, int32_t high) {
    return static_cast<int32_t>(int64_t{low} + below(int64_t{high} - low + 1));
  }
  constexpr bool one_in(uint32_t count) { return below(count) == 0; }

 private:
  uint64_t state_;
};

}  // namespace troupe
