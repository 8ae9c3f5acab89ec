#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace troupe {

// What a script can hook. Those from `created` on cannot be refused.
enum class Happening : uint8_t {
  equip,
  unequip,
  drop,
  take,
  put,
  ride,
  trade,
  verb,
  blow,
  enter,
  created,
  joined,
  left,
  death,
  effect_ended,
  zone_opened
};
inline constexpr auto happening_names = std::to_array<std::string_view>(
    {"equip", "unequip", "drop", "take", "put", "ride", "trade", "verb", "blow", "enter", "created",
     "joined", "left", "death", "effect_ended", "zone_opened"});

}  // namespace troupe
