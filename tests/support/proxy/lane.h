#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>
#include <random>
#include <vector>

#include "tests/support/proxy/proxy.h"

namespace troupe::test {

// One direction of a proxied connection. It borrows its two non-blocking sockets.
class Lane {
 public:
  using Clock = std::chrono::steady_clock;

  Lane(int from, int to, const ProxyOptions& options, uint64_t seed, bool passes_end);

  // Reads and delivers what is due.
  void pump(std::vector<uint8_t>& recording);
  // Loses what is on its way, and discards whatever comes later.
  void sever();

  bool wants_read() const;
  bool wants_write() const { return blocked_; }
  // When it needs a pump that no socket will ask for.
  std::optional<Clock::time_point> next_due() const;
  bool is_finished() const { return source_ended_ && parcels_.empty(); }

 private:
  struct Parcel {
    Clock::time_point due;
    std::vector<uint8_t> bytes;  // none for the end of the stream
  };

  void read();
  void deliver(std::vector<uint8_t>& recording);

  int from_;
  int to_;
  ProxyOptions options_;
  std::mt19937_64 random_;
  bool passes_end_;
  std::deque<Parcel> parcels_;
  size_t queued_bytes_ = 0;
  Clock::time_point line_free_at_;  // when the cap has let the last read through
  bool pacing_ = false;             // waiting for that time
  bool blocked_ = false;
  bool severed_ = false;
  bool source_ended_ = false;
};

}  // namespace troupe::test
