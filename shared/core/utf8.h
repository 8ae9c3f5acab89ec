#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace troupe {

bool is_valid_utf8(std::string_view text);

// A user's text, safe inside a message, a log line or a terminal: invalid bytes, controls and
// direction overrides are escaped, and what is past `max_characters` becomes "...".
std::string printable(std::string_view text, size_t max_characters = 64);

}  // namespace troupe
