#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "shared/sheet/inventory.h"
#include "shared/sheet/sheet.h"

namespace troupe {

// The net change of one item.
struct ItemEdit {
  ItemId id;
  SharedItem before;   // null if it has arrived
  SharedItem after;    // null if it has left
  ItemId merged_into;  // the stack that took its units, which a comparison could not tell
};

// One rule's changes to one inventory. They are made in place, so that they cost only what they
// touch, and they are undone when the Edit ends, unless it was kept. So a rule may refuse at any
// point and leave no trace.
class Edit {
 public:
  // `bearer` is who carries the items, and its own `items` are not read. It is null for a holder
  // that wears nothing and bears any weight, such as a `chest`.
  Edit(const Content& definitions, Inventory& inventory, IdCounter& ids, ContainerLimits root,
       const Sheet* owner, const FixtureDef* chest = nullptr);
  ~Edit() { undo(); }
  Edit(const Edit&) = delete;
  Edit& operator=(const Edit&) = delete;

  const Content& content;
  const Inventory& items;
  const Sheet* const bearer;

  // Gives `not_found` for an id that is not held. The pointer lasts until that item changes.
  Result<const Item*> held(ItemId id) const;
  // All zero for what is no container, so that contents which it has kept can only leave.
  ContainerLimits limits_of(ItemId container) const;
  // Null for the root container, and for an inert item.
  const ItemDef* def_of(ItemId item) const;
  // Gives `wrong_slot` for a container that takes only items of other tags.
  Result<> check_accepted(ItemId container, const Item& item) const;

  ItemId new_id() { return ids_.take(); }
  void put(Item item);
  void erase(ItemId id);
  void move(ItemId id, Location location);
  // An item that is left with no units is gone.
  void add_units(ItemId id, int32_t count);
  void note_merge(ItemId from, ItemId into) { touched_.at(from).merged_into = into; }

  // Refuses an edit that has gone past a limit, or further past it: the weight carried, or the
  // count, weight or depth of a container. Also one that puts an item where it is not accepted.
  Result<> check_limits() const;
  // The limits of containers alone, and also of those that have just arrived.
  Result<> check_every_container() const;
  Refused refuse_item_count(ItemId container, int64_t count) const;

  void undo();
  // Gives what has changed: the items that were held, by id, and then the new ones. Limits are
  // judged from here on.
  std::vector<ItemEdit> keep();

 private:
  void remember(ItemId id, const SharedItem& was, SharedItem now);
  const Item* find_before(ItemId id) const;
  int32_t depth_of(ItemId id, bool before) const;
  std::string_view name_of(ItemId container) const;
  Result<> check_load(ItemId container, const Load& before) const;
  Result<> check_depth(ItemId id) const;
  Result<> check_arrivals() const;

  Inventory& inventory_;
  IdCounter& ids_;
  IdCounter ids_before_;
  ContainerLimits root_;
  const FixtureDef* chest_;
  Milli weight_before_;
  std::map<ItemId, ItemEdit> touched_;
  std::map<ItemId, Load> loads_before_;  // of every container whose load may have changed
};

// Takes back edits that were kept, the latest first.
void revert(const Content& content, const std::vector<ItemEdit>& edits, Inventory& inventory);

}  // namespace troupe
