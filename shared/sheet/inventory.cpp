#include "shared/sheet/inventory.h"

#include <algorithm>

#include "shared/core/result.h"
#include "shared/core/saturate.h"

namespace troupe {
namespace {

constexpr int64_t weight_limb = int64_t{1} << 32;

int dearness(const Item& item) {
  return (item.location.worn() ? 2 : 0) + (item.modifiers.empty() ? 0 : 1);
}

bool is_open_stack(const ItemDef* def, const Item& item) {
  return def != nullptr && !item.location.worn() && item.count < stack_cap(*def);
}

}  // namespace

int32_t stack_cap(const ItemDef& def) {
  return def.container ? 1 : def.max_stack;
}

Milli own_weight(const ItemDef* def, const Item& item) {
  return def != nullptr ? saturating_multiply(def->weight, item.count) : 0;
}

void Inventory::WeightSum::add(const WeightSum& other, int sign) {
  high += sign * other.high;
  low += sign * other.low;
}

Milli Inventory::WeightSum::total() const {
  return saturating_add(saturating_multiply(high, weight_limb), low);
}

Inventory::Inventory(const Content& content, std::span<const Item> items) {
  for (const Item& item : items) put(content, std::make_shared<const Item>(item));
}

const Item* Inventory::find(ItemId id) const {
  const auto found = entries_.find(id);
  return found != entries_.end() ? found->second.item.get() : nullptr;
}

SharedItem Inventory::share(ItemId id) const {
  const auto found = entries_.find(id);
  return found != entries_.end() ? found->second.item : nullptr;
}

std::vector<SharedItem> Inventory::shared_items() const {
  std::vector<SharedItem> all;
  all.reserve(entries_.size());
  for (const auto& [id, entry] : entries_) all.push_back(entry.item);
  return all;
}

std::vector<Item> Inventory::items() const {
  std::vector<Item> items;
  items.reserve(size());
  for (const auto& [id, entry] : entries_) items.push_back(*entry.item);
  return items;
}

Load Inventory::load(ItemId container) const {
  const auto found = burdens_.find(container);
  if (found == burdens_.end()) return {};
  return {static_cast<int32_t>(found->second.items), found->second.weight.total()};
}

template <class Visit>
void Inventory::each_container_around(const Location& location, const Visit& visit) const {
  // Counting steps ends the walk even if a peer has sent a sheet with a cycle.
  size_t steps = 0;
  for (const Location* at = &location; !at->worn() && steps++ <= size();) {
    visit(at->container);
    const Item* container = find(at->container);
    if (container == nullptr) break;
    at = &container->location;
  }
}

std::vector<ItemId> Inventory::containers_around(const Location& location) const {
  std::vector<ItemId> around;
  each_container_around(location, [&](ItemId container) { around.push_back(container); });
  return around;
}

bool Inventory::is_within(ItemId id, ItemId outer) const {
  bool within = false;
  each_container_around({.container = id}, [&](ItemId container) { within |= container == outer; });
  return within;
}

std::vector<ItemId> Inventory::contents(ItemId container) const {
  std::vector<ItemId> ids;
  for (auto inside = contents_.lower_bound({container, {}});
       inside != contents_.end() && inside->first == container; ++inside) {
    ids.push_back(inside->second);
  }
  return ids;
}

std::vector<ItemId> Inventory::with_contents(ItemId id) const {
  std::vector<ItemId> ids = {id};
  for (size_t done = 0; done < ids.size() && ids.size() <= size(); ++done) {
    if (!burdens_.contains(ids[done])) continue;
    for (const ItemId inside : contents(ids[done])) ids.push_back(inside);
  }
  std::sort(ids.begin() + 1, ids.end());
  return ids;
}

Bundle Inventory::bundle(ItemId id) const {
  TROUPE_ASSERT(find(id) != nullptr);
  const std::vector<ItemId> ids = with_contents(id);
  Bundle bundle;
  bundle.reserve(ids.size());
  for (const ItemId each : ids) bundle.push_back(*find(each));
  bundle.front().location = {};
  return bundle;
}

const Item* Inventory::next_in(const Index& index, const Index::value_type& after) const {
  const auto next = index.upper_bound(after);
  if (next == index.end() || std::get<0>(*next) != std::get<0>(after)) return nullptr;
  return find(std::get<ItemId>(*next));
}

const Item* Inventory::next_open_stack(std::string_view key, ItemId after) const {
  return next_in(open_stacks_, {key, 0, after});
}

const Item* Inventory::next_cheapest(std::string_view key, const Item* after) const {
  if (after == nullptr) return next_in(by_dearness_, {key, 0, {}});
  return next_in(by_dearness_, {key, dearness(*after), after->id});
}

// Adds an item and its contents to the loads around it, or takes them off. A container's load is
// kept under its id whether or not it is held, so the order in which items come and go is free.
void Inventory::weigh(const Entry& entry, int sign) {
  weight_.add(entry.weight, sign);
  const auto inside = burdens_.find(entry.item->id);
  Burden whole = inside != burdens_.end() ? inside->second : Burden{};
  whole.weight.add(entry.weight, 1);
  each_container_around(entry.item->location, [&](ItemId container) {
    Burden& burden = burdens_[container];
    burden.items += sign * (whole.items + 1);
    burden.weight.add(whole.weight, sign);
    if (burden.items == 0) burdens_.erase(container);
  });
}

// Most items that arrive are the newest, which is what the hints expect.
void Inventory::put(const Content& content, SharedItem item) {
  const Item& held = *item;
  const ItemId id = held.id;
  if (!entries_.empty() && id <= entries_.rbegin()->first && entries_.contains(id)) erase(id);
  const ItemDef* def = content.items.get(held.key);
  const Milli weight = own_weight(def, held);
  Entry entry{std::move(item), {weight / weight_limb, weight % weight_limb}};
  weigh(entry, 1);

  entry.by_dearness = by_dearness_.emplace(held.key, dearness(held), id).first;
  if (held.location.worn()) {
    worn_.insert(id);
  } else {
    entry.in_container = contents_.emplace_hint(contents_.end(), held.location.container, id);
  }
  if (is_open_stack(def, held)) open_stacks_.emplace(held.key, 0, id);
  entries_.emplace_hint(entries_.end(), id, std::move(entry));
}

void Inventory::refit(const Content& old, const Content& content) {
  const auto measures = [](const ItemDef* def) {
    return def != nullptr ? std::pair(def->weight, stack_cap(*def)) : std::pair<Milli, int32_t>();
  };
  for (auto next = by_dearness_.begin(); next != by_dearness_.end();) {
    const std::string_view key = std::get<0>(*next);
    const auto end = by_dearness_.upper_bound({key, INT32_MAX, {}});
    const ItemDef* def = content.items.get(key);
    if (measures(old.items.get(key)) == measures(def)) next = end;
    for (; next != end; ++next) {
      Entry& entry = entries_.at(std::get<ItemId>(*next));
      const Item& item = *entry.item;
      const Milli weight = own_weight(def, item);
      weigh(entry, -1);
      entry.weight = {weight / weight_limb, weight % weight_limb};
      weigh(entry, 1);
      if (is_open_stack(def, item)) {
        open_stacks_.emplace(item.key, 0, item.id);
      } else {
        open_stacks_.erase({item.key, 0, item.id});
      }
    }
  }
}

SharedItem Inventory::erase(ItemId id) {
  const auto node = entries_.extract(id);
  TROUPE_ASSERT(!node.empty());
  const Entry& entry = node.mapped();
  weigh(entry, -1);
  by_dearness_.erase(entry.by_dearness);
  if (entry.item->location.worn()) {
    worn_.erase(id);
  } else {
    contents_.erase(entry.in_container);
    open_stacks_.erase({entry.item->key, 0, id});
  }
  return entry.item;
}

}  // namespace troupe
