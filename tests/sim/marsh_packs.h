#pragma once

#include <vector>

#include "shared/content/content.h"

namespace troupe::sim::marsh {

// Saltmarsh with short walks and waits, and with the command `whim`. The first is where a run
// starts and ends, and the others are for reloads.
const std::vector<Pack>& packs();

}  // namespace troupe::sim::marsh
