#include "server/world/ops.h"

#include "server/world/chests.h"
#include "server/world/instances.h"
#include "server/world/op_context.h"
#include "server/world/placement.h"
#include "shared/core/utf8.h"

namespace troupe {
namespace op {

Result<Character*> Context::find(const std::string& name) const {
  if (name.empty()) return nullptr;
  const auto earlier = name.starts_with('$') ? labelled.find(name.substr(1)) : labelled.end();
  const std::string& handle = earlier != labelled.end() ? earlier->second.character : name;
  if (handle.empty())
    return refuse(Error::bad_request, "The op labelled \"{}\" spawned nobody.",
                  printable(earlier->first));
  if (!handle.starts_with('#')) {
    Result<Character*> found = finder.named(handle);
    TROUPE_TRY(found);
    if ((*found)->is_lent) return transaction.lack({Lack::Kind::character});
    transaction.involve(**found);
    return found;
  }
  if (Character* creature = find_by_handle(world(), handle)) return creature;
  if (world().sharing.has_peers) transaction.lack({Lack::Kind::creature, handle});
  return refuse(Error::not_found, "There is no creature {}.", printable(handle));
}

Result<ItemId> Context::id_of(const ItemRef& item) const {
  if (item.label.empty()) return item.id;
  const auto found = labelled.find(item.label);
  if (found != labelled.end() && found->second.item) return found->second.item;
  return refuse(Error::bad_request, "No earlier op with an item as its result is labelled \"{}\".",
                printable(item.label));
}

// An earlier op may have moved the item, so it is looked for only when its turn comes.
Result<Holding> Context::find_held(const ItemRef& item) const {
  const Result<ItemId> id = id_of(item);
  TROUPE_TRY(id);
  if (const std::optional<Holding> found = finder.item(*id)) {
    const Character* holder = found->character;
    if (holder != nullptr && holder->is_lent) return transaction.lack({Lack::Kind::character});
    if (holder != nullptr && found->chest != nullptr &&
        found->chest->holder.owner != holder->own_chests.owner)
      TROUPE_TRY(require_current(transaction, *holder->account_chests));
    return *found;
  }
  if (Chest* chest = world().zone_chests.holding(*id)) return Holding{*id, nullptr, chest};
  return refuse(Error::not_found, "No stored character holds the item {}{}.", id->value,
                world().is_on_ground(*id) ? ": it is on the ground" : "");
}

Result<const ZoneDef*> Context::find_zone(const std::string& key) const {
  const ZoneDef* zone = content().zones.get(content().current_key(AliasKind::zone, key));
  if (zone != nullptr) return zone;
  return refuse(Error::not_found, "There is no zone \"{}\".", printable(key));
}

Result<Zone*> Context::find_running(const ZoneRef& zone, bool opens) const {
  const Result<const ZoneDef*> found = find_zone(zone.key);
  TROUPE_TRY(found);
  const ZoneDef& def = **found;
  std::string instance = zone.instance;
  if (def.instanced && instance.empty()) {
    const std::string& own =
        subject != nullptr ? transaction.zone_of(*subject).address : finder.near;
    const std::string& likely = key_in(own) == def.key ? own : finder.near;
    if (key_in(likely) == def.key) instance = instance_in(likely);
  }
  const std::string address = zone_address(def.key, instance);
  if (def.instanced && !opens && !instance.empty() && !world().instances.contains(address)) {
    TROUPE_TRY(require_not_elsewhere(transaction, address));
    return refuse(Error::not_found, "The instance \"{}\" of {} is not open.", printable(instance),
                  def.key);
  }
  Result<Zone*> running = reach_zone(transaction, def, instance);
  if (running && !opens) TROUPE_TRY(require_served(transaction, **running));
  return running;
}

Result<> check_footing(const ZoneDef& zone, const Vec3& at) {
  const std::string position = fmt::format("The position [{},{},{}]", format_milli(at.x),
                                           format_milli(at.y), format_milli(at.z));
  if (!zone.contains(at))
    return refuse(Error::bad_request, "{} is outside {}.", position, zone.key);
  if (!can_stand_at(zone, at))
    return refuse(Error::bad_request, "{} is in a wall of {}.", position, zone.key);
  if (zone.movement != MovementMode::simulated || at.y == zone.spawn.y) return {};
  return refuse(Error::bad_request, "{} is off the ground: {} is flat, at y = {}.", position,
                zone.key, format_milli(zone.spawn.y));
}

}  // namespace op

namespace {

Result<OpResult> stage_in(const op::Context& context, const Op& any) {
  return std::visit([&](const auto& specific) { return op::stage(context, specific); }, any);
}

// A script knows only its own node's characters, but its messages reach everyone.
bool relay_to_absentee(const op::Context& context, const Step& step, const Refusal& why) {
  const auto* message = std::get_if<op::Message>(&step.op);
  const bool is_scripts = !context.finder.near.empty();
  return context.world().sharing.has_peers && is_scripts && why.code == Error::not_found &&
         message != nullptr && message->to == op::Message::To::character &&
         op::relay(context.transaction,
                   {Relay::To::character, step.character, message->topic, message->data});
}

}  // namespace

std::optional<Holding> find_with(Character& character, ItemId item) {
  if (character.inventory.find(item) != nullptr) return Holding{item, &character};
  for (Chests* chests : {&character.own_chests, character.account_chests.get()}) {
    if (Chest* chest = chests != nullptr ? chests->holding(item) : nullptr)
      return Holding{item, &character, chest};
  }
  return std::nullopt;
}

Result<Character*> Stager::find(const std::string& handle) const {
  return op::Context{transaction_, finder_, labelled_, nullptr}.find(handle);
}

Result<Zone*> Stager::find(const op::ZoneRef& zone) const {
  return op::Context{transaction_, finder_, labelled_, nullptr}.find_running(zone);
}

Result<OpResult> Stager::stage(const Step& step) {
  op::Context context{transaction_, finder_, labelled_, nullptr};
  const Result<Character*> subject = context.find(step.character);
  if (!subject && relay_to_absentee(context, step, subject.error())) return OpResult{};
  TROUPE_TRY(subject);
  context.subject = *subject;
  Result<OpResult> result = stage_in(context, step.op);
  TROUPE_TRY(result);
  TROUPE_TRY(transaction_.run_hooks());
  if (!step.label.empty()) labelled_[step.label] = *result;
  return result;
}

Result<OpResult> stage(Transaction& transaction, Character& character, const Op& op) {
  const Finder alone{[&](const std::string& name) -> Result<Character*> {
                       if (name == character.name()) return &character;
                       return refuse(Error::not_found, "There is no character named \"{}\".",
                                     printable(name));
                     },
                     [&](ItemId item) { return find_with(character, item); }};
  return stage_in({transaction, alone, {}, &character}, op);
}

}  // namespace troupe
