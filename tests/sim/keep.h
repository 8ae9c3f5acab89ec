#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "shared/content/content.h"

namespace troupe::sim {

// The keep's rules, brought to the village and to the default template, with short timers. The
// zones beyond it are yonder, and the pit, which is instanced.
Content village_with_keep(bool has_zones_beyond);

// What reloads do to that, each with its name.
std::vector<std::pair<std::string_view, void (*)(Content&)>> keep_edits();

}  // namespace troupe::sim
