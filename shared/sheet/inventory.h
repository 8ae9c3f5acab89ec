#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "shared/sheet/plan.h"

namespace troupe {

// Where new and unequipped items go: the oldest worn container that is not dormant, else none for
// the root container.
ItemId backpack_of(const Content& content, const Sheet& sheet);

// `target` is a container, an identical stack to merge onto, or none for the root container.
// A count below the whole stack splits it.
Result<Plan> plan_put(const Content& content, const Sheet& sheet, ItemId item, ItemId target,
                      std::optional<int32_t> count, IdCounter& ids);

// Takes an item, or `count` units of it, out of the sheet and into Plan::released.
Result<Plan> plan_release(const Content& content, const Sheet& sheet, ItemId item,
                          std::optional<int32_t> count, IdCounter& ids);

// Takes in an existing item. It keeps its id, and merges with nothing.
Result<Plan> plan_receive(const Content& content, const Sheet& sheet, const Bundle& bundle);

// One side of a trade. Limits are checked on the result alone. Plan::released has the bundle of
// each given item, one after another.
Result<Plan> plan_exchange(const Content& content, const Sheet& sheet,
                           std::span<const ItemId> given, std::span<const Bundle> received);

// The most items that one grant makes, however large the content's containers are.
inline constexpr int32_t max_granted_items = 1000;

// Makes `like.count` new units with the key, modifiers, dye and condition of `like`. They top up
// identical stacks first. The subject is the first item that got any.
Result<Plan> plan_grant(const Content& content, const Sheet& sheet, const Item& like,
                        IdCounter& ids);

// Destroys units with this key: unworn ones first, and never a container that holds something.
Result<Plan> plan_consume(const Content& content, const Sheet& sheet, std::string_view key,
                          int32_t count);
// The same, from one item.
Result<Plan> plan_destroy(const Content& content, const Sheet& sheet, ItemId item, int32_t count);

// What is inside a container, or inside the root container for none, at every depth.
struct Load {
  int32_t items = 0;
  Milli weight = 0;

  bool operator==(const Load&) const = default;
};
Load load_of(const Content& content, const Sheet& sheet, ItemId container);

}  // namespace troupe
