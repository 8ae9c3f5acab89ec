#pragma once

#include <span>

#include "client_stub/load/bot.h"
#include "client_stub/load/load.h"

namespace troupe::load {

// How the bots have fared since they joined, warm-up included.
struct Health {
  uint64_t connected = 0;
  uint64_t dropped = 0;  // lost their connection at least once
  uint64_t hand_offs = 0;
  uint64_t unanswered = 0;
  uint64_t item_operations = 0;
  uint64_t on_datagrams = 0;
  uint64_t replicas = 0;
  uint64_t hashes_checked = 0;
  uint64_t mismatches = 0;
};
Health health_of(std::span<const Bot> bots);

struct Measurement {
  // These two leave out the hostile bots.
  Tally tally;
  Health health;
  Tally hostile;
  int64_t elapsed_ms = 0;
  int64_t busy_ms = 0;  // of this process; near `elapsed_ms`, it may be the bottleneck
};

// On stdout, as a table or as one JSON object.
void print_report(const LoadOptions& options, const Measurement& measurement);

}  // namespace troupe::load
