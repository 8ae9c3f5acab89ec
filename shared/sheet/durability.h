#pragma once

#include <cstdint>

#include "shared/sheet/edit.h"

namespace troupe {

// 0 for an item that never wears.
int32_t durability_of(const ItemDef& def, const Item& item);
bool is_broken(const ItemDef& def, const Item& item);

// Held to what the definition allows. The condition follows: the rules' conditions share the points
// equally, in their order.
void set_durability(const Rules& rules, const ItemDef& def, int32_t points, Item& item);

// For a new item: gives it the most points that its condition allows.
void match_durability_to_condition(const Rules& rules, const ItemDef& def, Item& item);

// Does nothing to an item that never wears.
void wear_down(Edit& edit, ItemId item, int32_t points);

// Whether the change is only wear that has neither broken the item nor changed its condition. The
// ledger leaves those out.
bool is_mere_wear(const Item& before, const Item& after);

}  // namespace troupe
