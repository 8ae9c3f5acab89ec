#pragma once

#include "shared/presence/state.h"
#include "shared/sheet/stats.h"

namespace troupe {

// These two are the only places where anything of a sheet becomes public.

// The looks, and the definition, dye and condition of each worn item that this body can draw.
Figure figure_of(const Content& content, const Sheet& sheet);

// What the content makes public: vitals, effects, tags and properties. Of the sheet's items, it
// reads those in `outfit`, which may be the same sheet.
Status status_of(const Content& content, const Sheet& sheet, const Stats& stats,
                 const Sheet& outfit);
// Only its `vitals`.
std::vector<uint8_t> vital_percents(const Content& content, const Sheet& sheet, const Stats& stats);

}  // namespace troupe
