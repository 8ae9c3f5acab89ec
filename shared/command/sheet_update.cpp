#include "shared/command/sheet_update.h"

#include <algorithm>

namespace troupe {
namespace {

void update_items(const std::vector<Item>& changed, std::vector<ItemId> removed,
                  std::vector<Item>& items) {
  std::sort(removed.begin(), removed.end());
  if (!removed.empty()) {
    std::erase_if(items, [&](const Item& item) {
      return std::binary_search(removed.begin(), removed.end(), item.id);
    });
  }
  for (const Item& item : changed) {
    const auto place = std::partition_point(items.begin(), items.end(),
                                            [&](const Item& held) { return held.id < item.id; });
    if (place != items.end() && place->id == item.id) {
      *place = item;
    } else {
      items.insert(place, item);
    }
  }
}

}  // namespace

void apply_sheet_update(const SheetUpdate& update, Sheet& sheet) {
  const auto& [name, looks, base, vitals, effects, items, tags, currencies, properties, cooldowns] =
      update.sheet;
  if (update.whole) sheet = {.name = name};
  if (update.whole || update.has_facts) {
    sheet.looks = looks;
    sheet.base = base;
    sheet.tags = tags;
    sheet.currencies = currencies;
    sheet.properties = properties;
  }
  sheet.vitals = vitals;
  sheet.effects = effects;
  sheet.cooldowns = cooldowns;
  update_items(items, update.removed, sheet.items);
}

void apply_chest_update(const ChestUpdate& update, ChestView& view) {
  if (update.whole) view = {update.chest};
  update_items(update.items, update.removed, view.items);
}

}  // namespace troupe
