#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <iterator>
#include <utility>
#include <vector>

namespace troupe::replica {

// Holds what a caller has yet to take. When full it drops the oldest, and counts that.
template <class T>
class BoundedQueue {
 public:
  explicit BoundedQueue(size_t capacity) : capacity_(capacity) {}

  // False if nothing is kept, so that there is no need to make a value.
  bool wanted() const { return capacity_ > 0; }

  void push(T value, uint64_t& dropped) {
    values_.push_back(std::move(value));
    if (values_.size() <= capacity_) return;
    values_.pop_front();
    ++dropped;
  }

  std::vector<T> take() {
    std::vector<T> taken(std::make_move_iterator(values_.begin()),
                         std::make_move_iterator(values_.end()));
    values_.clear();
    return taken;
  }

 private:
  size_t capacity_;
  std::deque<T> values_;
};

}  // namespace troupe::replica
