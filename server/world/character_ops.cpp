#include "server/world/instances.h"
#include "server/world/life.h"
#include "server/world/op_context.h"
#include "shared/core/utf8.h"
#include "shared/sheet/effects.h"
#include "shared/sheet/money.h"

namespace troupe {

Result<> put_under(Transaction& transaction, Character& character, const EffectDef& effect,
                   std::optional<Tick> ticks, const Character* source) {
  const World& world = transaction.world();
  // It does not say which tag, since the one who asked may not be allowed to see that.
  if (!effect.barred_by.empty() && transaction.stats_of(character)->first_held(effect.barred_by))
    return refuse(Error::prevented, "{} has no hold on {} just now.", effect.name,
                  character.name());
  std::optional<EffectSource> remembered;
  if (source != nullptr && effect.period_ticks > 0)
    remembered =
        source_for(*world.content, effect, source->handle(), *transaction.stats_of(*source));
  return transaction.edit_sheet(character, [&](Sheet& sheet) {
    return apply_effect(*world.content, sheet, effect.key, ticks, std::move(remembered));
  });
}

namespace op {
namespace {

Staged change_base(const Context& context, const std::string& attribute, Milli amount,
                   Result<> (*rule)(const Content&, Sheet&, std::string_view, Milli)) {
  const std::string key(context.content().current_key(AliasKind::attribute, attribute));
  TROUPE_TRY(context.transaction.edit_sheet(context.character(), [&](Sheet& sheet) {
    return rule(context.content(), sheet, key, amount);
  }));
  return reporting("base", OpResult::Decimal{context.character().record.sheet.base.at(key)});
}

}  // namespace

Staged stage(const Context& context, const SetBase& set) {
  return change_base(context, set.attribute, set.value, set_base);
}

Staged stage(const Context& context, const AddBase& add) {
  return change_base(context, add.attribute, add.amount, add_base);
}

Staged stage(const Context& context, const ApplyEffect& apply) {
  const Content& content = context.content();
  const EffectDef* def = content.effects.get(content.current_key(AliasKind::effect, apply.effect));
  if (def == nullptr) {
    return refuse(Error::not_found, "{}: There is no effect \"{}\".", context.character().name(),
                  printable(apply.effect));
  }
  const Result<Character*> source = context.find(apply.source);
  TROUPE_TRY(source);
  TROUPE_TRY(put_under(context.transaction, context.character(), *def, apply.ticks, *source));
  const Effect& applied = *find_effect(context.character().record.sheet, def->key);
  OpResult result = reporting("seconds", OpResult::Decimal{applied.ticks_left * tick_ms});
  if (def->max_stacks > 1) result.values.emplace_back("stacks", applied.stacks);
  return result;
}

Staged stage(const Context& context, const RemoveEffect& remove) {
  const std::string_view key = context.content().current_key(AliasKind::effect, remove.effect);
  Character& character = context.character();
  if (const Ref<EffectDef> effect = context.content().effects.find(key);
      effect && find_effect(character.record.sheet, key) == nullptr) {
    for (const ItemId id : character.inventory.worn()) {
      const ItemDef* worn = context.content().items.get(character.inventory.find(id)->key);
      if (worn == nullptr || std::count(worn->effects.begin(), worn->effects.end(), effect) == 0)
        continue;
      return refuse(Error::not_found, "{} has \"{}\" only from {}, for as long as that is worn.",
                    character.name(), key, worn->name);
    }
  }
  TROUPE_TRY(context.transaction.edit_sheet(
      character, [&](Sheet& sheet) { return remove_effect(sheet, key); }));
  return {};
}

Staged stage(const Context& context, const SetTag& set) {
  const std::string_view key = context.content().current_key(AliasKind::tag, set.tag);
  TROUPE_TRY(context.transaction.edit_sheet(context.character(), [&](Sheet& sheet) {
    return (set.held ? add_tag : remove_tag)(context.content(), sheet, key);
  }));
  return {};
}

Staged stage(const Context& context, const Damage& damage) {
  const Ref<VitalDef> life = context.content().rules.life_vital;
  if (!life) return refuse(Error::bad_request, "The content has no life_vital to damage.");
  const Result<Character*> source = context.find(damage.source);
  TROUPE_TRY(source);
  TROUPE_TRY(strike(context.transaction, context.character(), damage.amount, *source));
  return reporting("left",
                   context.character().record.sheet.vitals.at(context.content().vitals[life].key));
}

Staged stage(const Context& context, const Restore& restore) {
  const Content& content = context.content();
  Character& character = context.character();
  const Ref<VitalDef> vital =
      content.vitals.find(content.current_key(AliasKind::vital, restore.vital));
  if (!vital)
    return refuse(Error::not_found, "There is no vital \"{}\".", printable(restore.vital));
  const bool is_dead = is_drained(context.world(), character);
  if (is_dead && vital == content.rules.life_vital)
    return refuse(Error::dead, "{} is dead, and comes back only by reviving.", character.name());
  return reporting(
      "now", restore_vital(context.transaction, character, content.vitals[vital], restore.amount));
}

Staged stage(const Context& context, const Restyle& change) {
  TROUPE_TRY(context.transaction.edit_sheet(context.character(), [&](Sheet& sheet) {
    return restyle(context.content(), change.looks, sheet.looks);
  }));
  return {};
}

Staged stage(const Context& context, const Teleport& teleport) {
  const Content& content = context.content();
  Zone* zone = &context.transaction.zone_of(context.character());
  if (teleport.zone || !teleport.zone.instance.empty()) {
    const std::string key = teleport.zone ? teleport.zone.key : key_in(zone->address);
    const Result<Zone*> named = context.find_running({key, teleport.zone.instance}, true);
    TROUPE_TRY(named);
    zone = *named;
  }
  if (context.character().resident) TROUPE_TRY(require_served(context.transaction, *zone));
  const ZoneDef& def = content.zones[zone->definition];
  const Vec3 position = teleport.position.value_or(def.spawn);
  TROUPE_TRY(check_footing(def, position));
  context.transaction.teleport(context.character(),
                               {zone, position, teleport.yaw.value_or(def.spawn_yaw)});
  OpResult result{.values = {{"zone", def.key}, {"position", position}}};
  if (def.instanced) result.values.emplace_back("instance", instance_in(zone->address));
  return result;
}

Staged stage(const Context& context, const Pay& pay) {
  const Result<const CurrencyDef*> currency = find_currency(context.content(), pay.currency);
  TROUPE_TRY(currency);
  const Result<Character*> from = context.find(pay.from);
  TROUPE_TRY(from);
  const Result<Character*> to = context.find(pay.to);
  TROUPE_TRY(to);
  for (const Character* party : {*from, *to}) {
    if (party != nullptr && party->resident)
      return refuse(Error::not_yours, "{} is not stored, so it neither pays nor is paid.",
                    party->name());
  }
  TROUPE_TRY(context.transaction.pay(**currency, pay.amount, *from, *to));
  OpResult result;
  for (const auto& [name, party] :
       {std::pair("from_balance", *from), std::pair("to_balance", *to)}) {
    if (party != nullptr)
      result.values.emplace_back(name, balance_of(party->record.sheet, (*currency)->key));
  }
  return result;
}

}  // namespace op
}  // namespace troupe
