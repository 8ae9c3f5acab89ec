#pragma once

#include <cstdint>

#include "shared/derive/appearance.h"

namespace troupe::derive {

// Hashes what is drawn, by name: never a dense id, an item's key or anything that is covered.
uint64_t appearance_key(const Appearance& appearance);

}  // namespace troupe::derive
