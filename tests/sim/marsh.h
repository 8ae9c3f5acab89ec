#pragma once

#include "tests/sim/simulator.h"

// The simulation of Saltmarsh, whose rules are scripts.
namespace troupe::sim::marsh {

RunReport simulate(const RunOptions& options);

}  // namespace troupe::sim::marsh
