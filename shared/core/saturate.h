#pragma once

#include <cstdint>
#include <limits>

// Arithmetic that sticks at the ends of the range, where plain arithmetic would overflow.
namespace troupe {

constexpr int64_t range_end(bool negative) {
  return negative ? std::numeric_limits<int64_t>::min() : std::numeric_limits<int64_t>::max();
}

constexpr int64_t saturating_add(int64_t first, int64_t second) {
  int64_t sum = 0;
  return __builtin_add_overflow(first, second, &sum) ? range_end(first < 0) : sum;
}

constexpr int64_t saturating_multiply(int64_t first, int64_t second) {
  int64_t product = 0;
  return __builtin_mul_overflow(first, second, &product) ? range_end((first < 0) != (second < 0))
                                                         : product;
}

}  // namespace troupe
