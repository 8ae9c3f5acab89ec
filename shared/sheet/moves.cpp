#include "shared/sheet/moves.h"

#include <algorithm>
#include <set>
#include <utility>

#include "shared/sheet/binding.h"
#include "shared/sheet/properties.h"
#include "shared/sheet/stats.h"

namespace troupe {

Result<> sheet_detail::check_count(const Content& content, const Item& item, int32_t count) {
  if (count >= 1 && count <= item.count) return {};
  return refuse(Error::bad_request, "The count of {} must be from 1 to {}; {} was given.",
                item_name(content, item), item.count, count);
}

bool sheet_detail::are_identical(const Content& content, const Item& first, const Item& second) {
  const auto readable = [&](const Item& item) {
    return readable_properties(content, PropertyOwner::item, Audience::server, item.properties);
  };
  return first.key == second.key && first.dye == second.dye &&
         first.condition == second.condition && first.bound == second.bound &&
         first.durability == second.durability && first.looks_like == second.looks_like &&
         std::is_permutation(first.modifiers.begin(), first.modifiers.end(),
                             second.modifiers.begin(), second.modifiers.end()) &&
         (first.properties == second.properties || readable(first) == readable(second));
}

namespace {

using namespace sheet_detail;

// Takes the units off the stack, and gives them as a new item that is not yet anywhere.
Item split_off(Edit& edit, Item stack, int32_t count) {
  edit.add_units(stack.id, -count);
  stack.split_from = std::exchange(stack.id, edit.new_id());
  stack.count = count;
  stack.location = {};
  return stack;
}

Result<ItemId> merge(Edit& edit, const Item& from, const Item& into, int32_t count) {
  const ItemDef* def = edit.content.items.get(into.key);
  if (def == nullptr) {
    return refuse(Error::bad_request, "The content no longer defines {}, so nothing can go in.",
                  into.key);
  }
  if (stack_cap(*def) == 1) return refuse(Error::bad_request, "{} is no container.", def->name);
  if (!are_identical(edit.content, from, into) || edit.items.load(from.id).items > 0) {
    return refuse(Error::bad_request, "{} is no container, and {} is not identical to it.",
                  def->name, item_name(edit.content, from));
  }
  const int32_t moved = std::min(count, stack_cap(*def) - into.count);
  if (moved <= 0) {
    return refuse(Error::container_full, "A stack of {} holds {}; that one has {}.", def->name,
                  stack_cap(*def), into.count);
  }
  const ItemId source = from.id;
  const ItemId target = into.id;
  edit.add_units(target, moved);
  edit.add_units(source, -moved);
  edit.note_merge(source, target);
  return edit.check_limits().map([&] { return target; });
}

Result<ItemId> move_into(Edit& edit, const Item& item, ItemId container, int32_t count) {
  Item moved = count < item.count ? split_off(edit, item, count) : item;
  moved.location = {.container = container};
  edit.put(moved);
  return edit.check_limits().map([&] { return moved.id; });
}

Result<> give_up(Edit& edit, std::span<const ItemId> given) {
  std::set<ItemId> leaving;
  for (const ItemId outermost : given) {
    TROUPE_TRY(edit.held(outermost));
    for (const ItemId id : edit.items.with_contents(outermost)) {
      if (leaving.insert(id).second) continue;
      return refuse(Error::bad_request, "{} is given twice, by itself or inside a container.",
                    item_name(edit.content, *edit.items.find(id)));
    }
  }
  for (const ItemId id : leaving) edit.erase(id);
  return {};
}

Result<> take_in(Edit& edit, std::span<const Bundle> received) {
  if (received.empty()) return {};
  const ItemId backpack = backpack_of(edit);
  for (const Bundle& bundle : received) {
    if (bundle.empty()) return refuse(Error::bad_request, "There is no item to receive.");
    for (Item item : bundle) {
      if (edit.items.find(item.id) != nullptr) {
        return refuse(Error::bad_request, "You already have {}, item {}.",
                      item_name(edit.content, item), item.id.value);
      }
      if (item.id == bundle.front().id) item.location = {.container = backpack};
      if (edit.bearer != nullptr) bind_on_arrival(edit.content, item);
      edit.put(std::move(item));
    }
  }
  return {};
}

}  // namespace

ItemId backpack_of(const Edit& edit) {
  std::optional<Stats> stats;
  for (const ItemId id : edit.items.worn()) {
    const ItemDef* def = edit.def_of(id);
    if (def == nullptr || !def->container || !def->accepts.empty() || def->counts_as_worn) continue;
    if (!stats) stats = evaluate(edit.content, *edit.bearer, edit.items);
    if (!stats->is_dormant(id)) return id;
  }
  return {};
}

Result<ItemId> put_item(Edit& edit, ItemId item, ItemId target, std::optional<int32_t> count) {
  const Result<const Item*> held = edit.held(item);
  TROUPE_TRY(held);
  const Item& moving = **held;
  const int32_t units = count.value_or(moving.count);
  TROUPE_TRY(check_count(edit.content, moving, units));
  if (!target) return move_into(edit, moving, target, units);

  const Result<const Item*> onto = edit.held(target);
  TROUPE_TRY(onto);
  if (edit.items.is_within(target, item)) {
    return refuse(Error::container_cycle, "{} cannot go inside itself or its own contents.",
                  item_name(edit.content, moving));
  }
  if (edit.limits_of(target).max_items > 0) return move_into(edit, moving, target, units);
  return merge(edit, moving, **onto, units);
}

Result<Bundle> release_item(Edit& edit, ItemId item, std::optional<int32_t> count) {
  const Result<const Item*> held = edit.held(item);
  TROUPE_TRY(held);
  const int32_t units = count.value_or((*held)->count);
  TROUPE_TRY(check_count(edit.content, **held, units));
  if (units < (*held)->count) return Bundle{split_off(edit, **held, units)};
  Bundle bundle = edit.items.bundle(item);
  for (const Item& leaving : bundle) edit.erase(leaving.id);
  return bundle;
}

Result<ItemId> receive_item(Edit& edit, const Bundle& bundle) {
  return exchange_items(edit, {}, {&bundle, 1}).map([&] { return bundle.front().id; });
}

Result<> exchange_items(Edit& edit, std::span<const ItemId> given,
                        std::span<const Bundle> received) {
  TROUPE_TRY(give_up(edit, given));
  TROUPE_TRY(take_in(edit, received));
  return edit.check_limits();
}

}  // namespace troupe
