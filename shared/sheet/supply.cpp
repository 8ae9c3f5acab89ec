// The rules of moves.h that make and destroy units.

#include <algorithm>

#include "shared/core/utf8.h"
#include "shared/sheet/binding.h"
#include "shared/sheet/durability.h"
#include "shared/sheet/moves.h"

namespace troupe {
namespace {

using namespace sheet_detail;

Result<> check_positive(int32_t count) {
  if (count >= 1) return {};
  return refuse(Error::bad_request, "The count must be 1 or more; {} was given.", count);
}

// What every new item of a grant is a copy of.
Result<Item> pattern_of(const Edit& edit, const ItemDef& def, const Item& like) {
  const Content& content = edit.content;
  TROUPE_TRY(check_positive(like.count));
  TROUPE_TRY(check_modifiers(content, like.modifiers));
  Item pattern{.key = like.key, .modifiers = like.modifiers, .dye = like.dye};
  TROUPE_TRY(set_item_properties(content, like.properties, pattern));
  if (edit.bearer != nullptr) bind_on_arrival(content, pattern);
  const std::vector<std::string>& conditions = content.rules.conditions;
  // The default has one spelling, or stacks that are alike would not be identical.
  if (like.condition.empty() || like.condition == conditions.front()) return pattern;
  if (std::find(conditions.begin(), conditions.end(), like.condition) == conditions.end()) {
    return refuse(Error::bad_request, "There is no condition \"{}\".", printable(like.condition));
  }
  pattern.condition = like.condition;
  match_durability_to_condition(content.rules, def, pattern);
  return pattern;
}

bool is_socketed(const Edit& edit, const Item& item) {
  const ItemDef* container = edit.def_of(item.location.container);
  return container != nullptr && container->counts_as_worn;
}

// As many of `units` as the stack, and every container around it, has room for.
int32_t room_in(const Edit& edit, const ItemDef& def, const Item& stack, int32_t units) {
  int64_t room = std::min(units, stack_cap(def) - stack.count);
  for (const ItemId container : edit.items.containers_around(stack.location)) {
    const ContainerLimits limits = edit.limits_of(container);
    if (limits.max_items == 0) return 0;
    const Milli spare = limits.max_weight - edit.items.load(container).weight;
    if (def.weight > 0) room = std::clamp<int64_t>(spare / def.weight, 0, room);
  }
  return static_cast<int32_t>(room);
}

// Stops a huge count before any item is made. Smaller ones meet check_limits() afterwards.
Result<> check_new_items(const Edit& edit, ItemId container, int32_t items) {
  if (items <= max_granted_items) return {};
  const int64_t total = int64_t{edit.items.load(container).items} + items;
  if (total > edit.limits_of(container).max_items) return edit.refuse_item_count(container, total);
  return refuse(Error::bad_request, "One grant makes at most {} items; this would make {}.",
                max_granted_items, items);
}

Result<ItemId> make_units(Edit& edit, const Item& like, bool tops_up) {
  const ItemDef* def = edit.content.items.get(like.key);
  if (def == nullptr) {
    return refuse(Error::not_found, "There is no item \"{}\".", printable(like.key));
  }
  Result<Item> pattern = pattern_of(edit, *def, like);
  TROUPE_TRY(pattern);

  ItemId first;
  int32_t units = like.count;
  for (ItemId last;
       const Item* stack = tops_up ? edit.items.next_open_stack(like.key, last) : nullptr;) {
    last = stack->id;
    if (!are_identical(edit.content, *stack, *pattern) || is_socketed(edit, *stack)) continue;
    const int32_t added = room_in(edit, *def, *stack, units);
    if (added == 0) continue;
    edit.add_units(last, added);
    if (!first) first = last;
    units -= added;
    if (units == 0) break;
  }
  if (units > 0) {
    pattern->location.container = backpack_of(edit);
    TROUPE_TRY(
        check_new_items(edit, pattern->location.container, (units - 1) / stack_cap(*def) + 1));
  }
  for (; units > 0; units -= pattern->count) {
    pattern->id = edit.new_id();
    pattern->count = std::min(units, stack_cap(*def));
    edit.put(*pattern);
    if (!first) first = pattern->id;
  }
  return edit.check_limits().map([&] { return first; });
}

}  // namespace

Result<ItemId> grant_units(Edit& edit, const Item& like) {
  return make_units(edit, like, true);
}

Result<ItemId> grant_apart(Edit& edit, const Item& like) {
  return make_units(edit, like, false);
}

Result<> consume_units(Edit& edit, std::string_view key, int32_t count) {
  TROUPE_TRY(check_positive(count));
  // Chosen before any is taken, so that emptying a container does not put it at risk.
  std::vector<std::pair<ItemId, int32_t>> chosen;
  int32_t owed = count;
  bool spared = false;
  std::vector<const Item*> socketed;
  const auto choose = [&](const Item& item) {
    if (owed > 0) owed -= chosen.emplace_back(item.id, std::min(owed, item.count)).second;
  };
  for (const Item* item = edit.items.next_cheapest(key, nullptr); item != nullptr && owed > 0;
       item = edit.items.next_cheapest(key, item)) {
    if (edit.items.load(item->id).items > 0) {
      spared = true;
    } else {
      is_socketed(edit, *item) ? socketed.push_back(item) : choose(*item);
    }
  }
  for (const Item* item : socketed) choose(*item);
  if (owed > 0) {
    const ItemDef* def = edit.content.items.get(key);
    return refuse(Error::not_found, "That takes {} {}; you have {}{}.", count,
                  def != nullptr ? def->name : printable(key), count - owed,
                  spared ? " with nothing inside" : "");
  }
  for (const auto& [id, units] : chosen) edit.add_units(id, -units);
  return {};
}

Result<> destroy_units(Edit& edit, ItemId item, int32_t count) {
  const Result<const Item*> held = edit.held(item);
  TROUPE_TRY(held);
  TROUPE_TRY(check_count(edit.content, **held, count));
  if (const int32_t inside = edit.items.load(item).items; inside > 0) {
    return refuse(Error::bad_request, "{} must be emptied first; it holds {} items.",
                  item_name(edit.content, **held), inside);
  }
  edit.add_units(item, -count);
  return {};
}

}  // namespace troupe
