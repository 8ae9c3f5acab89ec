#pragma once

#include <string_view>
#include <vector>

#include "shared/content/content.h"

namespace troupe::sim {

struct Edition {
  std::string_view name;
  Pack pack;
};

// The first is the built-in pack, made small and quick so that a few seconds of play reach every
// rule. The others are edits of it, for reloads. All have the same recipes.
const std::vector<Edition>& editions();

}  // namespace troupe::sim
