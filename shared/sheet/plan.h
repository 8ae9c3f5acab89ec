#pragma once

#include <vector>

#include "shared/sheet/sheet.h"

namespace troupe {

// Units that went from one stack to another, which a comparison of sheets could not tell.
struct Merge {
  ItemId from;
  ItemId into;

  bool operator==(const Merge&) const = default;
};

// The sheet as it would be after a change. Planning alters nothing, so a refusal leaves no trace.
struct Plan {
  Sheet sheet;
  ItemId subject;  // the item that was worn, moved, made or split off
  std::vector<Merge> merges;
  Bundle released;  // what left the sheet and still exists
};

}  // namespace troupe
