#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "shared/sheet/sheet.h"

// Each changes the sheet only if it succeeds.
namespace troupe {

// `ticks` sets how long it lasts. Without that it lasts as its definition says, or as long as it
// would have if that is longer.
Result<> apply_effect(const Content& content, Sheet& sheet, std::string_view key,
                      std::optional<int64_t> ticks = {});
Result<> remove_effect(Sheet& sheet, std::string_view key);

// For a stat or a skill, within its cap and precision.
Result<> set_base(const Content& content, Sheet& sheet, std::string_view attribute, Milli value);

}  // namespace troupe
