#pragma once

#include <vector>

#include "shared/sheet/sheet.h"

namespace troupe {

struct SheetUpdate {
  Tick tick = 0;  // that the effects' times are counted from
  // If not whole, `sheet` has the vitals, the effects and only the items that changed.
  bool whole = false;
  Sheet sheet;
  std::vector<ItemId> removed;

  bool operator==(const SheetUpdate&) const = default;
};

SheetUpdate sheet_update_between(const Sheet& before, const Sheet& after, Tick tick);
void apply_sheet_update(const SheetUpdate& update, Sheet& sheet);

}  // namespace troupe
