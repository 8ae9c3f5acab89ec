#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "shared/content/templates.h"

namespace troupe {

namespace as {
// Up to half a turn a tick. Any faster, and the direction of a turn is lost.
inline constexpr Rule turn_per_s = whole(0, int64_t{full_turn} / 2 * ticks_per_second);
inline constexpr Rule head_angle = whole(0, angle_from_degrees(179));
inline constexpr Rule playback_rate = milli(0, 100 * milli_one);
}  // namespace as

// What a player may choose at creation, for stats or for skills.
struct PointBudget {
  Milli min_each = 0;
  Milli max_each = 0;
  Milli total = 0;

  TROUPE_FIELDS(field(self.min_each, as::amount, "min"),
                field(self.max_each, as::amount | as::above_previous, "max"),
                field(self.total, as::amount, "total"));
};

struct Speeds {
  int32_t walk_mm_s = 0;
  int32_t run_mm_s = 0;
  int32_t sprint_mm_s = 0;
  int32_t swim_mm_s = 0;
  int32_t crouch_mm_s = 0;
  int32_t prone_mm_s = 0;

  TROUPE_FIELDS(field(self.walk_mm_s, as::speed(1), "walk"),
                field(self.run_mm_s, as::speed(1), "run"),
                field(self.sprint_mm_s, as::speed(1), "sprint"),
                field(self.swim_mm_s, as::speed(1), "swim"),
                field(self.crouch_mm_s, as::speed(1), "crouch"),
                field(self.prone_mm_s, as::speed(1), "prone"));
};

struct Rules {
  Ref<TemplateDef> default_template;  // its body and zone also stand in for removed ones

  // Each may be none, which turns its mechanism off.
  Ref<AttributeDef> carry_attribute;
  Ref<AttributeDef> armor_attribute;
  Ref<VitalDef> life_vital;

  PointBudget creation_stats;
  PointBudget creation_skills;

  ContainerLimits root_container;
  int32_t max_container_depth = 0;
  std::vector<std::string> conditions;  // the first is the default; never empty
  int32_t ground_decay_ticks = 0;
  int32_t reach_mm = 0;
  int32_t trade_reach_mm = 0;

  Speeds speeds;
  Angle turn_per_tick = 0;
  Angle max_head_angle = 0;
  int32_t lag_credit_ticks = 0;  // for `reported` movement
  int32_t jump_ticks = 0;
  int32_t jump_start_ticks = 0;
  int32_t land_ticks = 0;
  int32_t stance_change_ticks = 0;
  int32_t pick_up_ticks = 0;
  int32_t hit_ticks = 0;
  int32_t revive_ticks = 0;
  int32_t corpse_ticks = 0;
  int32_t guard_absorb_percent = 0;
  int32_t min_damage = 0;

  int32_t moving_above_mm_s = 0;
  int32_t turning_above_per_s = 0;  // in 1/65536 of a turn
  Milli min_rate = 0;
  Milli max_rate = 0;
  int32_t crossfade_ms = 0;

  int32_t trade_lapse_ticks = 0;      // 0 for never
  Ref<AttributeDef> speed_attribute;  // the percent of every speed; none for 100

  TROUPE_FIELDS(self.default_template, field(self.carry_attribute, as::optional, "carry_attribute"),
                field(self.armor_attribute, as::optional, "armor_attribute"),
                field(self.life_vital, as::optional, "life_vital"),
                field(self.creation_stats, as::is, "creation.stats"),
                field(self.creation_skills, as::is, "creation.skills"), self.root_container,
                field(self.max_container_depth, as::whole(1, 24), "max_container_depth"),
                field(self.conditions, as::at_most(max_options), "conditions"),
                field(self.ground_decay_ticks, as::ticks(1), "ground_decay"),
                field(self.reach_mm, as::length(1), "reach"),
                field(self.trade_reach_mm, as::length(1), "trade_reach"),
                field(self.speeds, as::is, "speeds"), self.turn_per_tick,
                field(self.max_head_angle, as::head_angle),
                field(self.lag_credit_ticks, as::ticks(0), "movement.lag_credit"),
                field(self.jump_ticks, as::ticks(1), "durations.jump"),
                field(self.jump_start_ticks, as::ticks(0), "durations.jump_start"),
                field(self.land_ticks, as::ticks(0), "durations.land"),
                field(self.stance_change_ticks, as::ticks(0), "durations.stance_change"),
                field(self.pick_up_ticks, as::ticks(0), "durations.pick_up"),
                field(self.hit_ticks, as::ticks(0), "durations.hit"),
                field(self.revive_ticks, as::ticks(1), "durations.revive"),
                field(self.corpse_ticks, as::ticks(1), "durations.corpse"),
                field(self.guard_absorb_percent, as::percent, "combat.guard_absorb_percent"),
                field(self.min_damage, as::count_or_zero, "combat.min_damage"),
                field(self.moving_above_mm_s, as::speed(0), "animation.moving_above"),
                field(self.turning_above_per_s, as::turn_per_s),
                field(self.min_rate, as::playback_rate, "animation.min_rate"),
                field(self.max_rate, as::playback_rate | as::above_previous, "animation.max_rate"),
                field(self.crossfade_ms, as::milli(0, 60'000), "animation.crossfade"),
                field(self.trade_lapse_ticks, as::ticks(0), "trade_lapse"),
                field(self.speed_attribute, as::optional | as::since_2, "speed_attribute"));
};

}  // namespace troupe
