#pragma once

#include <nlohmann/json.hpp>

#include "shared/core/units.h"

// The engine's integers in the units that JSON shows. For .cpp files only: the include is heavy.
namespace troupe::json_units {

// A whole number is a JSON integer.
inline nlohmann::ordered_json decimal(int64_t value, int64_t one = milli_one) {
  if (value % one == 0) return value / one;
  return static_cast<double>(value) / static_cast<double>(one);
}

inline nlohmann::ordered_json metres(const Vec3& position_mm) {
  return {decimal(position_mm.x), decimal(position_mm.y), decimal(position_mm.z)};
}

}  // namespace troupe::json_units
