#pragma once

#include <optional>

#include "shared/replica/client.h"
#include "tests/sim/run.h"

namespace troupe::sim {

// What a player might do next, from what its client shows. That may be stale, so some is refused.
Command choose_command(Run& run, const Client& client);

// Steers for a tick near the server's: early, on time or late.
Input choose_input(Run& run, const Client& client);

}  // namespace troupe::sim
