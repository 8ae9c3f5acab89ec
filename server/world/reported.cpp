#include "server/world/reported.h"

#include <algorithm>
#include <utility>

#include "server/world/actions.h"
#include "server/world/placement.h"
#include "server/world/posture.h"
#include "shared/core/geometry.h"

namespace troupe {
namespace {

constexpr Tick max_coasting_ticks = ticks_per_second / 2;
// How long a client may take to hear that it was slowed, and to report at the new speed.
constexpr Tick max_hearing_ticks = ticks_per_second;
// For a client whose clock runs fast, and for positions rounded to millimetres.
constexpr int64_t tolerance_percent = 2;
constexpr int64_t rounding_mm = 2;
// The wire sends headings that are multiples of this in fewer bits.
constexpr int64_t heading_grain = 64;
// And climbs too. The step moves by whole millimetres, so a finer one would change nothing.
constexpr int64_t climb_grain = ticks_per_second;

// Time is the currency, so that a change of gait neither gains nor loses credit.
bool spend_credit(const World& world, Reporting& reporting, int64_t moved_mm, int32_t limit_mm_s) {
  // The step that was under way when the lag began is not part of it.
  const int64_t most_ms = (int64_t{world.rules().lag_credit_ticks} + 2) * tick_ms;
  const int64_t earned_ms =
      std::clamp<int64_t>(world.now.steady_ms - reporting.credited_ms, 0, most_ms);
  reporting.credit_us = std::min(reporting.credit_us + earned_ms * 1000, most_ms * 1000);
  reporting.credited_ms = world.now.steady_ms;
  if (moved_mm == 0) return true;
  if (limit_mm_s == 0) return false;
  const int64_t allowed_mm_s = int64_t{limit_mm_s} * (100 + tolerance_percent) / 100;
  const int64_t cost_us = std::max<int64_t>(moved_mm - rounding_mm, 1) * 1'000'000 / allowed_mm_s;
  if (cost_us > reporting.credit_us) return false;
  reporting.credit_us -= cost_us;
  return true;
}

void correct(const World& world, Character& character, std::string why) {
  const Presence& presence = *character.presence;
  set_place(world, character,
            {presence.zone, presence.controls.reporting.position, presence.state.motion.yaw});
  notify(character, {.kind = "corrected", .message = std::move(why), .error = Error::out_of_reach});
}

void take_velocity(const Vec3& velocity_mm_s, int32_t limit_mm_s, Motion& motion) {
  const int64_t speed_mm_s = ground_distance_mm({}, velocity_mm_s);
  // Components rounded to whole mm/s give a speed just off the gait's, which would cost bytes.
  const bool at_limit = speed_mm_s > 0 && speed_mm_s >= limit_mm_s - rounding_mm;
  motion.speed_mm_s = at_limit ? limit_mm_s : static_cast<int32_t>(speed_mm_s);
  const int32_t climb_mm_s = std::clamp(velocity_mm_s.y, -max_speed_mm_s, max_speed_mm_s);
  motion.climb_mm_s = static_cast<int32_t>(divide_half_up(climb_mm_s, climb_grain) * climb_grain);
  if (motion.speed_mm_s == 0) return;
  const Angle heading = heading_of(velocity_mm_s.x, velocity_mm_s.z);
  motion.heading = static_cast<Angle>(divide_half_up(heading, heading_grain) * heading_grain);
}

}  // namespace

void apply_report(World& world, Character& character, const Input& input) {
  Presence& presence = *character.presence;
  Pose& pose = presence.state.pose;
  Motion& motion = presence.state.motion;
  Reporting& reporting = presence.controls.reporting;
  const Report& report = *input.report;
  if (pose.seated()) return;

  const ZoneDef& zone = world.zone_def(character);
  if (!zone.contains(report.position)) {
    correct(world, character, fmt::format("The reported position is outside {}.", zone.key));
    return;
  }
  Pose reported_pose = pose;
  reported_pose.swimming = report.swimming;
  Pace pace = character.pace();
  if (world.tick < reporting.former_speed_until && pace.speed_percent > 0)
    pace.speed_percent = std::max(pace.speed_percent, reporting.former_speed_percent);
  const int32_t limit_mm_s =
      speed_limit_mm_s(world.rules(), reported_pose, input.intent.gait, pace);
  if (!spend_credit(world, reporting, ground_distance_mm(reporting.position, report.position),
                    limit_mm_s)) {
    correct(world, character,
            limit_mm_s == 0
                ? "You cannot move just now."
                : fmt::format("You moved faster than {} m/s.", format_milli(limit_mm_s)));
    return;
  }

  if (report.position != reporting.position) character.drifted = true;
  // Whatever velocity it claims, a character that has moved is not holding an action.
  if (ground_distance_mm(reporting.position, report.position) > rounding_mm)
    interrupt_by_motion(world, character);
  reporting.latest_tick = world.tick;
  reporting.position = report.position;
  motion.position = report.position;
  take_velocity(report.velocity_mm_s, limit_mm_s, motion);
  const Angle facing = input.intent.facing;
  const int32_t off_heading = angle_between(motion.heading, facing);
  const bool faces_heading =
      motion.speed_mm_s > 0 && off_heading >= -heading_grain && off_heading <= heading_grain;
  presence.controls.intent = {.facing = faces_heading ? motion.heading : facing};
  pose.swimming = report.swimming;
  if (report.airborne && !pose.airborne()) take_off(world, character);
  if (report.airborne) presence.lands_at = no_tick;
  if (!report.airborne && pose.airborne() && presence.lands_at == no_tick) land(world, character);
}

void note_change_of_speed(const World& world, Character& character, Milli former_percent) {
  if (character.stats.speed_percent >= former_percent) return;
  Reporting& reporting = character.presence->controls.reporting;
  const Milli still_held =
      world.tick < reporting.former_speed_until ? reporting.former_speed_percent : 0;
  reporting.former_speed_percent = std::max(former_percent, still_held);
  reporting.former_speed_until =
      world.tick + std::min<Tick>(world.rules().lag_credit_ticks, max_hearing_ticks);
}

void adopt_server_step(const World& world, Character& character) {
  Presence& presence = *character.presence;
  Reporting& reporting = presence.controls.reporting;
  const Vec3 from = std::exchange(reporting.position, presence.state.motion.position);
  if (world.zone_def(character).movement != MovementMode::reported) return;
  const int32_t limit_mm_s =
      speed_limit_mm_s(world.rules(), presence.state.pose, Gait::sprint, character.pace());
  if (!spend_credit(world, reporting, ground_distance_mm(from, reporting.position), limit_mm_s))
    reporting.credit_us = 0;
}

void step_reported(const World& world, Character& character) {
  Presence& presence = *character.presence;
  Motion& motion = presence.state.motion;
  const Tick silent_ticks = world.tick - presence.controls.reporting.latest_tick;
  const Vec3 from = motion.position;
  motion.target_yaw = presence.controls.intent.facing;
  advance(world.rules(), motion);
  if (silent_ticks == 0) {
    motion.position = from;
  } else if (silent_ticks > max_coasting_ticks ||
             !world.zone_def(character).contains(motion.position)) {
    motion.position = from;
    motion.speed_mm_s = 0;
    motion.climb_mm_s = 0;
  }
}

}  // namespace troupe
