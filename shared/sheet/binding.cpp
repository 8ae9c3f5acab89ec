#include "shared/sheet/binding.h"

#include <algorithm>

namespace troupe {
namespace {

Binding binding_of(const Content& content, const Item& item) {
  const ItemDef* def = content.items.get(item.key);
  return def != nullptr ? def->binding : Binding::never;
}

}  // namespace

void bind_on_arrival(const Content& content, Item& item) {
  item.bound |= binding_of(content, item) == Binding::pickup;
}

void bind_on_equip(const Content& content, Item& item) {
  item.bound |= binding_of(content, item) == Binding::equip;
}

Result<> check_unbound(const Content& content, std::span<const Item> bundle,
                       std::string_view done) {
  const auto bound =
      std::find_if(bundle.begin(), bundle.end(), [](const Item& item) { return item.bound; });
  if (bound == bundle.end()) return {};
  const std::string_view outermost = item_name(content, bundle.front());
  if (bound == bundle.begin())
    return refuse(Error::bound, "{} is bound, so it cannot be {}.", outermost, done);
  return refuse(Error::bound, "{} cannot be {}: it holds {}, which is bound.", outermost, done,
                item_name(content, *bound));
}

}  // namespace troupe
