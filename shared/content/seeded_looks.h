#pragma once

#include <cstdint>

#include "shared/content/bodies.h"
#include "shared/core/hash.h"
#include "shared/core/random.h"

namespace troupe {

// Each choice draws by its own key, so adding one leaves the others as they were.
inline uint8_t seeded_option(const Choice& choice, uint64_t seed) {
  Random random(Fnv1a().number(seed).text(choice.key).value());
  return static_cast<uint8_t>(random.below(choice.options.size()));
}

}  // namespace troupe
