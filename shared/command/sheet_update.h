#pragma once

#include <vector>

#include "shared/sheet/sheet.h"

namespace troupe {

struct SheetUpdate {
  Tick tick = 0;  // that the times of effects and cooldowns are counted from
  // If not whole, `sheet` has the vitals, effects and cooldowns, and only the items that changed.
  bool whole = false;
  Sheet sheet;
  std::vector<ItemId> removed;
  bool has_facts = false;  // it also has the looks, bases, tags, currencies and properties

  TROUPE_FIELDS(field(self.tick, as::tick), self.whole, self.sheet,
                field(self.removed, as::unbounded), self.has_facts);
  bool operator==(const SheetUpdate&) const = default;
};

void apply_sheet_update(const SheetUpdate& update, Sheet& sheet);

// What the open chest holds. Without a key, none is open.
struct ChestView {
  std::string chest;
  std::vector<Item> items;  // sorted by id

  bool operator==(const ChestView&) const = default;
};

struct ChestUpdate {
  std::string chest;
  bool whole = false;  // if not, `items` has only those that changed
  std::vector<Item> items;
  std::vector<ItemId> removed;

  TROUPE_FIELDS(self.chest, self.whole, field(self.items, as::unbounded),
                field(self.removed, as::unbounded));
  bool operator==(const ChestUpdate&) const = default;
};

void apply_chest_update(const ChestUpdate& update, ChestView& view);

}  // namespace troupe
