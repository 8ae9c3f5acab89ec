#pragma once

#include <string_view>

#include "shared/content/limits.h"
#include "shared/core/utf8.h"

namespace troupe {

inline constexpr std::string_view key_rule =
    "a key has 1 to 64 bytes, not all digits, and no space, control, quote or any of , ; @ :";

// What the content loader accepts as a key, so that an import never prints a file that it refuses.
inline bool can_be_key(std::string_view key) {
  return key.size() <= max_key_bytes && printable(key) == key &&
         key.find_first_of(" ,;@:\"'") == std::string_view::npos &&
         key.find_first_not_of("0123456789") != std::string_view::npos;
}

}  // namespace troupe
