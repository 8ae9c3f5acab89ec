#include "shared/sheet/sheet.h"

#include <algorithm>

namespace troupe {

const Item* find_item(const Sheet& sheet, ItemId id) {
  const auto found = std::partition_point(sheet.items.begin(), sheet.items.end(),
                                          [&](const Item& item) { return item.id < id; });
  return found != sheet.items.end() && found->id == id ? &*found : nullptr;
}

const Effect* find_effect(const Sheet& sheet, std::string_view key) {
  const auto found = std::find_if(sheet.effects.begin(), sheet.effects.end(),
                                  [&](const Effect& effect) { return effect.key == key; });
  return found != sheet.effects.end() ? &*found : nullptr;
}

std::string_view item_name(const Content& content, const Item& item) {
  const ItemDef* def = content.items.get(item.key);
  return def != nullptr ? def->name : item.key;
}

}  // namespace troupe
