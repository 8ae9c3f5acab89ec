#pragma once

#include <span>
#include <string>
#include <string_view>

#include "shared/sheet/plan.h"

namespace troupe {

// An empty slot picks the item's first with room, else its first.
Result<Plan> plan_equip(const Content& content, const Sheet& sheet, ItemId item,
                        std::string_view slot = {});

// `item` picks one where the slot holds several; without it, the newest goes.
Result<Plan> plan_unequip(const Content& content, const Sheet& sheet, std::string_view slot,
                          ItemId item = {});

struct OutfitEntry {
  ItemId item;
  std::string slot;

  bool operator==(const OutfitEntry&) const = default;
};

// Changes the whole outfit in one step, and checks only the finished one.
Result<Plan> plan_dress(const Content& content, const Sheet& sheet,
                        std::span<const OutfitEntry> outfit);

}  // namespace troupe
