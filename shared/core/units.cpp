#include "shared/core/units.h"

#include <fmt/core.h>

namespace troupe {

std::string format_milli(Milli value, int min_decimals) {
  const uint64_t size = value < 0 ? 0 - static_cast<uint64_t>(value) : value;
  std::string text = fmt::format("{}{}.{:03}", value < 0 ? "-" : "", size / 1000, size % 1000);
  for (int decimals = 3; decimals > min_decimals && text.back() == '0'; --decimals) text.pop_back();
  if (text.back() == '.') text.pop_back();
  return text;
}

}  // namespace troupe
