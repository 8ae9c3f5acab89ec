#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "shared/core/result.h"

namespace troupe {

// A vector that never allocates. Whoever fills it has already checked the bound.
template <class T, size_t Capacity>
class InlineVector {
 public:
  using value_type = T;
  using const_iterator = const T*;

  void push_back(const T& value) {
    TROUPE_ASSERT(size_ < Capacity);
    values_[size_++] = value;
  }
  void clear() { size_ = 0; }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool full() const { return size_ == Capacity; }
  T& operator[](size_t index) { return values_[index]; }
  const T& operator[](size_t index) const { return values_[index]; }
  T* begin() { return values_.data(); }
  T* end() { return values_.data() + size_; }
  const T* begin() const { return values_.data(); }
  const T* end() const { return values_.data() + size_; }

  bool operator==(const InlineVector& other) const {
    return std::equal(begin(), end(), other.begin(), other.end());
  }

 private:
  std::array<T, Capacity> values_;
  size_t size_ = 0;
};

}  // namespace troupe
