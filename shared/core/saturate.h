#pragma once

#include <cstdint>
#include <limits>

// Arithmetic that sticks at the ends of the range, where plain arithmetic would overflow.
namespace troupe {

constexpr int64_t range_end(bool negative) {
  return negative ? std::numeric_limits<int64_t>::min() : std::numeric_limits<int64_t>::max();
}

constexpr int64_t saturating_add(int64_t first, int64_t second) {
  const int64_t end = range_end(second < 0);
  return (second < 0 ? first < end - second : first > end - second) ? end : first + second;
}

constexpr int64_t saturating_multiply(int64_t first, int64_t second) {
  const auto size = [](int64_t value) {
    return value < 0 ? 0 - static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
  };
  // Nearly all are small, and spared the division.
  if ((size(first) | size(second)) >> 31 == 0 || second == 0) return first * second;
  const int64_t end = range_end((first < 0) != (second < 0));
  return size(first) > size(end) / size(second) ? end : first * second;
}

}  // namespace troupe
