#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "server/records/durations.h"

namespace troupe {

// Counts since the server started. The keys are the engine's own names, never a client's text.
struct Statistics {
  Durations ticks;  // added by whoever runs the ticks, since the engine is handed its clocks
  Durations tick_cpu;
  uint64_t received_bytes = 0;
  uint64_t sent_bytes = 0;
  uint64_t writes = 0;
  uint64_t snapshots_requested = 0;
  uint64_t slowed = 0;  // requests and logins that waited, for their sender's spending
  uint64_t reloads = 0;
  std::map<std::string_view, uint64_t> commands;     // by "ok" or an error's name
  std::map<std::string_view, uint64_t> disconnects;  // by "quit", "dropped" or an error's name
};

}  // namespace troupe
