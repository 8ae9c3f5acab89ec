#pragma once

#include <cstdint>
#include <span>

#include "shared/content/content.h"

namespace troupe {

// Equal content gives equal bytes. What link() fills in is left out.
Bytes encode_content(const Content& content);

// Checks every reference, order and bound that the library relies on, then links.
Result<Pack> decode_content(Bytes compiled);

// The same, but the pack's `compiled` lacks the server's half.
Result<Pack> decode_server_content(Bytes whole);

}  // namespace troupe
