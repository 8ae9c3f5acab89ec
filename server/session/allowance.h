#pragma once

#include <algorithm>
#include <cstdint>

namespace troupe {

// A token bucket. It starts full.
class Allowance {
 public:
  Allowance(int32_t per_second, int32_t burst, int64_t now_ms)
      : per_second_(per_second),
        burst_(burst),
        thousandths_(int64_t{burst} * 1000),
        filled_ms_(now_ms) {}

  bool take(int64_t now_ms) {
    thousandths_ =
        std::min(thousandths_ + (now_ms - filled_ms_) * per_second_, int64_t{burst_} * 1000);
    filled_ms_ = now_ms;
    if (thousandths_ < 1000) return false;
    thousandths_ -= 1000;
    return true;
  }

 private:
  int32_t per_second_;
  int32_t burst_;
  int64_t thousandths_;
  int64_t filled_ms_;
};

}  // namespace troupe
