#pragma once

#include <nlohmann/json.hpp>

#include "shared/content/facts.h"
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

inline nlohmann::ordered_json property(const PropertyValue& value) {
  if (value.type == PropertyType::text) return value.text;
  if (value.type == PropertyType::flag) return value.number != 0;
  return value.number;
}

inline nlohmann::ordered_json properties(const Properties& values) {
  nlohmann::ordered_json json = nlohmann::ordered_json::object();
  for (const auto& [key, value] : values) json[key] = property(value);
  return json;
}

}  // namespace troupe::json_units
