#include "shared/sheet/inventory.h"

#include <algorithm>

#include "shared/sheet/items.h"
#include "shared/sheet/nesting.h"
#include "shared/sheet/standing.h"

namespace troupe {
namespace {

using namespace sheet_detail;

Item split_off(const Item& stack, int32_t count, IdCounter& ids) {
  Item part = stack;
  part.id = ids.take();
  part.count = count;
  part.location = {};
  part.split_from = stack.id;
  return part;
}

Result<Plan> plan_merge(const Content& content, const Sheet& sheet, const Item& from,
                        const Item& into, int32_t count) {
  const ItemDef* def = content.items.get(into.key);
  if (def == nullptr) {
    return refuse(Error::bad_request, "The content no longer defines {}, so nothing can go in.",
                  into.key);
  }
  if (stack_cap(*def) == 1) return refuse(Error::bad_request, "{} is no container.", def->name);
  if (!are_identical(from, into) || has_contents(sheet, from.id)) {
    return refuse(Error::bad_request, "{} is no container, and {} is not identical to it.",
                  def->name, item_name(content, from));
  }
  const int32_t moved = std::min(count, stack_cap(*def) - into.count);
  if (moved <= 0) {
    return refuse(Error::container_full, "A stack of {} holds {}; that one has {}.", def->name,
                  stack_cap(*def), into.count);
  }
  Plan plan{.sheet = sheet, .subject = into.id, .merges = {{from.id, into.id}}};
  edit_item(plan.sheet, into.id).count += moved;
  remove_units(plan.sheet, from.id, moved);
  TROUPE_TRY(check_limits(content, sheet, plan.sheet));
  return plan;
}

Result<Plan> plan_move(const Content& content, const Sheet& sheet, const Item& item,
                       ItemId container, int32_t count, IdCounter& ids) {
  Plan plan{.sheet = sheet, .subject = item.id};
  IdCounter trial = ids;
  if (count < item.count) {
    Item part = split_off(item, count, trial);
    plan.subject = part.id;
    remove_units(plan.sheet, item.id, count);
    add_item(plan.sheet, std::move(part));
  }
  edit_item(plan.sheet, plan.subject).location = {.container = container};
  TROUPE_TRY(check_limits(content, sheet, plan.sheet));
  ids = trial;
  return plan;
}

Result<> give_up(const Content& content, const Sheet& sheet, std::span<const ItemId> given,
                 Plan& plan) {
  std::vector<bool> gone(sheet.items.size());
  const auto index_of = [&](ItemId id) {
    return static_cast<size_t>(find_item(sheet, id) - sheet.items.data());
  };
  for (const ItemId id : given) {
    TROUPE_TRY(held_item(sheet, id));
    for (Item& item : bundle_of(sheet, id)) {
      if (gone[index_of(item.id)]) {
        return refuse(Error::bad_request, "{} is given twice, by itself or inside a container.",
                      item_name(content, item));
      }
      gone[index_of(item.id)] = true;
      plan.released.push_back(std::move(item));
    }
  }
  std::erase_if(plan.sheet.items, [&](const Item& item) { return gone[index_of(item.id)]; });
  return {};
}

Result<> take_in(const Content& content, std::span<const Bundle> received, Plan& plan) {
  if (received.empty()) return {};
  const ItemId backpack = backpack_of(content, plan.sheet);
  for (const Bundle& bundle : received) {
    if (bundle.empty()) return refuse(Error::bad_request, "There is no item to receive.");
    for (const Item& item : bundle) {
      if (find_item(plan.sheet, item.id) != nullptr) {
        return refuse(Error::bad_request, "You already have {}, item {}.", item_name(content, item),
                      item.id.value);
      }
      add_item(plan.sheet, item);
    }
    edit_item(plan.sheet, bundle.front().id).location = {.container = backpack};
  }
  plan.subject = received.front().front().id;
  return {};
}

}  // namespace

ItemId backpack_of(const Content& content, const Sheet& sheet) {
  std::optional<Standing> standing;
  for (const Item& item : sheet.items) {
    if (!item.location.worn()) continue;
    const ItemDef* def = content.items.get(item.key);
    if (def == nullptr || !def->container) continue;
    if (!standing) standing = evaluate(content, sheet);
    if (!standing->is_dormant(item.id)) return item.id;
  }
  return {};
}

Result<Plan> plan_put(const Content& content, const Sheet& sheet, ItemId item, ItemId target,
                      std::optional<int32_t> count, IdCounter& ids) {
  const Result<const Item*> held = held_item(sheet, item);
  TROUPE_TRY(held);
  const Item& moving = **held;
  const int32_t units = count.value_or(moving.count);
  TROUPE_TRY(check_count(content, moving, units));
  if (!target) return plan_move(content, sheet, moving, target, units, ids);

  const Result<const Item*> onto = held_item(sheet, target);
  TROUPE_TRY(onto);
  if (is_within(sheet, target, item)) {
    return refuse(Error::container_cycle, "{} cannot go inside itself or its own contents.",
                  item_name(content, moving));
  }
  const ItemDef* def = content.items.get((*onto)->key);
  if (def != nullptr && def->container)
    return plan_move(content, sheet, moving, target, units, ids);
  return plan_merge(content, sheet, moving, **onto, units);
}

Result<Plan> plan_release(const Content& content, const Sheet& sheet, ItemId item,
                          std::optional<int32_t> count, IdCounter& ids) {
  const Result<const Item*> held = held_item(sheet, item);
  TROUPE_TRY(held);
  const int32_t units = count.value_or((*held)->count);
  TROUPE_TRY(check_count(content, **held, units));
  Plan plan{.sheet = sheet};
  if (units == (*held)->count) {
    TROUPE_TRY(give_up(content, sheet, {&item, 1}, plan));
  } else {
    plan.released.push_back(split_off(**held, units, ids));
    remove_units(plan.sheet, item, units);
  }
  plan.subject = plan.released.front().id;
  return plan;
}

Result<Plan> plan_receive(const Content& content, const Sheet& sheet, const Bundle& bundle) {
  return plan_exchange(content, sheet, {}, {&bundle, 1});
}

Result<Plan> plan_exchange(const Content& content, const Sheet& sheet,
                           std::span<const ItemId> given, std::span<const Bundle> received) {
  Plan plan{.sheet = sheet};
  if (!given.empty()) TROUPE_TRY(give_up(content, sheet, given, plan));
  TROUPE_TRY(take_in(content, received, plan));
  TROUPE_TRY(check_limits(content, sheet, plan.sheet));
  return plan;
}

Load load_of(const Content& content, const Sheet& sheet, ItemId container) {
  const Nesting nesting(content, sheet);
  const Nesting::Node* node = nesting.find(container);
  return node != nullptr ? node->load : Load{};
}

}  // namespace troupe
