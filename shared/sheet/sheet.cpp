#include "shared/sheet/sheet.h"

#include <algorithm>

#include "shared/sheet/items.h"

namespace troupe {

const Item* find_item(const Sheet& sheet, ItemId id) {
  const auto found = std::partition_point(sheet.items.begin(), sheet.items.end(),
                                          [&](const Item& item) { return item.id < id; });
  return found != sheet.items.end() && found->id == id ? &*found : nullptr;
}

Bundle bundle_of(const Sheet& sheet, ItemId id) {
  const Item* outermost = find_item(sheet, id);
  if (outermost == nullptr) return {};
  Bundle bundle = {*outermost};
  bundle.front().location = {};
  for (const Item& item : sheet.items) {
    if (item.id != id && sheet_detail::is_within(sheet, item.location.container, id)) {
      bundle.push_back(item);
    }
  }
  return bundle;
}

std::string_view item_name(const Content& content, const Item& item) {
  const ItemDef* def = content.items.get(item.key);
  return def != nullptr ? def->name : item.key;
}

}  // namespace troupe
