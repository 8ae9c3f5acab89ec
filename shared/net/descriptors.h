#pragma once

#include <cstdint>

namespace troupe {

// Raises this process's limit on open files, often 1,024, as far as it may. Gives the new limit.
uint64_t raise_descriptor_limit();

}  // namespace troupe
