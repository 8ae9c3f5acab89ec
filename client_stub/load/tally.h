#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "shared/core/units.h"

namespace troupe::load {

// A server tick, and when any bot first saw it.
struct Sighting {
  Tick tick = no_tick;
  int64_t at_ms = 0;
};

struct TickCount {
  Sighting first;
  Sighting latest;
};

// What all the bots have seen since the measurement began.
struct Tally {
  std::map<uint64_t, TickCount> ticks;  // by the boot id, since each node counts its own

  uint64_t bytes_received = 0;
  uint64_t reads = 0;  // that gave bytes
  uint64_t bytes_sent = 0;
  uint64_t writes = 0;

  uint64_t views_sampled = 0;
  uint64_t visible = 0;  // summed over those views, without the viewer
  uint64_t visible_moving = 0;
  uint64_t derived = 0;  // appearances, and as many activities

  uint64_t logins = 0;  // by those who keep coming back as someone new
  uint64_t commands_done = 0;
  uint64_t item_operations = 0;
  uint64_t trades = 0;
  uint64_t skipped_ticks = 0;                    // that a bot was too late to play
  std::map<int64_t, uint64_t> durable_reply_ms;  // how many took each time
  std::map<int64_t, uint64_t> zone_change_ms;
  std::map<int64_t, uint64_t> frame_late_ms;
  std::map<std::string, uint64_t> refusals;  // by error code

  Tally afresh() const {
    Tally next;
    for (const auto& [boot, count] : ticks) next.ticks[boot] = {count.latest, count.latest};
    return next;
  }
};

}  // namespace troupe::load
