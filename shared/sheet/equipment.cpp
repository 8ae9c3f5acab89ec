#include "shared/sheet/equipment.h"

#include <algorithm>
#include <set>

#include "shared/core/utf8.h"
#include "shared/sheet/binding.h"
#include "shared/sheet/moves.h"
#include "shared/sheet/stats.h"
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

// Why a worn item gives nothing, if it does not.
std::optional<Refusal> dormancy_among(const Edit& edit, std::span<const ItemId> items) {
  for (const Dormancy& dormancy : evaluate(edit.content, *edit.bearer, edit.items).dormant) {
    if (std::find(items.begin(), items.end(), dormancy.item) != items.end()) return dormancy.why;
  }
  return std::nullopt;
}

// The backpack is chosen once they are off, so none of them can be it.
void stow(Edit& edit, std::span<const ItemId> items) {
  if (items.empty()) return;
  for (const ItemId id : items) edit.move(id, {});
  const ItemId backpack = backpack_of(edit);
  for (const ItemId id : items) edit.move(id, {.container = backpack});
}

using Moves = std::vector<std::pair<ItemId, Location>>;

// Moving an item ends every Worn that points at it, so all are chosen first and moved here.
Result<> change_outfit(Edit& edit, const Moves& moves, std::span<const ItemId> must_work,
                       std::span<const ItemId> leaving) {
  for (const auto& [id, location] : moves) {
    Item moved = *edit.items.find(id);
    if (location.worn() && !moved.location.worn()) bind_on_equip(edit.content, moved);
    moved.location = location;
    edit.put(std::move(moved));
  }
  stow(edit, leaving);
  if (const std::optional<Refusal> why = dormancy_among(edit, must_work)) return Refused(*why);
  return edit.check_limits();
}

// Whether an item that a swap pushes out of its slot can go to `place`, which the other has left.
bool can_take_place(const Edit& edit, const BodyDef& body, const Worn& displaced,
                    const Location& place, std::span<const Worn> outfit) {
  if (place.worn()) {
    const Worn moved{displaced.item, displaced.def, place.slot};
    return check_wearable(edit.content, body, moved, outfit).has_value();
  }
  if (!edit.check_accepted(place.container, *displaced.item)) return false;
  const std::vector<ItemId> around = edit.items.containers_around(place);
  return std::none_of(around.begin(), around.end(), [&](ItemId container) {
    return container == displaced.item->id || edit.limits_of(container).max_items == 0;
  });
}

// The listed items, with those that have the fewest slots to choose from first.
Result<std::vector<Worn>> listed_items(const Edit& edit, std::span<const OutfitEntry> outfit) {
  std::vector<Worn> listed;
  std::set<ItemId> seen;
  for (const OutfitEntry& entry : outfit) {
    const Result<const Item*> item = edit.held(entry.item);
    TROUPE_TRY(item);
    if (!seen.insert(entry.item).second)
      return refuse(Error::bad_request, "{} is listed twice.", item_name(edit.content, **item));
    listed.push_back({*item, edit.content.items.get((*item)->key), entry.slot});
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

Result<ItemId> worn_in(const Edit& edit, std::string_view slot, ItemId id) {
  if (id) {
    const Result<const Item*> item = edit.held(id);
    TROUPE_TRY(item);
    const Location& location = (*item)->location;
    if (location.worn() && (slot.empty() || location.slot == slot)) return id;
    return refuse(Error::not_found, "{} is not worn{}{}.", item_name(edit.content, **item),
                  slot.empty() ? "" : " in ", printable(slot));
  }
  const std::set<ItemId>& worn = edit.items.worn();
  const auto newest = std::find_if(worn.rbegin(), worn.rend(), [&](ItemId each) {
    return edit.items.find(each)->location.slot == slot;
  });
  if (newest != worn.rend()) return *newest;
  const BodyDef& body = body_of(edit.content, *edit.bearer);
  if (slot_capacity(edit.content, body, slot) == 0) {
    return refuse(Error::wrong_slot, "The {} body has no slot \"{}\".", body.key, printable(slot));
  }
  return refuse(Error::not_found, "Nothing is worn in {}.", slot);
}

}  // namespace

Result<ItemId> equip_item(Edit& edit, ItemId item, std::string_view slot) {
  const Content& content = edit.content;
  const Result<const Item*> held = edit.held(item);
  TROUPE_TRY(held);
  const BodyDef& body = body_of(content, *edit.bearer);
  std::vector<Worn> outfit = worn_items(content, edit.items);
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

  Moves moves = {{item, {.slot = std::string(chosen.slot)}}};
  const Location& vacated = (*held)->location;
  std::vector<ItemId> homeless;
  for (const Worn& old : displaced) {
    if (can_take_place(edit, body, old, vacated, outfit)) {
      moves.emplace_back(old.item->id, vacated);
      if (vacated.worn()) outfit.push_back({old.item, old.def, vacated.slot});
    } else {
      homeless.push_back(old.item->id);
    }
  }
  return change_outfit(edit, moves, {&item, 1}, homeless).map([&] { return item; });
}

Result<ItemId> unequip_item(Edit& edit, std::string_view slot, ItemId item) {
  Result<ItemId> worn = worn_in(edit, slot, item);
  TROUPE_TRY(worn);
  stow(edit, {&*worn, 1});
  const Result<> fits = edit.check_limits();
  if (fits) return worn;
  // Nobody chose to wear what new content forbids, so no limit keeps that on.
  edit.undo();
  const std::optional<Refusal> dormancy = dormancy_among(edit, {&*worn, 1});
  if (!dormancy || dormancy->code == Error::requirement_unmet) return Refused(fits.error());
  edit.move(*worn, {});
  return worn;
}

Result<> dress_in(Edit& edit, std::span<const OutfitEntry> outfit) {
  Result<std::vector<Worn>> listed = listed_items(edit, outfit);
  TROUPE_TRY(listed);
  std::vector<ItemId> ids;
  for (const Worn& worn : *listed) ids.push_back(worn.item->id);
  std::vector<Worn> containers;
  std::vector<ItemId> leaving;
  for (const Worn& worn : worn_items(edit.content, edit.items)) {
    const ItemId id = worn.item->id;
    if (std::find(ids.begin(), ids.end(), id) != ids.end()) continue;
    const bool has_sockets = worn.def != nullptr && worn.def->counts_as_worn;
    if (!has_sockets && (edit.limits_of(id).max_items > 0 || edit.items.load(id).items > 0)) {
      containers.push_back(worn);
    } else {
      leaving.push_back(id);
    }
  }
  const BodyDef& body = body_of(edit.content, *edit.bearer);
  TROUPE_TRY(assign_slots(edit.content, body, *listed, containers));
  TROUPE_TRY(make_way(edit.content, body, *listed, containers, leaving));

  Moves moves;
  for (const Worn& worn : *listed)
    moves.emplace_back(worn.item->id, Location{.slot = std::string(worn.slot)});
  return change_outfit(edit, moves, ids, leaving);
}

}  // namespace troupe
