#include "shared/sheet/nesting.h"

#include <algorithm>

#include "shared/sheet/items.h"
#include "shared/sheet/saturate.h"
#include "shared/sheet/standing.h"

namespace troupe::sheet_detail {
namespace {

using Node = Nesting::Node;

std::string_view container_name(const Content& content, const Node& node) {
  return node.item != nullptr ? item_name(content, *node.item) : "Your inventory";
}

Result<> check_load(const Content& content, const Node& node, const Load& before) {
  const bool too_many = node.load.items > std::max(node.limits.max_items, before.items);
  const bool too_much = node.load.weight > std::max(node.limits.max_weight, before.weight);
  if (!too_many && !too_much) return {};
  if (node.item != nullptr && (node.def == nullptr || !node.def->container)) {
    return refuse(Error::container_full, "{} does not work as a container, so nothing can go in.",
                  container_name(content, node));
  }
  if (too_many) return refuse_item_count(content, node, node.load.items);
  return refuse(Error::container_full, "{} holds {} stones; this would make {}.",
                container_name(content, node), format_milli(node.limits.max_weight),
                format_milli(node.load.weight));
}

Result<> check_depth(const Content& content, const Node& node, int32_t before) {
  const int32_t limit = content.rules.max_container_depth;
  if (!node.is_container() || node.depth <= std::max(limit, before)) return {};
  return refuse(Error::container_full, "Containers nest {} deep; {} would be {} deep.", limit,
                container_name(content, node), node.depth);
}

Result<> check_carrying(const Content& content, const Sheet& sheet) {
  const Standing standing = evaluate(content, sheet);
  if (!standing.overloaded) return {};
  return refuse(Error::too_heavy, "You can carry {} stones; this would make {}.",
                format_milli(standing.effective(content.rules.carry_attribute)),
                format_milli(standing.weight));
}

}  // namespace

Nesting::Nesting(const Content& content, const Sheet& sheet)
    : sheet_(sheet), nodes_(sheet.items.size() + 1) {
  nodes_.back().limits = content.rules.root_container;
  for (size_t index = 0; index < sheet.items.size(); ++index) {
    const Item& item = sheet.items[index];
    Node& node = nodes_[index];
    node.item = &item;
    node.def = content.items.get(item.key);
    if (node.def != nullptr && node.def->container) node.limits = *node.def->container;
    if (!item.location.worn()) node.parent = &nodes_[index_of(item.location.container)];
    total_weight_ = saturating_add(total_weight_, own_weight(node.def, item));
  }
  add_up();
}

// Loads go from the innermost items outwards, and depths come back the other way.
void Nesting::add_up() {
  std::vector<int32_t> uncounted(nodes_.size());
  for (const Node& node : nodes_) {
    if (node.parent != nullptr) ++uncounted[node.parent - nodes_.data()];
  }
  std::vector<Node*> order;
  order.reserve(nodes_.size());
  for (size_t index = 0; index < nodes_.size(); ++index) {
    if (uncounted[index] == 0) order.push_back(&nodes_[index]);
  }
  for (size_t done = 0; done < order.size(); ++done) {
    const Node& node = *order[done];
    if (node.parent == nullptr) continue;
    Load& outer = node.parent->load;
    outer.items += node.load.items + 1;
    outer.weight = saturating_add(
        outer.weight, saturating_add(node.load.weight, own_weight(node.def, *node.item)));
    if (--uncounted[node.parent - nodes_.data()] == 0) order.push_back(node.parent);
  }
  std::for_each(order.rbegin(), order.rend(), [](Node* node) {
    if (node->item != nullptr) node->depth = node->parent != nullptr ? node->parent->depth + 1 : 1;
  });
}

size_t Nesting::index_of(ItemId id) const {
  const Item* item = id ? find_item(sheet_, id) : nullptr;
  return item != nullptr ? static_cast<size_t>(item - sheet_.items.data()) : sheet_.items.size();
}

const Node* Nesting::find(ItemId id) const {
  const Node& node = nodes_[index_of(id)];
  return id && node.item == nullptr ? nullptr : &node;
}

int32_t Nesting::reserve_units(ItemId stack, int32_t count) {
  const Node& node = nodes_[index_of(stack)];
  const Milli each = node.def->weight;
  const auto each_container = [&](const auto& visit) {
    Node* outer = node.parent;
    for (int32_t left = node.depth; outer != nullptr && left > 0; --left) {
      visit(*outer);
      outer = outer->parent;
    }
  };
  int64_t units = count;
  each_container([&](const Node& outer) {
    if (outer.limits.max_items == 0) units = 0;
    if (each == 0) return;
    units = std::clamp<int64_t>((outer.limits.max_weight - outer.load.weight) / each, 0, units);
  });
  each_container([&](Node& outer) { outer.load.weight += units * each; });
  return static_cast<int32_t>(units);
}

Result<> check_limits(const Content& content, const Sheet& before, const Sheet& after) {
  const Nesting earlier(content, before);
  const Nesting later(content, after);
  if (later.total_weight() > earlier.total_weight()) TROUPE_TRY(check_carrying(content, after));
  for (const Node& node : later.nodes()) {
    if (!node.is_container()) continue;
    const Node* was = earlier.find(node.item != nullptr ? node.item->id : ItemId{});
    // A container that has just arrived is no fuller than its last owner left it.
    if (was != nullptr) TROUPE_TRY(check_load(content, node, was->load));
    TROUPE_TRY(check_depth(content, node, was != nullptr ? was->depth : 0));
  }
  return {};
}

Result<> check_containers(const Content& content, const Sheet& sheet) {
  const Nesting nesting(content, sheet);
  for (const Node& node : nesting.nodes()) {
    TROUPE_TRY(check_load(content, node, {}));
    TROUPE_TRY(check_depth(content, node, 0));
  }
  return {};
}

Refused refuse_item_count(const Content& content, const Node& container, int64_t items) {
  return refuse(Error::container_full, "{} holds {} items; this would make {}.",
                container_name(content, container), container.limits.max_items, items);
}

}  // namespace troupe::sheet_detail
