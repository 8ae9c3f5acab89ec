#pragma once

#include <span>

#include "shared/sheet/stats.h"
#include "shared/sheet/wearing.h"

namespace troupe::sheet_detail {

// Sets the stats' effects and tags, and replaces the modifiers of effects and sets. `active` is the
// active items that give an effect or belong to a set; their order makes no difference.
void confer(const Content& content, const Sheet& sheet, std::span<const Worn> active, Stats& stats);

}  // namespace troupe::sheet_detail
