#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace troupe {

// 64-bit FNV-1a. The same on every platform, and no defence against an adversary.
class Fnv1a {
 public:
  constexpr Fnv1a& byte(uint8_t value) {
    state_ = (state_ ^ value) * 0x100000001b3;
    return *this;
  }
  constexpr Fnv1a& bytes(std::span<const uint8_t> values) {
    for (const uint8_t value : values) byte(value);
    return *this;
  }
  // Ends with a zero byte, so that "ab", "c" and "a", "bc" differ.
  constexpr Fnv1a& text(std::string_view value) {
    for (const char letter : value) byte(static_cast<uint8_t>(letter));
    return byte(0);
  }
  // The low `width` bytes, least significant first.
  constexpr Fnv1a& number(uint64_t value, int width = 8) {
    for (int index = 0; index < width; ++index) byte(static_cast<uint8_t>(value >> (8 * index)));
    return *this;
  }
  constexpr uint64_t value() const { return state_; }

 private:
  uint64_t state_ = 0xcbf29ce484222325;
};

}  // namespace troupe
