#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace troupe {

// How long something took each time, as a histogram.
struct Durations {
  // One bound is a tick's whole time, so that overruns can be counted exactly.
  static constexpr auto bounds_us = std::to_array<int64_t>(
      {250, 500, 1000, 2500, 5000, 10'000, 25'000, 50'000, 100'000, 250'000, 1'000'000});

  std::array<uint64_t, bounds_us.size() + 1> buckets{};  // the last is past every bound
  uint64_t count = 0;
  uint64_t total_us = 0;

  void add(int64_t took_us) {
    ++buckets[std::lower_bound(bounds_us.begin(), bounds_us.end(), took_us) - bounds_us.begin()];
    ++count;
    total_us += took_us;
  }
};

}  // namespace troupe
