#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "shared/content/templates.h"

namespace troupe {

// What a player may choose at creation, for stats or for skills.
struct PointBudget {
  Milli min_each = 0;
  Milli max_each = 0;
  Milli total = 0;
};

struct Speeds {
  int32_t walk_mm_s = 0;
  int32_t run_mm_s = 0;
  int32_t sprint_mm_s = 0;
  int32_t swim_mm_s = 0;
  int32_t crouch_mm_s = 0;
  int32_t prone_mm_s = 0;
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
};

}  // namespace troupe
