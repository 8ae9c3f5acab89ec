#pragma once

#include <cstdint>

#include "shared/sheet/sheet.h"

// Small questions about a sheet's items, and edits that keep them sorted. None checks a limit.
namespace troupe::sheet_detail {

// Gives `not_found` for an id that the sheet does not hold.
Result<const Item*> held_item(const Sheet& sheet, ItemId id);

// The sheet must hold the id. Adding or removing an item ends the reference.
Item& edit_item(Sheet& sheet, ItemId id);
void add_item(Sheet& sheet, Item item);
// An item that is left with no units is gone.
void remove_units(Sheet& sheet, ItemId id, int32_t count);

// Refuses a count below 1 or above what the item has.
Result<> check_count(const Content& content, const Item& item, int32_t count);

// Whether `id` is `outer` itself, or inside it at any depth.
bool is_within(const Sheet& sheet, ItemId id, ItemId outer);
bool has_contents(const Sheet& sheet, ItemId id);
// Whether the container, or one around it, has stopped being a container in the content.
bool is_sealed(const Content& content, const Sheet& sheet, ItemId container);

// Whether their units are interchangeable.
bool are_identical(const Item& first, const Item& second);
int32_t stack_cap(const ItemDef& def);

// Of all its units, without its contents. An inert item, with no definition, weighs nothing.
Milli own_weight(const ItemDef* def, const Item& item);
Milli carried_weight(const Content& content, const Sheet& sheet);

}  // namespace troupe::sheet_detail
