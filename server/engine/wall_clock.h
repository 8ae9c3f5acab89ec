#pragma once

#include <cstdint>
#include <optional>

#include "server/world/world.h"

namespace troupe {

// The system's wall clock can be wrong for a while, and what is destroyed on its word stays
// destroyed. This follows it, but believes a jump only once that has held. Meanwhile time goes on
// by the steady clock.
//
// At start-up there is nothing to compare it with but the time of the last save. So at first it is
// followed wherever it goes after that time, and only destruction waits.
class WallClock {
 public:
  static constexpr int64_t settle_ms = 30'000;

  // `saved_ms` is 0 for a new world.
  WallClock(const Clocks& system, int64_t saved_ms);

  Clocks read(const Clocks& system);

 private:
  // An offset is the wall clock less the steady one.
  struct Jump {
    int64_t offset_ms = 0;
    int64_t believed_at_ms = 0;
  };

  int64_t started_ms_;
  std::optional<int64_t> saved_offset_ms_;  // as if the server had stopped for no time at all
  int64_t offset_ms_;
  std::optional<Jump> jump_;
};

}  // namespace troupe
