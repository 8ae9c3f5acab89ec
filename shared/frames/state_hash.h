#pragma once

#include <cstdint>

#include "shared/frames/frame.h"

// The hash of a viewer's state. A field of protocol version 2 counts only while it differs from its
// default. In a pack that version 1 can play none ever does, so one hash serves both versions.
namespace troupe {

uint64_t hash_of(const PublicState& character);
uint64_t hash_of(const Thing& thing);

// `sum` adds up the hashes of all that is in view, so each is computed once for all viewers.
uint32_t view_hash(const FrameHead& head, uint64_t sum);

}  // namespace troupe
