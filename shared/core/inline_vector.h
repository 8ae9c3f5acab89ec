#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <type_traits>

#include "shared/core/result.h"

namespace troupe {

// A vector that never allocates. Whoever fills it has already checked the bound.
template <class T, size_t Capacity>
class InlineVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;
  using const_iterator = const T*;

  InlineVector() {}

  void push_back(const T& value) {
    TROUPE_ASSERT(size_ < Capacity);
    new (static_cast<void*>(values_ + size_++)) T(value);
  }
  T pop_back() {
    TROUPE_ASSERT(size_ > 0);
    return values_[--size_];
  }
  void clear() { size_ = 0; }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool full() const { return size_ == Capacity; }
  T& operator[](size_t index) { return values_[index]; }
  const T& operator[](size_t index) const { return values_[index]; }
  T* begin() { return values_; }
  T* end() { return values_ + size_; }
  const T* begin() const { return values_; }
  const T* end() const { return values_ + size_; }

  bool operator==(const InlineVector& other) const {
    return std::equal(begin(), end(), other.begin(), other.end());
  }

 private:
  // The union leaves unused places unconstructed, which is most of the cost of a short list.
  union {
    T values_[Capacity];
  };
  size_t size_ = 0;
};

}  // namespace troupe
