#pragma once

#include "tests/sim/simulator.h"

namespace troupe::sim::staff {

// A few accounts play over too few names, while staff rename, move, delete, roll back and erase.
RunReport simulate(const RunOptions& options);

}  // namespace troupe::sim::staff
