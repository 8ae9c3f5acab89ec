// The plans of inventory.h that make and destroy units.

#include <algorithm>

#include "shared/core/utf8.h"
#include "shared/sheet/inventory.h"
#include "shared/sheet/items.h"
#include "shared/sheet/nesting.h"

namespace troupe {
namespace {

using namespace sheet_detail;

Result<> check_positive(int32_t count) {
  if (count >= 1) return {};
  return refuse(Error::bad_request, "The count must be 1 or more; {} was given.", count);
}

Result<> check_modifiers(const Content& content, const std::vector<Modifier>& modifiers) {
  if (modifiers.size() > max_instance_modifiers) {
    return refuse(Error::bad_request, "An item has at most {} modifiers; {} were given.",
                  max_instance_modifiers, modifiers.size());
  }
  for (const Modifier& modifier : modifiers) {
    if (!content.attributes.find(modifier.attribute)) {
      return refuse(Error::bad_request, "There is no attribute \"{}\" to modify.",
                    printable(modifier.attribute));
    }
    if (modifier.flat < -max_amount || modifier.flat > max_amount) {
      return refuse(Error::bad_request, "A flat modifier is from -{0} to {0}; {1} was given.",
                    format_milli(max_amount), format_milli(modifier.flat));
    }
    if (modifier.percent < -max_percent || modifier.percent > max_percent) {
      return refuse(Error::bad_request, "A percent modifier is from -{0} to {0}; {1} was given.",
                    max_percent, modifier.percent);
    }
  }
  return {};
}

// What every new item of a grant is a copy of.
Result<Item> pattern_of(const Content& content, const Item& like) {
  TROUPE_TRY(check_positive(like.count));
  TROUPE_TRY(check_modifiers(content, like.modifiers));
  Item pattern{.key = like.key, .modifiers = like.modifiers, .dye = like.dye};
  const std::vector<std::string>& conditions = content.rules.conditions;
  // The default has one spelling, or stacks that are alike would not be identical.
  if (like.condition.empty() || like.condition == conditions.front()) return pattern;
  if (std::find(conditions.begin(), conditions.end(), like.condition) == conditions.end()) {
    return refuse(Error::bad_request, "There is no condition \"{}\".", printable(like.condition));
  }
  pattern.condition = like.condition;
  return pattern;
}

// Gives the units that found no room.
int32_t top_up(const ItemDef& def, const Item& pattern, int32_t units, Nesting& nesting,
               Plan& plan) {
  for (Item& stack : plan.sheet.items) {
    if (units == 0) break;
    if (stack.location.worn() || stack.count >= stack_cap(def) || !are_identical(stack, pattern)) {
      continue;
    }
    const int32_t added =
        nesting.reserve_units(stack.id, std::min(units, stack_cap(def) - stack.count));
    stack.count += added;
    units -= added;
    if (added > 0 && !plan.subject) plan.subject = stack.id;
  }
  return units;
}

// Stops a huge count before any item is made. Smaller ones meet check_limits() afterwards.
Result<> check_new_items(const Content& content, const Nesting::Node& container, int32_t items) {
  if (items <= max_granted_items) return {};
  const int64_t total = int64_t{container.load.items} + items;
  if (total > container.limits.max_items) return refuse_item_count(content, container, total);
  return refuse(Error::bad_request, "One grant makes at most {} items; this would make {}.",
                max_granted_items, items);
}

}  // namespace

Result<Plan> plan_grant(const Content& content, const Sheet& sheet, const Item& like,
                        IdCounter& ids) {
  const ItemDef* def = content.items.get(like.key);
  if (def == nullptr) {
    return refuse(Error::not_found, "There is no item \"{}\".", printable(like.key));
  }
  Result<Item> pattern = pattern_of(content, like);
  TROUPE_TRY(pattern);

  Plan plan{.sheet = sheet};
  Nesting nesting(content, sheet);
  int32_t units = top_up(*def, *pattern, like.count, nesting, plan);
  if (units > 0) {
    pattern->location.container = backpack_of(content, sheet);
    TROUPE_TRY(check_new_items(content, *nesting.find(pattern->location.container),
                               (units - 1) / stack_cap(*def) + 1));
  }
  IdCounter trial = ids;
  for (; units > 0; units -= pattern->count) {
    pattern->id = trial.take();
    pattern->count = std::min(units, stack_cap(*def));
    add_item(plan.sheet, *pattern);
    if (!plan.subject) plan.subject = pattern->id;
  }
  TROUPE_TRY(check_limits(content, sheet, plan.sheet));
  ids = trial;
  return plan;
}

Result<Plan> plan_consume(const Content& content, const Sheet& sheet, std::string_view key,
                          int32_t count) {
  TROUPE_TRY(check_positive(count));
  const Nesting nesting(content, sheet);
  Plan plan{.sheet = sheet};
  int32_t owed = count;
  bool spared = false;
  // What the owner would miss least goes first.
  const auto dearness = [](const Item& item) {
    return (item.location.worn() ? 2 : 0) + (item.modifiers.empty() ? 0 : 1);
  };
  for (const int turn : {0, 1, 2, 3}) {
    for (Item& item : plan.sheet.items) {
      if (owed == 0 || item.key != key || dearness(item) != turn) continue;
      if (nesting.find(item.id)->load.items > 0) {
        spared = true;
        continue;
      }
      const int32_t taken = std::min(owed, item.count);
      item.count -= taken;
      owed -= taken;
      if (!plan.subject) plan.subject = item.id;
    }
  }
  if (owed > 0) {
    const ItemDef* def = content.items.get(key);
    return refuse(Error::not_found, "That takes {} {}; you have {}{}.", count,
                  def != nullptr ? def->name : printable(key), count - owed,
                  spared ? " with nothing inside" : "");
  }
  std::erase_if(plan.sheet.items, [](const Item& item) { return item.count == 0; });
  return plan;
}

Result<Plan> plan_destroy(const Content& content, const Sheet& sheet, ItemId item, int32_t count) {
  const Result<const Item*> held = held_item(sheet, item);
  TROUPE_TRY(held);
  TROUPE_TRY(check_count(content, **held, count));
  if (has_contents(sheet, item)) {
    return refuse(Error::bad_request, "{} must be emptied first; it holds {} items.",
                  item_name(content, **held), load_of(content, sheet, item).items);
  }
  Plan plan{.sheet = sheet, .subject = item};
  remove_units(plan.sheet, item, count);
  return plan;
}

}  // namespace troupe
