#pragma once

#include <span>

#include "shared/core/units.h"

namespace troupe::datagram {

template <class Number>
uint8_t* put(Number number, uint8_t* to) {
  for (size_t index = 0; index < sizeof number; ++index)
    *to++ = static_cast<uint8_t>(uint64_t{number} >> (8 * index));
  return to;
}

// From the front of `bytes`, which must be long enough.
template <class Number>
Number take(std::span<const uint8_t>& bytes) {
  uint64_t number = 0;
  for (size_t index = 0; index < sizeof(Number); ++index)
    number |= uint64_t{bytes[index]} << (8 * index);
  bytes = bytes.subspan(sizeof(Number));
  return static_cast<Number>(number);
}

}  // namespace troupe::datagram
