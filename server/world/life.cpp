#include "server/world/life.h"

#include <algorithm>

#include "server/world/actions.h"
#include "server/world/placement.h"
#include "server/world/posture.h"
#include "server/world/trade.h"
#include "server/world/transaction.h"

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

void revive(World& world, Character& character) {
  transact(world, "revive", [&](Transaction& revival) {
    revival.edit_sheet(character, [&](Sheet& sheet) {
      if (const Ref<VitalDef> life = world.rules().life_vital) {
        const VitalDef& vital = world.content->vitals[life];
        sheet.vitals[vital.key] = character.stats.maximum(vital);
      }
      return Result<>();
    });
    const ZoneDef& zone = world.zone_def(character);
    revival.teleport(character, {character.presence->zone, zone.spawn, zone.spawn_yaw});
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
    const int32_t raised = std::min(now + vital.regen_amount, character.stats.maximum(vital));
    if (raised <= now) continue;
    now = raised;
    character.presence->news.sheet = true;
    character.drifted = true;
  }
}

void run_effects(World& world, Character& character) {
  std::vector<Effect>& effects = character.record.sheet.effects;
  if (effects.empty()) return;
  character.drifted = true;
  const auto is_over = [](const Effect& effect) { return effect.ticks_left <= 0; };
  for (Effect& effect : effects) --effect.ticks_left;
  if (std::none_of(effects.begin(), effects.end(), is_over)) return;

  transact(world, "expiry", [&](Transaction& expiry) {
    for (const Effect& effect : effects) {
      if (!is_over(effect)) continue;
      const EffectDef* def = world.content->effects.get(effect.key);
      expiry.notify(character, {.kind = "effect_ended",
                                .message = fmt::format("{} has worn off.",
                                                       def != nullptr ? def->name : effect.key)});
    }
    expiry.edit_sheet(character, [&](Sheet& sheet) {
      std::erase_if(sheet.effects, is_over);
      return Result<>();
    });
  });
}

}  // namespace

bool is_drained(const World& world, const Character& character) {
  const Ref<VitalDef> life = world.rules().life_vital;
  if (!life) return false;
  const auto& vitals = character.record.sheet.vitals;
  const auto left = vitals.find(world.content->vitals[life].key);
  return left != vitals.end() && left->second <= 0;
}

void flinch(const World& world, Character& character) {
  if (!is_alive_in_world(character)) return;
  character.presence->last_fight_tick = world.tick;
  emit(world, character, EventKind::hit);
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
  const Motion& motion = presence.state.motion;
  relocate(world, character, {presence.zone, motion.position, motion.yaw});
  presence.state.pose = {.death_tick = world.tick};
  emit(world, character, EventKind::die);
  leave_corpse(world, character);
  return true;
}

void step_life(World& world, Character& character) {
  run_effects(world, character);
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
