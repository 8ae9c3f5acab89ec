#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "shared/core/units.h"

// The codes that a tick frame is made of. Bits fill each byte from the least significant up.
//
// A BitWriter and a BitReader take the same calls, so that one function, given either as its
// stream, defines a layout for both ends. Each call takes the value to write and gives the value
// that is on the wire: the writer gives its argument back, and the reader ignores its argument.
// So `assign(x, stream.id(x))` writes or reads x, and `if (stream.flag(x != y))` guards what
// follows at both ends.
namespace troupe {

inline constexpr size_t max_frame_text_bytes = 255;
inline constexpr int extension_length_order = 5;

// Keeps what a reader gave. What is being written is const, and is left alone.
template <class T>
void assign([[maybe_unused]] T& field, [[maybe_unused]] const auto& value) {
  if constexpr (!std::is_const_v<T>) field = static_cast<T>(value);
}

// A run of the bits that a BitWriter holds.
struct BitRange {
  uint32_t offset = 0;
  uint32_t count = 0;
};

class BitWriter {
 public:
  static constexpr bool reading = false;

  // Up to 64 bits. `value` has none set above them.
  uint64_t bits(uint64_t value, int count) {
    const auto used = static_cast<int>(size_ % 64);
    const size_t word = size_ / 64;
    if (word + 2 > words_.size()) words_.resize(2 * word + 2);
    words_[word] |= value << used;
    words_[word + 1] = value >> 1 >> (63 - used);
    size_ += count;
    return value;
  }
  bool flag(bool value) { return bits(value ? 1 : 0, 1) != 0; }
  // Exp-Golomb, for values below 2^62. Those below 2^order take order + 1 bits.
  uint64_t number(uint64_t value, int order) {
    const uint64_t shifted = value + (uint64_t{1} << order);
    const int width = 63 - std::countl_zero(shifted);
    bits(uint64_t{1} << (width - order), width - order + 1);
    bits(shifted ^ (uint64_t{1} << width), width);
    return value;
  }
  int64_t signed_number(int64_t value, int order);
  // One of `count` things, in the fewest whole bits.
  size_t index(size_t value, size_t count);
  // Any 64-bit value.
  uint64_t id(uint64_t value);
  std::string_view text(std::string_view value);
  // A section that an older reader can skip, for each bit that is set in `present`. `code` writes
  // the section of a number. It runs twice, since the length goes first.
  void extensions(uint64_t present, const auto& code) {
    for (; flag(present != 0); present &= present - 1) {
      const uint64_t which = number(std::countr_zero(present), 0);
      const size_t start = size_;
      code(which);
      const size_t length = size_ - start;
      truncate(start);
      number(length, extension_length_order);
      code(which);
    }
  }
  void copy(const BitWriter& source, BitRange range);

  // The bounds are for the reader to check.
  size_t count(uint64_t value, int order, size_t /*most*/) {
    return static_cast<size_t>(number(value, order));
  }
  static int64_t within(int64_t value, int64_t, int64_t, const char*) { return value; }
  static void fail(const char* /*problem*/) {}
  static bool ok() { return true; }

  size_t size() const { return size_; }
  // What has been written since the size was `start`.
  BitRange since(size_t start) const {
    return {static_cast<uint32_t>(start), static_cast<uint32_t>(size_ - start)};
  }
  // Padded with zeros. It holds until the next write.
  std::span<const uint8_t> bytes() const;
  // Keeps the memory.
  void clear() { truncate(0); }

 private:
  void truncate(size_t size);

  std::vector<uint64_t> words_ = {0, 0};
  size_t size_ = 0;
};

// Reads what is not trusted. The first problem sticks, and every read after it gives zero, so a
// decoder checks `ok` only before it indexes with what it read, and at the end.
class BitReader {
 public:
  static constexpr bool reading = true;

  explicit BitReader(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  uint64_t bits(int count);
  bool flag(bool /*unused*/ = false) {
    if (left() == 0) return fail("it ends early");
    const size_t at = position_++;
    return (bytes_[at / 8] >> (at % 8) & 1) != 0;
  }
  uint64_t number(int order);
  // A number that is no more than `most`.
  size_t count(int order, size_t most);
  // `value` if it is between the two, else a failure.
  int64_t within(int64_t value, int64_t low, int64_t high, const char* problem);

  uint64_t bits(uint64_t /*unused*/, int count) { return bits(count); }
  uint64_t number(uint64_t /*unused*/, int order) { return number(order); }
  int64_t signed_number(int64_t unused, int order);
  size_t index(size_t unused, size_t count);
  size_t count(uint64_t /*unused*/, int order, size_t most) { return count(order, most); }
  uint64_t id(uint64_t unused = 0);
  // Valid UTF-8.
  std::string text(std::string_view unused);
  // Calls `code` with the number of each section, and passes over what it leaves unread.
  void extensions(uint64_t /*unused*/, const auto& code) {
    while (flag()) {
      const uint64_t which = number(0);
      const uint64_t length = number(extension_length_order);
      const uint64_t end = position_ + length;
      if (length > left()) fail("it ends early");
      code(which);
      if (position_ > end) fail("an extension is longer than it says");
      if (ok()) position_ = static_cast<size_t>(end);
    }
  }

  size_t left() const { return bytes_.size() * 8 - position_; }
  // Always gives false.
  bool fail(const char* problem);
  bool ok() const { return problem_ == nullptr; }
  const char* problem() const { return problem_; }

 private:
  std::span<const uint8_t> bytes_;
  size_t position_ = 0;
  const char* problem_ = nullptr;
};

}  // namespace troupe
