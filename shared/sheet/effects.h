#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "shared/sheet/stats.h"

// Each changes the sheet only if it succeeds.
namespace troupe {

// `ticks` sets how long it lasts. Without that it lasts as its definition says, or as long as it
// would have if that is longer. One that is running gains a stack, and takes the new source.
Result<> apply_effect(const Content& content, Sheet& sheet, std::string_view key,
                      std::optional<int64_t> ticks = {}, std::optional<EffectSource> source = {});
Result<> remove_effect(Sheet& sheet, std::string_view key);

// What a periodic effect must remember of whoever applies it. Nothing for any other.
std::optional<EffectSource> source_for(const Content& content, const EffectDef& effect,
                                       const std::string& name, const Stats& stats);

// Both succeed if it is already so. One that the content has lost can still be removed.
Result<> add_tag(const Content& content, Sheet& sheet, std::string_view key);
Result<> remove_tag(const Content& content, Sheet& sheet, std::string_view key);

// For a stat or a skill, within its cap and precision.
Result<> set_base(const Content& content, Sheet& sheet, std::string_view attribute, Milli value);
// A gain stops at the cap. A loss of more than there is gives `not_enough`.
Result<> add_base(const Content& content, Sheet& sheet, std::string_view attribute, Milli change);

}  // namespace troupe
