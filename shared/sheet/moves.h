#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "shared/sheet/edit.h"

// The rules for moving, making and destroying items, for any holder. Those that give an id give
// that of the item which was moved, made or split off.
namespace troupe {

// Where new and unequipped items go: the oldest worn container that takes anything and is not
// dormant, else none for the root container.
ItemId backpack_of(const Edit& edit);

// `target` is a container, an identical stack to merge onto, or none for the root container.
// A count below the whole stack splits it.
Result<ItemId> put_item(Edit& edit, ItemId item, ItemId target, std::optional<int32_t> count);

// Takes an item, or `count` units of it, out of the inventory.
Result<Bundle> release_item(Edit& edit, ItemId item, std::optional<int32_t> count);

// Takes in an existing item. It keeps its id, and merges with nothing.
Result<ItemId> receive_item(Edit& edit, const Bundle& bundle);

// One side of a trade. Limits are checked on the result alone.
Result<> exchange_items(Edit& edit, std::span<const ItemId> given,
                        std::span<const Bundle> received);

// The most items that one grant makes, however large the content's containers are.
inline constexpr int32_t max_granted_items = 1000;

// Makes `like.count` new units with the key, modifiers, dye, condition and properties of `like`.
// They top up identical stacks first. Gives the first item that got any.
Result<ItemId> grant_units(Edit& edit, const Item& like);
// The same, in stacks of their own.
Result<ItemId> grant_apart(Edit& edit, const Item& like);

// Destroys units with this key: those in no slot or socket first, and never a container that holds
// something.
Result<> consume_units(Edit& edit, std::string_view key, int32_t count);
// The same, from one item.
Result<> destroy_units(Edit& edit, ItemId item, int32_t count);

// What is left out stays as it is.
struct ItemRevision {
  std::optional<std::vector<Modifier>> modifiers;
  std::optional<std::optional<Dye>> dye;  // the inner none takes it off
  std::optional<int32_t> durability;
  std::optional<bool> bound;
  std::optional<std::string> looks_like;  // empty, or its own key, for its own look
  Properties properties;                  // to set
};

// Changes an item, which keeps its id.
Result<> revise_item(Edit& edit, ItemId item, const ItemRevision& revision);

namespace sheet_detail {

// Refuses a count below 1 or above what the item has.
Result<> check_count(const Content& content, const Item& item, int32_t count);
Result<> check_modifiers(const Content& content, const std::vector<Modifier>& modifiers);
// After a refusal the item may be changed in part.
Result<> set_item_properties(const Content& content, const Properties& values, Item& item);
// Whether their units are interchangeable.
bool are_identical(const Content& content, const Item& first, const Item& second);

}  // namespace sheet_detail
}  // namespace troupe
