#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "shared/sheet/plan.h"

namespace troupe {

// Applying an effect again refreshes it. Without `ticks`, it lasts as its definition says.
Result<Plan> plan_apply_effect(const Content& content, const Sheet& sheet, std::string_view key,
                               std::optional<int64_t> ticks = {});
Result<Plan> plan_remove_effect(const Sheet& sheet, std::string_view key);

// For a stat or a skill, within its cap and precision.
Result<Plan> plan_set_base(const Content& content, const Sheet& sheet, std::string_view attribute,
                           Milli value);

}  // namespace troupe
