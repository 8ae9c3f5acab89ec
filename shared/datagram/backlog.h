#pragma once

#include <span>

#include "shared/core/units.h"

namespace troupe::datagram {

// The items that one end has sent, and the other has not acknowledged. They always fit one
// datagram: whatever does not is put on the stream, which needs no acknowledgement.
//
// An item goes on the stream only after all before it, and at most once. So the stream alone never
// has a gap that a datagram must fill.
class Backlog {
 public:
  void add(std::span<const uint8_t> item, Bytes& stream);
  // For one that no datagram may carry.
  void add_to_stream(std::span<const uint8_t> item, Bytes& stream);
  // They stay here too, since the stream may stall.
  void copy_to_stream(Bytes& stream);
  void move_to_stream(Bytes& stream);
  // Passes over a number that is out of date.
  void acknowledge(uint16_t wanted);

  bool empty() const { return count_ == 0; }
  bool is_on_stream() const { return streamed_ == count_; }
  uint16_t first() const { return first_; }
  std::span<const uint8_t> packets() const { return packets_; }

 private:
  void drop(size_t count);

  Bytes packets_;
  uint16_t first_ = 0;
  uint16_t count_ = 0;
  uint16_t streamed_ = 0;  // of those, from the first
};

}  // namespace troupe::datagram
