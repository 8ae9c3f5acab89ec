#include "server/world/item_commands.h"

#include "server/world/actions.h"
#include "server/world/transaction.h"
#include "shared/sheet/inventory.h"

namespace troupe {
namespace {

Done commit(Transaction& transaction, Character& character, Result<Plan> plan) {
  TROUPE_TRY(plan);
  const ItemId subject = plan->subject;
  transaction.stage(character, std::move(*plan));
  TROUPE_TRY(transaction.commit());
  return subject;
}

Done commit(const Order& order, Result<Plan> plan) {
  Transaction transaction(order.world, order.cause);
  return commit(transaction, order.character, std::move(plan));
}

}  // namespace

Result<> check_owned(const Order& order, ItemId item) {
  if (find_item(order.character.sheet(), item) != nullptr) return {};
  if (!item || item.value >= order.world.ids.next)
    return refuse(Error::not_found, "There is no item {}.", item.value);
  return refuse(Error::not_yours, "You do not have item {}.", item.value);
}

Result<> check_can_exchange(const Character& character) {
  if (!character.resident) return {};
  return refuse(Error::not_yours, "{} lives here, and neither gives nor takes items.",
                character.name());
}

Done run(const Order& order, const cmd::Equip& equip) {
  TROUPE_TRY(check_owned(order, equip.item));
  return commit(order,
                plan_equip(order.content(), order.character.sheet(), equip.item, equip.slot));
}

Done run(const Order& order, const cmd::Unequip& unequip) {
  if (unequip.item) TROUPE_TRY(check_owned(order, unequip.item));
  return commit(order,
                plan_unequip(order.content(), order.character.sheet(), unequip.slot, unequip.item));
}

Done run(const Order& order, const cmd::Dress& dress) {
  for (const OutfitEntry& entry : dress.outfit) TROUPE_TRY(check_owned(order, entry.item));
  return commit(order, plan_dress(order.content(), order.character.sheet(), dress.outfit));
}

Done run(const Order& order, const cmd::Put& put) {
  TROUPE_TRY(check_owned(order, put.item));
  if (put.target) TROUPE_TRY(check_owned(order, put.target));
  Transaction transaction(order.world, order.cause);
  return commit(transaction, order.character,
                plan_put(order.content(), order.character.sheet(), put.item, put.target, put.count,
                         transaction.ids(order.character)));
}

Done run(const Order& order, const cmd::Drop& drop) {
  TROUPE_TRY(check_can_exchange(order.character));
  TROUPE_TRY(check_owned(order, drop.item));
  World& world = order.world;
  Transaction transaction(world, order.cause);
  Result<Plan> plan = plan_release(order.content(), order.character.sheet(), drop.item, drop.count,
                                   transaction.ids(order.character));
  TROUPE_TRY(plan);
  const Presence& presence = order.presence();
  const ZoneDef& zone = world.zone_of(order.character);
  if (world.piles_in_zone[presence.zone.index] >= zone.max_ground_items) {
    return refuse(Error::container_full, "The ground of {} holds its limit of {} items.", zone.key,
                  zone.max_ground_items);
  }
  Bundle released = std::move(plan->released);
  const ItemId dropped = released.front().id;
  transaction.stage(order.character, std::move(*plan));
  transaction.stage_drop(std::move(released), presence.zone, presence.state.motion.position,
                         world.now.wall_ms);
  TROUPE_TRY(transaction.commit());
  return dropped;
}

Done run(const Order& order, const cmd::Take& take) {
  TROUPE_TRY(check_can_exchange(order.character));
  World& world = order.world;
  const auto found = world.ground.find(take.item);
  if (found == world.ground.end() || found->second.zone != order.presence().zone) {
    return refuse(Error::not_found, "Item {} is not on the ground here.", take.item.value);
  }
  const Pile& pile = found->second;
  TROUPE_TRY(check_reach(order.character, pile.thing.position, world.rules().reach_mm,
                         item_name(order.content(), pile.bundle.front())));
  Transaction transaction(world, order.cause);
  transaction.stage_pick_up(pile);
  TROUPE_TRY(commit(transaction, order.character,
                    plan_receive(order.content(), order.character.sheet(), pile.bundle)));
  if (world.rules().pick_up_ticks > 0 && !order.pose().dead()) {
    start_action(world, order.character, ActionKind::pick_up, no_index,
                 world.rules().pick_up_ticks);
  }
  return take.item;
}

}  // namespace troupe
