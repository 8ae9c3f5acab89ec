#pragma once

#include <cstdint>
#include <vector>

#include "shared/sheet/inventory.h"

namespace troupe::sheet_detail {

// A sheet's items as a tree, with the load on each. The sheet must outlive it, and keep its ids.
class Nesting {
 public:
  struct Node {
    const Item* item = nullptr;    // null for the root container
    const ItemDef* def = nullptr;  // null also for an inert item
    Node* parent = nullptr;        // null for the root container and for what is worn
    // All zero for what is no container, so that contents it has kept can only leave.
    ContainerLimits limits;
    Load load;
    int32_t depth = 0;  // 1 for what is worn or in the root container

    bool is_container() const { return load.items > 0 || (def != nullptr && def->container); }
  };

  Nesting(const Content& content, const Sheet& sheet);
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;

  // The root container for none. Null if the sheet does not hold the id.
  const Node* find(ItemId id) const;
  // The items in the sheet's order, then the root container.
  const std::vector<Node>& nodes() const { return nodes_; }
  Milli total_weight() const { return total_weight_; }

  // Adds as many of `count` units to a stack's load as the containers around it can bear.
  int32_t reserve_units(ItemId stack, int32_t count);

 private:
  size_t index_of(ItemId id) const;
  void add_up();

  const Sheet& sheet_;
  std::vector<Node> nodes_;
  Milli total_weight_ = 0;
};

// Refuses a change that goes past a limit, or further past it: the weight carried, or the count,
// weight or depth of a container.
Result<> check_limits(const Content& content, const Sheet& before, const Sheet& after);

// The limits of containers alone, for a sheet that has no past.
Result<> check_containers(const Content& content, const Sheet& sheet);

Refused refuse_item_count(const Content& content, const Nesting::Node& container, int64_t items);

}  // namespace troupe::sheet_detail
