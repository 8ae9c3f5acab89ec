#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <utility>

namespace troupe {

// What a piece of work took from the server, and so from everyone else.
struct Cost {
  int64_t rows = 0;    // for the disk to write
  int64_t cpu_us = 0;  // of the world's thread
  int64_t bytes = 0;   // sent, to all who receive them

  // A unit of each takes the server about equally long. They draw on different resources, so the
  // dearest decides.
  int64_t units() const { return std::max({int64_t{1}, rows, cpu_us / 25, bytes / 2048}); }
};

// A part of each tick, and of the disk, for work that can wait. A cost is known only afterwards, so
// the last piece of a tick may overrun, and the next ticks pay that back. Rows hold their room
// until they are on disk, so a slow disk gets less of this work, and never a longer queue.
class Share {
 public:
  explicit Share(int64_t units_per_tick) : size_(units_per_tick) {}

  void begin_tick() { spent_ = std::clamp<int64_t>(spent_ - size_, 0, max_debt_ticks * size_); }
  void on_commit(uint64_t committed_batch) {
    for (; !writing_.empty() && writing_.front().first <= committed_batch; writing_.pop_front())
      unwritten_rows_ -= writing_.front().second;
  }

  bool has_time() const { return spent_ < size_; }
  bool has_disk() const { return unwritten_rows_ < size_; }

  // `batch` is the one that holds its rows.
  void spend(const Cost& cost, uint64_t batch) {
    spent_ += Cost{.cpu_us = cost.cpu_us, .bytes = cost.bytes}.units();
    if (cost.rows == 0) return;
    if (writing_.empty() || writing_.back().first < batch) writing_.emplace_back(batch, 0);
    writing_.back().second += cost.rows;
    unwritten_rows_ += cost.rows;
  }

 private:
  static constexpr int64_t max_debt_ticks = 10;

  int64_t size_;
  int64_t spent_ = 0;
  int64_t unwritten_rows_ = 0;
  std::deque<std::pair<uint64_t, int64_t>> writing_;  // the rows in each batch
};

}  // namespace troupe
