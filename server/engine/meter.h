#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "server/session/share.h"
#include "server/world/world.h"

namespace troupe {

// The CPU time of the world's thread, in microseconds. Without one, time costs nothing, which keeps
// a simulation repeatable.
using CpuClock = std::function<int64_t()>;

inline int64_t rows_of(const Deed& deed) {
  return static_cast<int64_t>(deed.size());
}

// Measures what the work since its making has cost, within one tick.
class Meter {
 public:
  Meter(const World& world, const CpuClock& clock)
      : world_(world), clock_(clock), first_deed_(world.unsaved.deeds.size()), began_us_(now()) {}

  std::span<const Deed> deeds() const {
    return std::span(world_.unsaved.deeds).subspan(first_deed_);
  }
  Cost cost() const {
    Cost cost{.cpu_us = now() - began_us_};
    for (const Deed& deed : deeds()) cost.rows += rows_of(deed);
    return cost;
  }

 private:
  int64_t now() const { return clock_ ? clock_() : 0; }

  const World& world_;
  const CpuClock& clock_;
  size_t first_deed_;
  int64_t began_us_;
};

}  // namespace troupe
