#pragma once

#include <string_view>
#include <vector>

#include "shared/content/content.h"

namespace troupe::sim {

struct Edition {
  std::string_view name;
  Pack pack;
};

// In each list the first is a pack made small and quick, so that a few seconds of play reach every
// rule. The others are edits of it, for reloads. A recipe is the same in all that have it.

// Of the built-in pack.
const std::vector<Edition>& plain_editions();
// Of that pack with keep.toml over it, and the keep's chests, goods and money in the village.
const std::vector<Edition>& keep_editions();
// The same, with doors to more zones.
const std::vector<Edition>& cluster_editions();

}  // namespace troupe::sim
