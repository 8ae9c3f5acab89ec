#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "shared/command/answers.h"

namespace troupe {

// One client's notices, numbered. The last few that were sent are kept, because a connection can be
// dead long before the server learns of it, and a client that resumes says where it stopped.
class NoticeLog {
 public:
  // `first` is above 0, and far from any number that the client may hold from another log.
  explicit NoticeLog(uint64_t first) : first_(first), next_(first) {}

  void add(Notice notice) {
    while (!kept_.empty() && (kept_.size() >= max_kept || next_ - first_ > kept_once_sent)) {
      kept_.erase(kept_.begin());
      next_ = std::max(next_, ++first_);
    }
    kept_.push_back(std::move(notice));
  }

  // Of the first that has not been sent.
  uint64_t next() const { return next_; }
  bool has_unsent() const { return next_ < end(); }
  // They then count as sent. Valid until the next `add`.
  std::span<const Notice> take_unsent() {
    return std::span(kept_).subspan(std::exchange(next_, end()) - first_);
  }

  // With the number that the client expects next, or 0 from one that does not count.
  void rewind(uint64_t expected) {
    if (expected != 0) next_ = expected >= first_ && expected <= end() ? expected : first_;
  }

 private:
  static constexpr size_t kept_once_sent = 16;
  static constexpr size_t max_kept = 1024;

  uint64_t end() const { return first_ + kept_.size(); }

  uint64_t first_;
  uint64_t next_;
  std::vector<Notice> kept_;
};

}  // namespace troupe
