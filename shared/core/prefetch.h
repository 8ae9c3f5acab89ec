#pragma once

#include <cstddef>
#include <span>

// A tick visits each player once, long after the caches last held them. Asking for the next
// player's memory early overlaps that wait with the work on this one.
namespace troupe {

// Only a hint, so a compiler without the builtin does nothing.
inline void prefetch_bytes([[maybe_unused]] const void* start, [[maybe_unused]] size_t size) {
#if defined(__GNUC__)
  constexpr size_t cache_line = 64;
  const auto* bytes = static_cast<const char*>(start);
  for (size_t at = 0; at < size; at += cache_line) __builtin_prefetch(bytes + at);
#endif
}

template <class T>
void prefetch(const T& object) {
  prefetch_bytes(&object, sizeof object);
}

template <class Vector>
void prefetch_elements(const Vector& vector) {
  prefetch_bytes(vector.data(), std::span(vector).size_bytes());
}

}  // namespace troupe
