#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "shared/sheet/item.h"

namespace troupe {

// What is inside a container, at every depth.
struct Load {
  int32_t items = 0;
  Milli weight = 0;

  bool operator==(const Load&) const = default;
};

// An item never changes in place, so whoever must remember how it was can share it.
using SharedItem = std::shared_ptr<const Item>;
inline SharedItem share(Item item) {
  return std::make_shared<const Item>(std::move(item));
}

// One holder's items, as a tree of containers. The id "none" stands for the root container.
//
// Loads and indexes are kept up to date as items come and go, so that no question and no change
// costs more for the items that it does not concern. They depend on the content's weights and stack
// sizes, so new content needs a `refit`. It checks no rule: see Edit.
class Inventory {
 public:
  Inventory() = default;
  Inventory(const Content& content, std::span<const Item> items);
  // The indexes point into the items, so a copy would point into its original.
  Inventory(Inventory&&) = default;
  Inventory& operator=(Inventory&&) = default;

  // Null if it is not held.
  const Item* find(ItemId id) const;
  SharedItem share(ItemId id) const;
  size_t size() const { return entries_.size(); }
  // A copy of them all, by id.
  std::vector<Item> items() const;
  std::vector<SharedItem> shared_items() const;
  template <class Visit>
  void each_item(const Visit& visit) const {
    for (const auto& [id, entry] : entries_) visit(*entry.item);
  }
  const std::set<ItemId>& worn() const { return worn_; }

  Load load(ItemId container) const;
  Milli weight() const { return weight_.total(); }
  // The containers that bear an item's weight, innermost first. The root bears nothing worn.
  std::vector<ItemId> containers_around(const Location& location) const;
  // Whether `id` is `outer` itself, or inside it at any depth.
  bool is_within(ItemId id, ItemId outer) const;
  // What is directly inside a container, by id.
  std::vector<ItemId> contents(ItemId container) const;
  // The item, and then all that is inside it, by id.
  std::vector<ItemId> with_contents(ItemId id) const;
  Bundle bundle(ItemId id) const;

  // The oldest unworn stack with this key that has room and is newer than `after`, or null.
  const Item* next_open_stack(std::string_view key, ItemId after) const;
  // Walks the items with this key, from the one that its owner would miss least. Start with null.
  const Item* next_cheapest(std::string_view key, const Item* after) const;

  // Adds the item, or replaces the one with its id. Contents may come before their container.
  void put(const Content& content, SharedItem item);
  SharedItem erase(ItemId id);
  // Costs a look at each key that is held, and the items whose weight or stack size has changed.
  void refit(const Content& old, const Content& content);

 private:
  // Weights may add up to more than 64 bits, and a sum that saturated could not be taken back.
  struct WeightSum {
    int64_t high = 0;
    int64_t low = 0;

    void add(const WeightSum& other, int sign);
    Milli total() const;
  };
  using Index = std::set<std::tuple<std::string_view, int, ItemId>>;  // key, rank and id
  using Contents = std::set<std::pair<ItemId, ItemId>>;  // a container, and an item directly in it
  struct Entry {
    SharedItem item;
    WeightSum weight;  // without its contents
    // Its places in the indexes, so that it leaves them without a search.
    Index::iterator by_dearness;
    Contents::iterator in_container;  // unless it is worn
  };
  struct Burden {
    int64_t items = 0;
    WeightSum weight;
  };

  template <class Visit>
  void each_container_around(const Location& location, const Visit& visit) const;
  void weigh(const Entry& entry, int sign);
  const Item* next_in(const Index& index, const Index::value_type& after) const;

  std::map<ItemId, Entry> entries_;
  std::set<ItemId> worn_;
  Contents contents_;
  std::map<ItemId, Burden> burdens_;  // of the containers that hold something
  Index by_dearness_;
  Index open_stacks_;
  WeightSum weight_;
};

// The most units in one item of this kind.
int32_t stack_cap(const ItemDef& def);
// Of all its units, without its contents. An inert item, with no definition, weighs nothing.
Milli own_weight(const ItemDef* def, const Item& item);

}  // namespace troupe
