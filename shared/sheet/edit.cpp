#include "shared/sheet/edit.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "shared/sheet/stats.h"

namespace troupe {

Edit::Edit(const Content& definitions, Inventory& inventory, IdCounter& ids, ContainerLimits root,
           const Sheet* owner, const FixtureDef* chest)
    : content(definitions),
      items(inventory),
      bearer(owner),
      inventory_(inventory),
      ids_(ids),
      ids_before_(ids),
      root_(root),
      chest_(chest),
      weight_before_(inventory.weight()) {}

Result<const Item*> Edit::held(ItemId id) const {
  const Item* item = items.find(id);
  if (item == nullptr) return refuse(Error::not_found, "You have no item {}.", id.value);
  return item;
}

ContainerLimits Edit::limits_of(ItemId container) const {
  if (!container) return root_;
  const ItemDef* def = def_of(container);
  return def != nullptr && def->container ? *def->container : ContainerLimits{};
}

const ItemDef* Edit::def_of(ItemId item) const {
  return item ? content.items.get(items.find(item)->key) : nullptr;
}

Result<> Edit::check_accepted(ItemId container, const Item& item) const {
  std::span<const std::string> accepts;
  if (const ItemDef* def = def_of(container)) accepts = def->accepts;
  if (!container && chest_ != nullptr) accepts = chest_->accepts;
  if (accepts.empty() || is_accepted(accepts, content.items.get(item.key))) return {};
  return refuse(Error::wrong_slot, "{} takes only what is tagged {}, which {} is not.",
                name_of(container), fmt::join(accepts, " or "), item_name(content, item));
}

// Before the inventory changes.
void Edit::remember(ItemId id, const SharedItem& was, SharedItem now) {
  for (const Item* item : {was.get(), now.get()}) {
    // Those around a container were remembered with it, or when it last moved.
    if (item == nullptr || item->location.worn() ||
        loads_before_.contains(item->location.container))
      continue;
    for (const ItemId container : items.containers_around(item->location))
      loads_before_.try_emplace(container, items.load(container));
  }
  touched_.try_emplace(touched_.end(), id, ItemEdit{id, was})->second.after = std::move(now);
}

void Edit::put(Item item) {
  TROUPE_ASSERT(item.id && !items.is_within(item.location.container, item.id));
  SharedItem shared = share(std::move(item));
  remember(shared->id, items.share(shared->id), shared);
  inventory_.put(content, std::move(shared));
}

void Edit::erase(ItemId id) {
  remember(id, items.share(id), nullptr);
  inventory_.erase(id);
}

void Edit::move(ItemId id, Location location) {
  Item item = *items.find(id);
  item.location = std::move(location);
  put(std::move(item));
}

void Edit::add_units(ItemId id, int32_t count) {
  Item item = *items.find(id);
  item.count += count;
  TROUPE_ASSERT(item.count >= 0);
  item.count > 0 ? put(std::move(item)) : erase(id);
}

const Item* Edit::find_before(ItemId id) const {
  const auto touched = touched_.find(id);
  if (touched == touched_.end()) return items.find(id);
  return touched->second.before.get();
}

// 1 for what is worn or in the root container, and 0 for what is not held.
int32_t Edit::depth_of(ItemId id, bool before) const {
  int32_t depth = 0;
  for (; const Item* item = before ? find_before(id) : items.find(id); ++depth) {
    // A bot tries rules on the sheet that a server sent, which may have a cycle.
    if (std::cmp_greater(depth, items.size() + touched_.size())) break;
    id = item->location.container;
  }
  return depth;
}

std::string_view Edit::name_of(ItemId container) const {
  if (container) return item_name(content, *items.find(container));
  return chest_ != nullptr ? std::string_view(chest_->key) : "Your inventory";
}

Refused Edit::refuse_item_count(ItemId container, int64_t count) const {
  return refuse(Error::container_full, "{} holds {} items; this would make {}.", name_of(container),
                limits_of(container).max_items, count);
}

Result<> Edit::check_load(ItemId container, const Load& before) const {
  const Load load = items.load(container);
  const ContainerLimits limits = limits_of(container);
  const bool too_many = load.items > std::max(limits.max_items, before.items);
  if (!too_many && load.weight <= std::max(limits.max_weight, before.weight)) return {};
  if (container && limits.max_items == 0) {
    return refuse(Error::container_full, "{} does not work as a container, so nothing can go in.",
                  name_of(container));
  }
  if (too_many) return refuse_item_count(container, load.items);
  return refuse(Error::container_full, "{} holds {} stones; this would make {}.",
                name_of(container), format_milli(limits.max_weight), format_milli(load.weight));
}

Result<> Edit::check_depth(ItemId id) const {
  const int32_t limit = content.rules.max_container_depth;
  const int32_t depth = depth_of(id, false);
  if (depth <= limit || depth <= depth_of(id, true)) return {};
  if (items.load(id).items == 0 && limits_of(id).max_items == 0) return {};
  return refuse(Error::container_full, "Containers nest {} deep; {} would be {} deep.", limit,
                name_of(id), depth);
}

// What came inside its container was there before, whatever that accepts now.
Result<> Edit::check_arrivals() const {
  for (const auto& [id, edit] : touched_) {
    if (!edit.after || edit.after->location.worn()) continue;
    const Location& place = edit.after->location;
    const bool stayed = edit.before && edit.before->location == place;
    if (!stayed && (!place.container || find_before(place.container) != nullptr))
      TROUPE_TRY(check_accepted(place.container, *edit.after));
  }
  return {};
}

Result<> Edit::check_limits() const {
  // Only a pack of version 2 can have such a container.
  if (content.least_protocol >= 2) TROUPE_TRY(check_arrivals());
  if (bearer != nullptr && items.weight() > weight_before_) {
    const Stats stats = evaluate(content, *bearer, items);
    if (stats.overloaded) {
      return refuse(Error::too_heavy, "You can carry {} stones; this would make {}.",
                    format_milli(stats.effective(content.rules.carry_attribute)),
                    format_milli(stats.weight));
    }
  }
  // Only a container around a changed item can be fuller, and only what lies in one deeper.
  std::set<ItemId> suspects;
  for (const auto& [container, load] : loads_before_) suspects.insert(container);
  for (const auto& [id, edit] : touched_) {
    if (!edit.after) continue;
    // Most are no container and hold nothing, so neither limit concerns them.
    const ItemDef* def = content.items.get(edit.after->key);
    if ((def == nullptr || !def->container) && items.load(id).items == 0) continue;
    if (depth_of(id, false) <= depth_of(id, true)) continue;
    for (const ItemId inside : items.with_contents(id)) suspects.insert(inside);
  }
  for (const ItemId id : suspects) {
    if (items.find(id) == nullptr) continue;
    // A container that has just arrived is no fuller than its last holder left it.
    const auto before = loads_before_.find(id);
    if (before != loads_before_.end() && find_before(id) != nullptr)
      TROUPE_TRY(check_load(id, before->second));
    TROUPE_TRY(check_depth(id));
  }
  const auto root = loads_before_.find({});
  return root != loads_before_.end() ? check_load({}, root->second) : Result<>();
}

Result<> Edit::check_every_container() const {
  for (const auto& [id, edit] : touched_) {
    if (edit.after && !edit.after->location.worn())
      TROUPE_TRY(check_accepted(edit.after->location.container, *edit.after));
    TROUPE_TRY(check_load(id, {}));
    TROUPE_TRY(check_depth(id));
  }
  return check_load({}, {});
}

std::vector<ItemEdit> Edit::keep() {
  std::vector<ItemEdit> edits;
  edits.reserve(touched_.size());
  for (const bool was_held : {true, false}) {
    for (const auto& [id, edit] : touched_) {
      const bool is_same =
          edit.before && edit.after ? *edit.before == *edit.after : edit.before == edit.after;
      if ((edit.before != nullptr) == was_held && !is_same) edits.push_back(edit);
    }
  }
  touched_.clear();
  loads_before_.clear();
  ids_before_ = ids_;
  weight_before_ = items.weight();
  return edits;
}

void Edit::undo() {
  ids_ = ids_before_;
  revert(content, keep(), inventory_);
  weight_before_ = items.weight();
}

// All leave before any returns, since a mix of old and new places could form a cycle.
void revert(const Content& content, const std::vector<ItemEdit>& edits, Inventory& inventory) {
  for (const ItemEdit& edit : edits) {
    if (edit.after) inventory.erase(edit.id);
  }
  for (const ItemEdit& edit : edits) {
    if (edit.before) inventory.put(content, edit.before);
  }
}

}  // namespace troupe
