#include <utility>

#include "server/world/handlers.h"
#include "server/world/op_context.h"
#include "shared/sheet/binding.h"
#include "shared/sheet/equipment.h"

namespace troupe::op {
namespace {

// Each stack is a pile. Nothing gives way to them, since nobody has dropped them.
Staged grant_on_ground(const Context& context, const Grant& grant, const Item& like) {
  const Result<Zone*> running = context.find_running(grant.zone);
  TROUPE_TRY(running);
  Zone& zone = **running;
  const ZoneDef& def = context.content().zones[zone.definition];
  TROUPE_TRY(check_footing(def, grant.position));
  World& world = context.world();
  Inventory made;
  Edit edit(context.content(), made, world.ids, {INT32_MAX, INT64_MAX}, nullptr);
  const Result<ItemId> first = grant_units(edit, like);
  TROUPE_TRY(first);
  if (std::cmp_greater(zone.ground.size() - zone.ground.doomed().size() + made.size(),
                       def.max_ground_items)) {
    return refuse(Error::container_full, "The ground of {} has no room: its limit is {} items.",
                  def.key, def.max_ground_items);
  }
  for (const ItemEdit& stack : edit.keep())
    context.transaction.drop(zone, {*stack.after}, grant.position, world.now.wall_ms);
  return about(*first);
}

Result<> check_holder(const Holding& held, const Character* expected) {
  if (held.character != nullptr) TROUPE_TRY(check_can_exchange(*held.character));
  if (expected == nullptr || (expected == held.character && held.chest == nullptr)) return {};
  return refuse(Error::not_yours, "{} does not hold the item {}{}.", expected->name(),
                held.item.value, held.chest != nullptr ? ": it is in a chest" : "");
}

}  // namespace

Staged stage(const Context& context, const Grant& grant) {
  Item like = grant.like;
  like.key = context.content().current_key(AliasKind::item, grant.like.key);
  context.transaction.allow_new_and_lost_units();
  if (context.subject == nullptr) return grant_on_ground(context, grant, like);
  TROUPE_TRY(check_can_exchange(context.character()));
  return context.transaction
      .edit_items(context.character(), grant.apart ? grant_apart : grant_units, like)
      .map(about);
}

Staged stage(const Context& context, const Take& take) {
  const std::string_view key = context.content().current_key(AliasKind::item, take.item);
  TROUPE_TRY(check_can_exchange(context.character()));
  context.transaction.allow_new_and_lost_units();
  TROUPE_TRY(context.transaction.edit_items(context.character(), consume_units, key, take.count));
  return reporting("count", take.count);
}

Staged stage(const Context& context, const TakeById& take) {
  const Result<Holding> held = context.find_held(take.item);
  TROUPE_TRY(held);
  TROUPE_TRY(check_holder(*held, context.subject));
  const int32_t count = take.count.value_or(held->get().count);
  context.transaction.allow_new_and_lost_units();
  TROUPE_TRY(context.edit(*held, destroy_units, count));
  return OpResult{held->item, {{"count", count}}};
}

Staged stage(const Context& context, const Transfer& transfer) {
  const Result<Character*> from = context.find(transfer.from);
  TROUPE_TRY(from);
  const Result<Holding> held = context.find_held(transfer.item);
  TROUPE_TRY(held);
  TROUPE_TRY(check_holder(*held, *from));
  OpResult result = held->chest != nullptr ? reporting("chest", held->chest->holder.chest)
                                           : reporting("from", held->character->name());
  result.item = held->item;
  Character& to = context.character();
  TROUPE_TRY(check_can_exchange(to));
  if (held->chest == nullptr && held->character == &to) return result;
  const Result<Bundle> given = context.edit(*held, release_item, transfer.count);
  TROUPE_TRY(given);
  if (held->chest == nullptr || held->chest->holder.owner != to.own_chests.owner)
    TROUPE_TRY(check_unbound(context.content(), *given, "transferred"));
  TROUPE_TRY(context.transaction.edit_items(to, receive_item, *given));
  result.item = given->front().id;
  return result;
}

Staged stage(const Context& context, const Equip& equip) {
  const Result<ItemId> item = context.id_of(equip.item);
  TROUPE_TRY(item);
  return context.transaction.edit_items(context.character(), equip_item, *item, equip.slot)
      .map(about);
}

Staged stage(const Context& context, const Unequip& unequip) {
  const Result<ItemId> item = context.id_of(unequip.item);
  TROUPE_TRY(item);
  Character& character = context.character();
  if (!character.inventory.worn().contains(*item))
    return refuse(Error::not_found, "{} is not wearing the item {}.", character.name(),
                  item->value);
  return context.transaction.edit_items(character, unequip_item, "", *item).map(about);
}

Staged stage(const Context& context, const EditItem& edit) {
  const Result<Holding> held = context.find_held(edit.item);
  TROUPE_TRY(held);
  TROUPE_TRY(context.edit(*held, revise_item, edit.revision));
  return about(held->item);
}

}  // namespace troupe::op
