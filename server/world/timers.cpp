#include "server/world/timers.h"

#include <algorithm>

#include "server/world/life.h"

namespace troupe {
namespace {

bool is_over(const Effect& effect) {
  return effect.ticks_left <= 0;
}

// Null unless it runs while its bearer is away.
const EffectDef* offline_def(const Content& content, const Effect& effect) {
  const EffectDef* def = content.effects.get(effect.key);
  return def != nullptr && def->offline ? def : nullptr;
}

void run_cooldowns(Tick ticks, Sheet& sheet) {
  for (auto& [key, left] : sheet.cooldowns) left -= ticks;
  std::erase_if(sheet.cooldowns, [](const auto& cooldown) { return cooldown.second <= 0; });
}

void run_down_away(const Content& content, int64_t now_ms, CharacterRecord& record) {
  if (record.timers_ms == 0) return;
  record.timers_ms = std::min(record.timers_ms, now_ms);
  const Tick ticks = (now_ms - record.timers_ms) / tick_ms;
  record.timers_ms += ticks * tick_ms;
  run_cooldowns(ticks, record.sheet);
  for (Effect& effect : record.sheet.effects) {
    const EffectDef* def = offline_def(content, effect);
    if (def == nullptr) continue;
    effect.ticks_left = std::max<Tick>(effect.ticks_left - ticks, 0);
    if (def->period_ticks > 0)
      effect.ticks_into_period =
          static_cast<int32_t>((effect.ticks_into_period + ticks) % def->period_ticks);
  }
}

void end_effects(World& world, Character& character) {
  const std::vector<Effect>& effects = character.record.sheet.effects;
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

// An effect whose period has just ended.
struct Pulse {
  const EffectDef* effect = nullptr;
  int32_t stacks = 1;
  std::optional<EffectSource> source;  // without one, the bearer is its own
};

std::vector<Pulse> advance_periods(const Content& content, Character& character) {
  std::vector<Pulse> due;
  std::vector<Effect>& timed = character.record.sheet.effects;
  std::map<std::string, int32_t>& of_items = character.presence->ticks_into_period;
  // Built anew, so that an effect which an item gives again starts a whole period.
  std::map<std::string, int32_t> before = std::exchange(of_items, {});
  for (const RunningEffect& running : character.stats.effects) {
    const EffectDef& def = content.effects[running.effect];
    if (def.period_ticks == 0) continue;
    const auto own = std::find_if(timed.begin(), timed.end(),
                                  [&](const Effect& effect) { return effect.key == def.key; });
    int32_t& ticks =
        own != timed.end() ? own->ticks_into_period : of_items[def.key] = before[def.key];
    if (++ticks < def.period_ticks) continue;
    ticks = 0;
    if (running.counts)
      due.push_back({&def, running.stacks, own != timed.end() ? own->source : std::nullopt});
  }
  return due;
}

void apply_pulse(World& world, Character& bearer, const Pulse& pulse) {
  const Content& content = *world.content;
  const EffectDef& def = *pulse.effect;
  const auto of_source = [&](Ref<AttributeDef> attribute) -> Milli {
    if (!pulse.source) return bearer.stats.effective(attribute);
    const auto known = pulse.source->attributes.find(content.attributes[attribute].key);
    return known != pulse.source->attributes.end() ? known->second : 0;
  };
  const FormulaInputs inputs{of_source, bearer.stats.reader(), &world.random};
  transact(world, def.key, [&](Transaction& period) {
    period.let_drift();
    if (pulse.source) period.cause().actor = pulse.source->name;
    restore_vitals(period, bearer, def.restores, inputs, pulse.stacks);
    const Milli damage = amount_of(def.damage, def.damage_formula, inputs) * pulse.stacks;
    if (damage < milli_one) return;
    const std::string source = pulse.source ? pulse.source->name : "";
    period.wound(bearer, {.amount = static_cast<int32_t>(damage / milli_one),
                          .source = seen_as(
                              bearer, source.empty() ? nullptr : find_by_handle(world, source)),
                          .flinches = false,
                          .credited = source});
  });
}

}  // namespace

void step_timers(World& world, Character& character) {
  Sheet& sheet = character.record.sheet;
  if (!sheet.effects.empty() || !sheet.cooldowns.empty()) {
    character.drifted = true;
    run_cooldowns(1, sheet);
    for (Effect& effect : sheet.effects) --effect.ticks_left;
  }
  if (!character.stats.effects.empty() || !character.presence->ticks_into_period.empty()) {
    for (const Pulse& pulse : advance_periods(*world.content, character)) {
      if (!character.presence->state.pose.dead()) apply_pulse(world, character, pulse);
    }
  }
  end_effects(world, character);
}

void record_timers(const World& world, Character& character) {
  CharacterRecord& record = character.record;
  const auto runs_away = [&](const Effect& effect) {
    return offline_def(*world.content, effect) != nullptr;
  };
  if (record.sheet.cooldowns.empty() &&
      std::none_of(record.sheet.effects.begin(), record.sheet.effects.end(), runs_away)) {
    record.timers_ms = 0;
  } else if (character.presence || record.timers_ms == 0) {
    record.timers_ms = world.now.wall_ms;
  }
}

void pass_time_away(World& world, Character& character) {
  if (character.presence) return;
  // While the clock is in doubt, a save may be dated after the time that has surely come.
  if (character.record.timers_ms <= world.now.settled_ms.value_or(INT64_MAX))
    run_down_away(*world.content, world.now.expiry_ms(), character.record);
  end_effects(world, character);
}

void pass_time_away(const Content& content, int64_t now_ms, CharacterRecord& record) {
  run_down_away(content, now_ms, record);
  std::erase_if(record.sheet.effects, is_over);
}

}  // namespace troupe
