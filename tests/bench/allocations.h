#pragma once

#include <cstdint>

namespace troupe::bench {

// Calls of operator new on this thread so far.
uint64_t allocations();

}  // namespace troupe::bench
