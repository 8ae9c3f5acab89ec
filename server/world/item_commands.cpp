#include <utility>

#include "server/world/actions.h"
#include "server/world/chests.h"
#include "server/world/ground.h"
#include "server/world/handlers.h"
#include "server/world/reach.h"
#include "shared/sheet/binding.h"
#include "shared/sheet/moves.h"

namespace troupe {

Result<> check_owned(const DurableOrder& order, ItemId item) {
  if (order.character.inventory.find(item) != nullptr) return {};
  if (!item || item.value >= order.world.ids.next)
    return refuse(Error::not_found, "There is no item {}.", item.value);
  return refuse(Error::not_yours, "You do not have item {}.", item.value);
}

Result<> check_can_exchange(const Character& character) {
  if (!character.resident) return {};
  return refuse(Error::not_yours, "{} {}, and neither gives nor takes items.", character.name(),
                character.creature ? "is a creature" : "lives here");
}

Done run(const DurableOrder& order, const cmd::Equip& equip) {
  TROUPE_TRY(check_owned(order, equip.item));
  return order.transaction.edit_items(order.character, equip_item, equip.item, equip.slot);
}

Done run(const DurableOrder& order, const cmd::Unequip& unequip) {
  if (unequip.item) TROUPE_TRY(check_owned(order, unequip.item));
  return order.transaction.edit_items(order.character, unequip_item, unequip.slot, unequip.item);
}

Done run(const DurableOrder& order, const cmd::Dress& dress) {
  for (const OutfitEntry& entry : dress.outfit) TROUPE_TRY(check_owned(order, entry.item));
  TROUPE_TRY(order.transaction.edit_items(order.character, dress_in, dress.outfit));
  return {};
}

Done run(const DurableOrder& order, const cmd::Put& put) {
  TROUPE_TRY(check_owned(order, put.item));
  if (!put.chest.empty()) return put_in_chest(order, put);
  if (put.target) TROUPE_TRY(check_owned(order, put.target));
  return order.transaction.edit_items(order.character, put_item, put.item, put.target, put.count);
}

Done run(const DurableOrder& order, const cmd::Drop& drop) {
  TROUPE_TRY(check_can_exchange(order.character));
  TROUPE_TRY(check_owned(order, drop.item));
  Result<Bundle> released =
      order.transaction.edit_items(order.character, release_item, drop.item, drop.count);
  TROUPE_TRY(released);
  TROUPE_TRY(check_unbound(order.content(), *released, "dropped"));
  const ZoneDef& zone = order.world.zone_def(order.character);
  Piles& ground = order.zone().ground;
  if (std::cmp_greater_equal(ground.size() - ground.doomed().size(), zone.max_ground_items)) {
    const ItemId litter =
        zone.max_ground_items > 0 ? pile_to_give_way(order.zone(), order.character) : ItemId{};
    if (!litter) {
      return refuse(Error::container_full, "The ground of {} holds its limit of {} items.",
                    zone.key, zone.max_ground_items);
    }
    order.transaction.on_commit([&ground, litter] { ground.doom(litter); });
  }
  const ItemId dropped = released->front().id;
  order.transaction.raise(Happening::drop, order.character, *released);
  order.transaction.drop(order.zone(), std::move(*released), footing_of(order.character),
                         order.world.now.wall_ms);
  return dropped;
}

Done run(const DurableOrder& order, const cmd::Take& take) {
  TROUPE_TRY(check_can_exchange(order.character));
  if (std::optional<Done> taken = take_from_chest(order, take)) return std::move(*taken);
  const auto found = order.zone().ground.find(take.item);
  if (found == order.zone().ground.end() ||
      !is_in_view(order.world, order.character, found->second.thing.position)) {
    return refuse(Error::not_found, "Item {} is not on the ground here.", take.item.value);
  }
  if (take.count && *take.count != found->second.thing.count)
    return refuse(Error::bad_request, "A pile on the ground is taken whole.");
  const Rules& rules = order.world.rules();
  TROUPE_TRY(check_reach(order.world, order.character, found->second.thing.position, rules.reach_mm,
                         item_name(order.content(), found->second.bundle.front())));
  const Bundle bundle = order.transaction.pick_up(order.zone(), take.item);
  TROUPE_TRY(order.transaction.edit_items(order.character, receive_item, bundle));
  order.transaction.raise(Happening::take, order.character, bundle);
  order.transaction.on_commit([order, ticks = rules.pick_up_ticks] {
    if (ticks > 0 && !order.pose().dead())
      start_action(order.world, order.character, ActionKind::pick_up, no_index, ticks);
  });
  return take.item;
}

}  // namespace troupe
