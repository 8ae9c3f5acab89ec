#pragma once

#include <algorithm>
#include <cstdint>

namespace troupe {

// A token bucket. It starts full. What is paid for afterwards, once its cost is known, can leave it
// in debt.
class Allowance {
 public:
  Allowance(int64_t per_second, int64_t burst, int64_t now_ms)
      : per_second_(per_second), full_(burst * 1000), thousandths_(full_), filled_ms_(now_ms) {}

  // Takes one token, if there is one.
  bool take(int64_t now_ms) {
    if (balance(now_ms) < 1000) return false;
    spend(1, now_ms);
    return true;
  }

  void spend(int64_t tokens, int64_t now_ms) {
    thousandths_ = balance(now_ms) - tokens * 1000;
    filled_ms_ = now_ms;
  }

  // Writes off the debt, and gives how many tokens that was, rounded up.
  int64_t forgive() {
    const int64_t owed = std::max<int64_t>(-thousandths_, 0);
    thousandths_ += owed;
    return (owed + 999) / 1000;
  }

  // Until it is out of debt; 0 if it has none.
  int64_t wait_ms(int64_t now_ms) const {
    return (std::max<int64_t>(-balance(now_ms), 0) + per_second_ - 1) / per_second_;
  }
  bool is_full(int64_t now_ms) const { return balance(now_ms) == full_; }

 private:
  int64_t balance(int64_t now_ms) const {
    return std::min(thousandths_ + (now_ms - filled_ms_) * per_second_, full_);
  }

  int64_t per_second_;
  int64_t full_;
  int64_t thousandths_;
  int64_t filled_ms_;
};

}  // namespace troupe
