#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "shared/core/units.h"

namespace troupe::replica {

// What pings and the arrival of frames tell about the connection and the server's clock.
class LinkTiming {
 public:
  void on_new_connection();
  // The handshake gives a first round trip, so that the first inputs are in time.
  void on_admitted(int64_t waited_ms) { rtt_ = waited_ms * fine; }
  // Gives the ping's stamp.
  uint64_t on_ping(int64_t now_ms);
  void on_pong(uint64_t stamp, int64_t now_ms);
  void on_frame(Tick tick, int64_t now_ms);

  uint64_t last_stamp() const { return last_stamp_; }
  int64_t rtt_ms() const { return rtt_.value_or(0) / fine; }
  int64_t jitter_ms() const { return lateness_ / fine; }
  int64_t server_time_ms(int64_t now_ms) const { return now_ms + clock_offset_ms_.value_or(0); }

 private:
  // Averages are kept in sixteenths of a millisecond.
  static constexpr int64_t fine = 16;

  struct OpenPing {
    uint64_t stamp = 0;
    int64_t sent_ms = 0;
  };

  std::vector<OpenPing> open_;
  uint64_t last_stamp_ = 0;
  std::optional<int64_t> rtt_;
  // The server's time less ours, as the quickest frame of this window and the last told it.
  std::optional<int64_t> clock_offset_ms_;
  int64_t window_offset_ms_ = 0;
  int64_t window_start_ms_ = 0;
  int64_t lateness_ = 0;  // a fading peak of how far frames arrive behind the quickest
};

}  // namespace troupe::replica
