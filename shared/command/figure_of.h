#pragma once

#include "shared/presence/state.h"
#include "shared/sheet/sheet.h"

namespace troupe {

// The one place where anything of a sheet becomes public: the looks, and the definition, dye and
// condition of each worn item that this body can draw.
Figure figure_of(const Content& content, const Sheet& sheet);

}  // namespace troupe
