#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace troupe {

// Decimal digits, below 2^63.
inline std::optional<uint64_t> parse_id(std::string_view text) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value > INT64_MAX) return std::nullopt;
  return value;
}

}  // namespace troupe
