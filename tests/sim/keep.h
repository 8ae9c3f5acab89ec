#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "shared/content/content.h"

namespace troupe::sim {

// The keep's rules, brought to the village and to the default template, with short timers.
Content village_with_keep();

// What reloads do to that, each with its name.
std::vector<std::pair<std::string_view, void (*)(Content&)>> keep_edits();

}  // namespace troupe::sim
