#include "server/world/ops.h"

#include <algorithm>

#include "server/world/placement.h"
#include "shared/core/utf8.h"
#include "shared/sheet/effects.h"
#include "shared/sheet/equipment.h"
#include "shared/sheet/moves.h"

namespace troupe {
namespace {

OpResult about(ItemId item) {
  return {.item = item};
}

OpResult reporting(const char* name, OpResult::Value value) {
  return {.values = {{name, std::move(value)}}};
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

struct Stager {
  Transaction& transaction;
  Character& character;
  const Content& content;

  Result<OpResult> operator()(const op::Grant& grant) const {
    Item like = grant.like;
    like.key = content.current_key(AliasKind::item, grant.like.key);
    transaction.allow_new_and_lost_units();
    return transaction.edit_items(character, grant_units, like).map(about);
  }

  Result<OpResult> operator()(const op::Take& take) const {
    const std::string_view key = content.current_key(AliasKind::item, take.item);
    transaction.allow_new_and_lost_units();
    TROUPE_TRY(transaction.edit_items(character, consume_units, key, take.count));
    return reporting("count", take.count);
  }

  Result<OpResult> operator()(const op::Transfer& transfer) const {
    if (transfer.from == nullptr) {
      return refuse(Error::not_found, "No stored character holds the item {}{}.",
                    transfer.item.value,
                    transaction.world().is_on_ground(transfer.item) ? ": it is on the ground" : "");
    }
    OpResult result{transfer.item, {{"from", transfer.from->name()}}};
    if (transfer.from == &character) return result;
    const Result<Bundle> given =
        transaction.edit_items(*transfer.from, release_item, transfer.item, transfer.count);
    TROUPE_TRY(given);
    TROUPE_TRY(transaction.edit_items(character, receive_item, *given));
    result.item = given->front().id;
    return result;
  }

  Result<OpResult> operator()(const op::Equip& equip) const {
    return transaction.edit_items(character, equip_item, equip.item, equip.slot).map(about);
  }

  Result<OpResult> operator()(const op::Unequip& unequip) const {
    if (!character.inventory.worn().contains(unequip.item)) {
      return refuse(Error::not_found, "{} is not wearing the item {}.", character.name(),
                    unequip.item.value);
    }
    return transaction.edit_items(character, unequip_item, "", unequip.item).map(about);
  }

  Result<OpResult> operator()(const op::SetBase& set) const {
    const std::string_view key = content.current_key(AliasKind::attribute, set.attribute);
    TROUPE_TRY(transaction.edit_sheet(
        character, [&](Sheet& sheet) { return set_base(content, sheet, key, set.value); }));
    return reporting("base", OpResult::Decimal{set.value});
  }

  Result<OpResult> operator()(const op::ApplyEffect& apply) const {
    const std::string_view key = content.current_key(AliasKind::effect, apply.effect);
    TROUPE_TRY(transaction.edit_sheet(
        character, [&](Sheet& sheet) { return apply_effect(content, sheet, key, apply.ticks); }));
    const std::vector<Effect>& effects = character.record.sheet.effects;
    const auto applied = std::find_if(effects.begin(), effects.end(),
                                      [&](const Effect& effect) { return effect.key == key; });
    return reporting("seconds", OpResult::Decimal{applied->ticks_left * tick_ms});
  }

  Result<OpResult> operator()(const op::RemoveEffect& remove) const {
    const std::string_view key = content.current_key(AliasKind::effect, remove.effect);
    TROUPE_TRY(
        transaction.edit_sheet(character, [&](Sheet& sheet) { return remove_effect(sheet, key); }));
    return {};
  }

  Result<OpResult> operator()(const op::Damage& damage) const {
    const Ref<VitalDef> life = content.rules.life_vital;
    if (!life) return refuse(Error::bad_request, "The content has no life_vital to damage.");
    transaction.wound(character, damage.amount);
    return reporting("left", character.record.sheet.vitals.at(content.vitals[life].key));
  }

  Result<OpResult> operator()(const op::Teleport& teleport) const {
    const Ref<ZoneDef> named =
        content.zones.find(content.current_key(AliasKind::zone, teleport.zone));
    if (!named && !teleport.zone.empty())
      return refuse(Error::not_found, "There is no zone \"{}\".", printable(teleport.zone));
    Zone& zone = named ? transaction.world().zone_for(named) : transaction.zone_of(character);
    const ZoneDef& def = content.zones[zone.definition];
    const Vec3 position = teleport.position.value_or(def.spawn);
    TROUPE_TRY(check_footing(def, position));
    transaction.teleport(character, {&zone, position, teleport.yaw.value_or(def.spawn_yaw)});
    return OpResult{.values = {{"zone", def.key}, {"position", position}}};
  }
};

}  // namespace

Result<OpResult> stage(Transaction& transaction, Character& character, const Op& op) {
  return std::visit(Stager{transaction, character, *transaction.world().content}, op);
}

}  // namespace troupe
