#pragma once

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "shared/replica/client.h"

namespace troupe::load {

// Stands before one bot's replica. It notes when each frame came, and can keep frames from it: a
// thousand replicas of a thousand characters each are too much for one thread.
class Viewing {
 public:
  // Between these two, the client may call `before_frame`.
  void begin(const Client& client, bool skims) {
    client_ = &client;
    skims_ = skims;
  }
  // Counts each frame by how long it came after the quickest would have.
  void end(int64_t now_ms, std::map<int64_t, uint64_t>& late_ms) {
    note_last_frame();
    if (std::exchange(boot_, client_->boot_id()) != client_->boot_id()) quickest_ms_ = INT64_MAX;
    for (const Tick tick : ticks_) quickest_ms_ = std::min(quickest_ms_, now_ms - tick * tick_ms);
    for (const Tick tick : ticks_) ++late_ms[now_ms - tick * tick_ms - quickest_ms_];
    ticks_.clear();
  }

  bool before_frame() {
    note_last_frame();
    return !skims_ || client_->status() != ClientStatus::playing;
  }

 private:
  void note_last_frame() {
    const Tick tick = client_->replica().tick();
    if (std::exchange(noted_, tick) != tick) ticks_.push_back(tick);
  }

  const Client* client_ = nullptr;
  bool skims_ = false;
  uint64_t boot_ = 0;
  Tick noted_ = no_tick;
  int64_t quickest_ms_ = INT64_MAX;
  std::vector<Tick> ticks_;
};

}  // namespace troupe::load
