#include "shared/sheet/items.h"

#include <algorithm>

#include "shared/sheet/saturate.h"

namespace troupe::sheet_detail {
namespace {

std::vector<Item>::iterator place_of(Sheet& sheet, ItemId id) {
  return std::partition_point(sheet.items.begin(), sheet.items.end(),
                              [&](const Item& item) { return item.id < id; });
}

// Whether `test` holds for the item, or for any container around it.
template <class Test>
bool any_outwards(const Sheet& sheet, ItemId id, const Test& test) {
  // Counting steps ends the walk even on a damaged sheet that has a cycle.
  for (size_t steps = 0; id && steps < sheet.items.size(); ++steps) {
    const Item* item = find_item(sheet, id);
    if (item == nullptr) return false;
    if (test(*item)) return true;
    id = item->location.container;
  }
  return false;
}

}  // namespace

Result<const Item*> held_item(const Sheet& sheet, ItemId id) {
  const Item* item = find_item(sheet, id);
  if (item == nullptr) return refuse(Error::not_found, "You have no item {}.", id.value);
  return item;
}

Item& edit_item(Sheet& sheet, ItemId id) {
  const auto place = place_of(sheet, id);
  TROUPE_ASSERT(place != sheet.items.end() && place->id == id);
  return *place;
}

void add_item(Sheet& sheet, Item item) {
  const auto place = place_of(sheet, item.id);
  TROUPE_ASSERT(place == sheet.items.end() || place->id != item.id);
  sheet.items.insert(place, std::move(item));
}

void remove_units(Sheet& sheet, ItemId id, int32_t count) {
  Item& item = edit_item(sheet, id);
  item.count -= count;
  if (item.count == 0) sheet.items.erase(place_of(sheet, id));
}

Result<> check_count(const Content& content, const Item& item, int32_t count) {
  if (count >= 1 && count <= item.count) return {};
  return refuse(Error::bad_request, "The count of {} must be from 1 to {}; {} was given.",
                item_name(content, item), item.count, count);
}

bool is_within(const Sheet& sheet, ItemId id, ItemId outer) {
  return any_outwards(sheet, id, [&](const Item& item) { return item.id == outer; });
}

bool is_sealed(const Content& content, const Sheet& sheet, ItemId container) {
  return any_outwards(sheet, container, [&](const Item& item) {
    const ItemDef* def = content.items.get(item.key);
    return def == nullptr || !def->container;
  });
}

bool has_contents(const Sheet& sheet, ItemId id) {
  return std::any_of(sheet.items.begin(), sheet.items.end(),
                     [&](const Item& item) { return item.location.container == id; });
}

bool are_identical(const Item& first, const Item& second) {
  return first.key == second.key && first.dye == second.dye &&
         first.condition == second.condition &&
         std::is_permutation(first.modifiers.begin(), first.modifiers.end(),
                             second.modifiers.begin(), second.modifiers.end());
}

int32_t stack_cap(const ItemDef& def) {
  return def.container ? 1 : def.max_stack;
}

Milli own_weight(const ItemDef* def, const Item& item) {
  return def != nullptr ? saturating_multiply(def->weight, item.count) : 0;
}

Milli carried_weight(const Content& content, const Sheet& sheet) {
  Milli weight = 0;
  for (const Item& item : sheet.items) {
    weight = saturating_add(weight, own_weight(content.items.get(item.key), item));
  }
  return weight;
}

}  // namespace troupe::sheet_detail
