#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <optional>

namespace troupe {

// Follows an estimate that wavers, by running up to a tenth fast or slow. It jumps only when it is
// far out, so what is drawn by it does not stutter.
class SmoothClock {
 public:
  int64_t follow(int64_t now_ms, int64_t estimate_ms) {
    constexpr int64_t far_ms = 250;
    constexpr int64_t slew_divisor = 10;
    const int64_t wanted_ms = estimate_ms - now_ms;
    if (!offset_ms_ || std::abs(wanted_ms - *offset_ms_) > far_ms) {
      offset_ms_ = wanted_ms;
    } else {
      const int64_t most_ms = std::max<int64_t>(now_ms / slew_divisor - last_ms_ / slew_divisor, 0);
      *offset_ms_ += std::clamp(wanted_ms - *offset_ms_, -most_ms, most_ms);
    }
    last_ms_ = now_ms;
    return now_ms + *offset_ms_;
  }

 private:
  std::optional<int64_t> offset_ms_;
  int64_t last_ms_ = 0;
};

}  // namespace troupe
