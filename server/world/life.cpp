#include "server/world/life.h"

#include <algorithm>

#include "server/world/actions.h"
#include "server/world/mounts.h"
#include "server/world/placement.h"
#include "server/world/posture.h"
#include "server/world/timers.h"
#include "server/world/trade.h"
#include "shared/command/figure_of.h"
#include "shared/sheet/durability.h"

namespace troupe {
namespace {

bool is_alive_in_world(const Character& character) {
  return character.presence && !character.presence->state.pose.dead();
}

void leave_corpse(World& world, const Character& character) {
  const PublicState& owner = character.presence->state;
  character.presence->zone->corpses.push_back({.state = {.entity = {world.next_entity++},
                                                         .name = owner.name,
                                                         .corpse = true,
                                                         .figure = owner.figure,
                                                         .motion = owner.motion,
                                                         .pose = {.death_tick = world.tick}},
                                               .outfit = character.outfit()});
}

Place place_to_revive(World& world, const Character& character) {
  if (character.creature && world.serves(character.creature->home.zone))
    return place_at(world, spot_for(*world.content, character.creature->home));
  const ZoneDef& zone = world.zone_def(character);
  return {character.presence->zone, zone.spawn, zone.spawn_yaw};
}

void revive(World& world, Character& character) {
  transact(world, "revive", [&](Transaction& revival) {
    revival.edit_sheet(character, [&](Sheet& sheet) {
      if (const Ref<VitalDef> life = world.rules().life_vital) {
        const VitalDef& vital = world.content->vitals[life];
        sheet.vitals[vital.key] = character.stats.maximum(vital);
      }
      return Result<>();
    });
    revival.teleport(character, place_to_revive(world, character));
    revival.on_commit([&] {
      character.presence->state.pose = {};
      emit(world, character, EventKind::revive);
    });
  });
}

void regenerate(const World& world, Character& character) {
  // Counted from entering, so that logging in again and again heals nothing.
  const Tick age = world.tick - character.presence->entered;
  for (const VitalDef& vital : world.content->vitals) {
    if (age == 0 || age % vital.regen_period_ticks != 0) continue;
    int32_t& now = character.record.sheet.vitals[vital.key];
    const int32_t maximum = character.stats.maximum(vital);
    if (now >= maximum) continue;
    const Milli gain =
        amount_of(vital.regen_amount * milli_one, vital.regen_formula, {character.stats.reader()});
    if (gain < milli_one) continue;
    now = std::min(now + static_cast<int32_t>(gain / milli_one), maximum);
    if (vital.is_public) {
      character.presence->state.status.vitals =
          vital_percents(*world.content, character.record.sheet, character.stats);
    }
    character.presence->news.sheet = true;
    character.drifted = true;
  }
}

}  // namespace

bool is_drained(const World& world, const Character& character) {
  const Ref<VitalDef> life = world.rules().life_vital;
  if (!life) return false;
  const auto& vitals = character.record.sheet.vitals;
  const auto left = vitals.find(world.content->vitals[life].key);
  return left != vitals.end() && left->second <= 0;
}

EntityId seen_as(const Character& victim, const Character* source) {
  const bool is_near = source != nullptr && source != &victim && !source->record.hidden &&
                       source->presence && victim.presence &&
                       source->presence->zone == victim.presence->zone;
  return is_near ? source->presence->state.entity : EntityId{};
}

Result<> strike(Transaction& transaction, Character& victim, int32_t amount, Character* source) {
  Occurrence blow{.kind = Happening::blow, .character = &victim, .amount = amount};
  if (source != nullptr) blow.source = source->handle();
  TROUPE_TRY(transaction.ask(blow));
  transaction.wound(
      victim, {.amount = blow.amount, .source = seen_as(victim, source), .credited = blow.source});
  transaction.edit_items(victim, [&](Edit& edit) {
    for (const ItemId id : std::vector(edit.items.worn().begin(), edit.items.worn().end())) {
      const ItemDef* def = edit.def_of(id);
      if (def != nullptr && def->wear_per_blow > 0 && !victim.stats.is_dormant(id))
        wear_down(edit, id, def->wear_per_blow);
    }
    return Result<>();
  });
  return {};
}

int32_t restore_vital(Transaction& transaction, Character& character, const VitalDef& vital,
                      int64_t amount) {
  const int32_t maximum = transaction.stats_of(character)->maximum(vital);
  transaction.edit_sheet(character, [&](Sheet& sheet) {
    int32_t& now = sheet.vitals[vital.key];
    now = static_cast<int32_t>(std::min<int64_t>(now + amount, maximum));
    return Result<>();
  });
  return character.record.sheet.vitals.at(vital.key);
}

void restore_vitals(Transaction& transaction, Character& character,
                    std::span<const VitalAmount> restores, const FormulaInputs& inputs,
                    int32_t times) {
  for (const auto& [vital, amount, formula] : restores) {
    restore_vital(transaction, character, transaction.world().content->vitals[vital],
                  amount_of(amount * milli_one, formula, inputs) * times / milli_one);
  }
}

void show_hit(const World& world, Character& character, const Hit& hit) {
  if (!is_alive_in_world(character)) return;
  character.presence->last_fight_tick = world.tick;
  emit(world, character, EventKind::hit, no_index, hit.source, hit.amount);
  if (!hit.flinches) return;
  // Otherwise whoever struck first could keep the other from ever answering.
  const VerbDef* verb = verb_in_progress(world, character);
  if (verb != nullptr && (verb->kind == VerbKind::attack || verb->kind == VerbKind::block)) return;
  if (world.rules().hit_ticks > 0)
    start_action(world, character, ActionKind::hit, no_index, world.rules().hit_ticks);
}

bool die_if_drained(World& world, Character& character) {
  if (!is_alive_in_world(character) || !is_drained(world, character)) return false;
  Presence& presence = *character.presence;
  cancel_trade(character, fmt::format("{} has died.", character.name()));
  dismount(world, character);
  const Motion& motion = presence.state.motion;
  relocate(world, character, {presence.zone, motion.position, motion.yaw});
  presence.state.pose = {.death_tick = world.tick};
  emit(world, character, EventKind::die);
  world.orders.erase(presence.state.entity);
  if (!character.record.hidden) leave_corpse(world, character);
  return true;
}

void step_life(World& world, Character& character) {
  step_timers(world, character);
  const Pose& pose = character.presence->state.pose;
  if (!pose.dead()) {
    regenerate(world, character);
  } else if (world.tick - pose.death_tick >= world.rules().revive_ticks) {
    revive(world, character);
  }
}

void remove_old_corpses(const World& world, Zone& zone) {
  std::erase_if(zone.corpses, [&](const Corpse& corpse) {
    return world.tick - corpse.state.pose.death_tick >= world.rules().corpse_ticks;
  });
}

}  // namespace troupe
