#include "shared/sheet/equipment.h"

#include <algorithm>

#include "shared/core/utf8.h"
#include "shared/sheet/inventory.h"
#include "shared/sheet/items.h"
#include "shared/sheet/nesting.h"
#include "shared/sheet/standing.h"
#include "shared/sheet/wearing.h"

namespace troupe {
namespace {

using namespace sheet_detail;

// Where the item is worn already, else the first of its slots that is free. Empty if none is.
std::string_view free_slot(const Content& content, const BodyDef& body, Worn candidate,
                           std::span<const Worn> others) {
  if (candidate.def == nullptr) return {};
  const auto fits = [&](std::string_view slot) {
    candidate.slot = slot;
    return check_wearable(content, body, candidate, others).has_value();
  };
  if (candidate.item->location.worn() && fits(candidate.item->location.slot)) return candidate.slot;
  for (const Ref<SlotDef> slot : candidate.def->slots) {
    if (fits(content.slots[slot].key)) return candidate.slot;
  }
  return {};
}

// A free slot, else the first that the body has, else one for the refusal to name.
std::string_view choose_slot(const Content& content, const BodyDef& body, const Worn& candidate,
                             std::span<const Worn> others) {
  if (candidate.def == nullptr || candidate.def->slots.empty()) return {};
  const std::string_view free = free_slot(content, body, candidate, others);
  if (!free.empty()) return free;
  for (const Ref<SlotDef> slot : candidate.def->slots) {
    if (body.find_slot(slot) != nullptr) return content.slots[slot].key;
  }
  return content.slots[candidate.def->slots.front()].key;
}

Result<> check_active(const Content& content, const Sheet& sheet, std::span<const Worn> items) {
  const Standing standing = evaluate(content, sheet);
  for (const Dormancy& dormancy : standing.dormant) {
    const auto is_it = [&](const Worn& worn) { return worn.item->id == dormancy.item; };
    if (std::any_of(items.begin(), items.end(), is_it)) return Refused(dormancy.why);
  }
  return {};
}

// The backpack is chosen once they are off, so none of them can be it.
void stow(const Content& content, Sheet& sheet, std::span<const ItemId> items) {
  if (items.empty()) return;
  for (const ItemId id : items) edit_item(sheet, id).location = {};
  const ItemId backpack = backpack_of(content, sheet);
  for (const ItemId id : items) edit_item(sheet, id).location.container = backpack;
}

// Whether an item that a swap pushes out of its slot can go to `place`, which the other has left.
bool can_take_place(const Content& content, const Sheet& sheet, const Worn& displaced,
                    const Location& place, std::span<const Worn> outfit) {
  if (place.worn()) {
    const Worn moved{displaced.item, displaced.def, place.slot};
    return check_wearable(content, body_of(content, sheet), moved, outfit).has_value();
  }
  if (is_within(sheet, place.container, displaced.item->id)) return false;
  return !is_sealed(content, sheet, place.container);
}

// The listed items, with those that have the fewest slots to choose from first.
Result<std::vector<Worn>> listed_items(const Content& content, const Sheet& sheet,
                                       std::span<const OutfitEntry> outfit) {
  std::vector<Worn> listed;
  std::vector<bool> seen(sheet.items.size());
  for (const OutfitEntry& entry : outfit) {
    const Result<const Item*> item = held_item(sheet, entry.item);
    TROUPE_TRY(item);
    const auto index = static_cast<size_t>(*item - sheet.items.data());
    if (seen[index]) {
      return refuse(Error::bad_request, "{} is listed twice.", item_name(content, **item));
    }
    seen[index] = true;
    listed.push_back({*item, content.items.get((*item)->key), entry.slot});
  }
  const auto freedom = [](const Worn& worn) {
    const size_t slots = worn.slot.empty() && worn.def != nullptr ? worn.def->slots.size() : 0;
    return std::pair(slots, !worn.item->location.worn());
  };
  std::stable_sort(listed.begin(), listed.end(), [&](const Worn& first, const Worn& second) {
    return freedom(first) < freedom(second);
  });
  return listed;
}

// Gives each listed item its slot, away from the worn containers where it has a choice.
Result<> assign_slots(const Content& content, const BodyDef& body, std::vector<Worn>& listed,
                      std::vector<Worn> containers) {
  std::vector<Worn> crowded = std::move(containers);
  for (size_t done = 0; done < listed.size(); ++done) {
    Worn& next = listed[done];
    const std::span<const Worn> earlier(listed.data(), done);
    if (next.slot.empty()) next.slot = free_slot(content, body, next, crowded);
    if (next.slot.empty()) next.slot = choose_slot(content, body, next, earlier);
    TROUPE_TRY(check_wearable(content, body, next, earlier));
    crowded.push_back(next);
  }
  return {};
}

// Adds to `leaving` each worn container whose slot the listed items take.
Result<> make_way(const Content& content, const BodyDef& body, std::span<const Worn> listed,
                  std::span<const Worn> containers, std::vector<ItemId>& leaving) {
  std::vector<Worn> kept;
  for (const Worn& container : containers) {
    const int arrivals = count_in_slot(listed, container.slot);
    if (arrivals > 0 && arrivals + count_in_slot(kept, container.slot) >=
                            slot_capacity(content, body, container.slot)) {
      leaving.push_back(container.item->id);
      continue;
    }
    // Any other fault is not this outfit's doing, and leaves the container dormant as it was.
    Result<> wearable = check_wearable(content, body, container, listed);
    if (!wearable && wearable.error().code == Error::slot_blocked) return wearable;
    kept.push_back(container);
  }
  return {};
}

Result<const Item*> worn_in(const Content& content, const Sheet& sheet, std::string_view slot,
                            ItemId id) {
  if (id) {
    Result<const Item*> item = held_item(sheet, id);
    TROUPE_TRY(item);
    const Location& location = (*item)->location;
    if (location.worn() && (slot.empty() || location.slot == slot)) return item;
    return refuse(Error::not_found, "{} is not worn{}{}.", item_name(content, **item),
                  slot.empty() ? "" : " in ", printable(slot));
  }
  const auto newest = std::find_if(sheet.items.rbegin(), sheet.items.rend(), [&](const Item& item) {
    return item.location.worn() && item.location.slot == slot;
  });
  if (newest != sheet.items.rend()) return &*newest;
  const BodyDef& body = body_of(content, sheet);
  if (slot_capacity(content, body, slot) == 0) {
    return refuse(Error::wrong_slot, "The {} body has no slot \"{}\".", body.key, printable(slot));
  }
  return refuse(Error::not_found, "Nothing is worn in {}.", slot);
}

bool is_outlawed(const Content& content, const Sheet& sheet, ItemId item) {
  const Standing standing = evaluate(content, sheet);
  return std::any_of(standing.dormant.begin(), standing.dormant.end(), [&](const Dormancy& entry) {
    return entry.item == item && entry.why.code != Error::requirement_unmet;
  });
}

}  // namespace

Result<Plan> plan_equip(const Content& content, const Sheet& sheet, ItemId item,
                        std::string_view slot) {
  const Result<const Item*> held = held_item(sheet, item);
  TROUPE_TRY(held);
  const BodyDef& body = body_of(content, sheet);
  std::vector<Worn> outfit = worn_items(content, sheet);
  std::erase_if(outfit, [&](const Worn& worn) { return worn.item->id == item; });

  Worn chosen{*held, content.items.get((*held)->key), slot};
  if (slot.empty()) chosen.slot = choose_slot(content, body, chosen, outfit);
  std::vector<Worn> displaced;
  if (slot_capacity(content, body, chosen.slot) == 1) {
    const auto in_the_way = [&](const Worn& worn) { return worn.slot == chosen.slot; };
    std::copy_if(outfit.begin(), outfit.end(), std::back_inserter(displaced), in_the_way);
    std::erase_if(outfit, in_the_way);
  }
  TROUPE_TRY(check_wearable(content, body, chosen, outfit));
  outfit.push_back(chosen);

  Plan plan{.sheet = sheet, .subject = item};
  edit_item(plan.sheet, item).location = {.slot = std::string(chosen.slot)};
  const Location& vacated = (*held)->location;
  std::vector<ItemId> homeless;
  for (const Worn& old : displaced) {
    if (can_take_place(content, sheet, old, vacated, outfit)) {
      edit_item(plan.sheet, old.item->id).location = vacated;
      if (vacated.worn()) outfit.push_back({old.item, old.def, vacated.slot});
    } else {
      homeless.push_back(old.item->id);
    }
  }
  stow(content, plan.sheet, homeless);
  TROUPE_TRY(check_active(content, plan.sheet, {&chosen, 1}));
  TROUPE_TRY(check_limits(content, sheet, plan.sheet));
  return plan;
}

Result<Plan> plan_unequip(const Content& content, const Sheet& sheet, std::string_view slot,
                          ItemId item) {
  const Result<const Item*> worn = worn_in(content, sheet, slot, item);
  TROUPE_TRY(worn);
  Plan plan{.sheet = sheet, .subject = (*worn)->id};
  stow(content, plan.sheet, {&plan.subject, 1});
  const Result<> fits = check_limits(content, sheet, plan.sheet);
  if (fits) return plan;
  if (!is_outlawed(content, sheet, plan.subject)) return Refused(fits.error());
  // Nobody chose to wear what new content forbids, so no limit keeps it on.
  edit_item(plan.sheet, plan.subject).location = {};
  return plan;
}

Result<Plan> plan_dress(const Content& content, const Sheet& sheet,
                        std::span<const OutfitEntry> outfit) {
  Result<std::vector<Worn>> listed = listed_items(content, sheet, outfit);
  TROUPE_TRY(listed);
  std::vector<Worn> containers;
  std::vector<ItemId> leaving;
  for (const Worn& worn : worn_items(content, sheet)) {
    const ItemId id = worn.item->id;
    const auto is_it = [&](const OutfitEntry& entry) { return entry.item == id; };
    if (std::any_of(outfit.begin(), outfit.end(), is_it)) continue;
    if ((worn.def != nullptr && worn.def->container) || has_contents(sheet, id)) {
      containers.push_back(worn);
    } else {
      leaving.push_back(id);
    }
  }
  const BodyDef& body = body_of(content, sheet);
  TROUPE_TRY(assign_slots(content, body, *listed, containers));
  TROUPE_TRY(make_way(content, body, *listed, containers, leaving));

  Plan plan{.sheet = sheet};
  for (const Worn& worn : *listed) {
    edit_item(plan.sheet, worn.item->id).location = {.slot = std::string(worn.slot)};
  }
  stow(content, plan.sheet, leaving);
  TROUPE_TRY(check_active(content, plan.sheet, *listed));
  TROUPE_TRY(check_limits(content, sheet, plan.sheet));
  return plan;
}

}  // namespace troupe
