#include "server/world/locomotion.h"

#include <algorithm>
#include <cstdlib>

#include "server/world/actions.h"
#include "server/world/handlers.h"
#include "server/world/mounts.h"
#include "server/world/paths.h"
#include "server/world/posture.h"
#include "server/world/reach.h"
#include "server/world/reported.h"
#include "shared/core/geometry.h"

namespace troupe {
namespace {

// Steps are rounded to millimetres, so a walk can end this far out.
constexpr int64_t arrival_tolerance_mm = 3;
constexpr int64_t corner_tolerance_mm = 50;
// A smaller error in the heading is left alone, since every change costs each viewer bytes.
constexpr int32_t heading_tolerance = full_turn / 360;
// A follower seeks its way anew only once its target has moved this far.
constexpr int32_t pursuit_slack_mm = 400;

void take_command(Controls& controls, const Intent& intent) {
  controls.intent = intent;
  controls.from_input = false;
  controls.destination.reset();
  controls.pursuit.reset();
  controls.queued.clear();
  controls.reporting.latest_tick = no_tick;
}

void apply_input(World& world, Character& character, const Input& input) {
  Presence& presence = *character.presence;
  Controls& controls = presence.controls;
  controls.last_input_tick = input.tick;
  if (input.epoch != controls.epoch || presence.state.pose.dead()) return;
  aim_head(world.rules(), input.head, input.head_yaw, presence.state.pose);
  controls.destination.reset();
  controls.pursuit.reset();
  if (input.report && !presence.steers) {
    apply_report(world, character, input);
  } else {
    controls.intent = input.intent;
    controls.from_input = true;
    controls.reporting.latest_tick = no_tick;
  }
}

void stand_still(Controls& controls) {
  controls.destination.reset();
  controls.intent.speed_mm_s = 0;
}

// Points the intent at the destination, and slows the last step so that it ends there.
void aim_at_destination(Controls& controls, const Motion& motion) {
  Destination& destination = *controls.destination;
  while (!destination.corners.empty() &&
         ground_distance_mm(motion.position, destination.next()) <= corner_tolerance_mm)
    destination.corners.pop_back();
  const Vec3& next = destination.next();
  const int64_t left_mm =
      ground_distance_mm(motion.position, next) - destination.short_of_next_mm();
  if (left_mm <= arrival_tolerance_mm) {
    stand_still(controls);
    return;
  }
  const Angle heading =
      heading_of(int64_t{next.x} - motion.position.x, int64_t{next.z} - motion.position.z);
  Intent& intent = controls.intent;
  const bool last_step = left_mm * ticks_per_second <= motion.speed_mm_s;
  if (intent.speed_mm_s == 0 || last_step ||
      std::abs(angle_between(intent.heading, heading)) > heading_tolerance) {
    intent.heading = heading;
    intent.facing = heading;
  }
  intent.speed_mm_s =
      static_cast<int32_t>(std::min<int64_t>(left_mm * ticks_per_second, full_speed));
}

void review_progress(const ZoneDef& zone, const Vec3& from, Controls& controls, Motion& motion) {
  const Destination& destination = *controls.destination;
  const Vec3& next = destination.next();
  const bool is_last = destination.corners.empty();
  const int64_t away_mm = ground_distance_mm(motion.position, next);
  if (away_mm <= arrival_tolerance_mm && zone.terrain_at(next) != Terrain::wall)
    motion.position = next;
  // Sliding along a wall gets ever less close, and never there.
  const bool stuck = ground_distance_mm(from, next) - away_mm < arrival_tolerance_mm;
  const bool arrived = is_last && away_mm - destination.short_mm <= arrival_tolerance_mm;
  if (arrived || stuck) stand_still(controls);
}

// Sets the destination by where the target is now. A verb is not broken off for it.
void pursue(World& world, Character& follower) {
  Controls& controls = follower.presence->controls;
  Pursuit& pursuit = *controls.pursuit;
  const Result<Character*> target = find_in_view(world, follower, pursuit.target);
  if (!target) {
    controls.pursuit.reset();
    return stand_still(controls);
  }
  const VerbDef* verb = verb_in_progress(world, follower);
  if (verb != nullptr && !verb->while_moving) return stand_still(controls);
  const ZoneDef& zone = world.zone_def(follower);
  const Vec3& here = footing_of(follower);
  const Vec3 there{footing_of(**target).x, here.y, footing_of(**target).z};
  const bool is_stale =
      pursuit.seen_tick == no_tick ||
      ground_distance_mm(pursuit.seen_at, there) > pursuit_slack_mm ||
      (!controls.destination && world.tick - pursuit.seen_tick >= ticks_per_second / 2);
  if (!is_stale || world.path_tiles_left <= 0) return;
  pursuit.seen_at = there;
  pursuit.seen_tick = world.tick;
  if (ground_distance_mm(here, there) <= pursuit.gap_mm + arrival_tolerance_mm &&
      !is_walled_off(zone, here, there))
    return stand_still(controls);
  Path path = find_path(zone, here, there);
  world.path_tiles_left -= path.tiles_searched;
  controls.destination = Destination{there, pursuit.gap_mm, std::move(path.corners)};
}

// The pilot is the character itself, or its driver.
void step_simulated(World& world, Character& character, Character& pilot) {
  Presence& presence = *character.presence;
  Controls& controls = pilot.presence->controls;
  Motion& motion = presence.state.motion;
  const ZoneDef& zone = world.zone_def(character);
  if (presence.state.pose.airborne() && presence.lands_at == no_tick) land(world, character);
  if (controls.pursuit) pursue(world, pilot);
  if (controls.destination) aim_at_destination(controls, motion);
  Pace pace = character.pace();
  // A driver predicts its mount, and knows only what is public of that.
  if (&pilot != &character)
    pace = {false,
            pilot.stats.speed_percent == 0 ? 0 : presence.state.status.speed_percent.value_or(0)};
  const Vec3 from = motion.position;
  steer(world.rules(), zone, controls.intent, pace, motion, presence.state.pose);
  if (controls.destination) review_progress(zone, from, controls, motion);
  adopt_server_step(world, character);
}

Result<> check_can_steer(const Order& order, std::string_view act) {
  return order.presence().steers ? Result<>() : check_not_seated(order.pose(), act);
}

}  // namespace

Done run(const Order& order, const cmd::Walk& walk) {
  TROUPE_TRY(check_can_steer(order, "move"));
  take_command(order.presence().controls, walk.intent);
  return {};
}

Done run(const Order& order, const cmd::GoTo& go_to) {
  TROUPE_TRY(check_can_steer(order, "move"));
  const Motion& motion = moved_by(order.character).presence->state.motion;
  const Vec3 place{go_to.x_mm, motion.position.y, go_to.z_mm};
  const ZoneDef& zone = order.world.zone_def(order.character);
  if (!zone.contains(place)) {
    return refuse(Error::out_of_reach, "{}, {} is outside {}, which runs from {}, {} to {}, {}.",
                  format_milli(place.x), format_milli(place.z), zone.key, zone.bounds.min_x,
                  zone.bounds.min_z, zone.bounds.max_x, zone.bounds.max_z);
  }
  Controls& controls = order.presence().controls;
  take_command(controls, {.facing = motion.target_yaw, .gait = go_to.gait});
  controls.destination = Destination{place, std::max(go_to.short_mm, 0),
                                     find_path(zone, motion.position, place).corners};
  return {};
}

Done run(const Order& order, const cmd::Follow& follow) {
  TROUPE_TRY(check_can_steer(order, "move"));
  const Result<Character*> target = find_in_view(order.world, order.character, follow.target);
  TROUPE_TRY(target);
  if (*target == &order.character) return refuse(Error::bad_request, "You cannot follow yourself.");
  Controls& controls = order.presence().controls;
  take_command(controls, {.facing = moved_by(order.character).presence->state.motion.target_yaw,
                          .gait = Gait::run});
  controls.pursuit = Pursuit{follow.target, std::max(follow.gap_mm, 0)};
  pursue(order.world, order.character);
  return {};
}

Done run(const Order& order, const cmd::Stop& /*stop*/) {
  Controls& controls = order.presence().controls;
  take_command(controls, {.facing = controls.intent.facing});
  wind_down(order.world, order.character);
  return {};
}

Done run(const Order& order, const cmd::Face& face) {
  TROUPE_TRY(check_can_steer(order, "turn"));
  order.presence().controls.intent.facing = face.yaw;
  return {};
}

void apply_due_inputs(World& world, Character& character) {
  std::vector<Input>& queued = character.presence->controls.queued;
  while (!queued.empty() && queued.front().tick <= world.tick) {
    const Input input = queued.front();
    queued.erase(queued.begin());
    apply_input(world, character, input);
  }
}

Result<> accept_input(World& world, Character& character, const Input& input) {
  Controls& controls = character.presence->controls;
  if (input.epoch != controls.epoch) return {};
  if (input.tick > world.tick + max_input_lead_ticks) {
    return refuse(Error::bad_request, "An input names tick {}, more than {} past the server's {}.",
                  input.tick, max_input_lead_ticks, world.tick);
  }
  const ZoneDef& zone = world.zone_def(character);
  if (input.report && zone.movement != MovementMode::reported) {
    return refuse(Error::bad_request,
                  "The server moves characters in {}; it takes no reported positions.", zone.key);
  }
  apply_due_inputs(world, character);
  // A newer input replaces those that named its tick or a later one.
  std::erase_if(controls.queued, [&](const Input& queued) { return queued.tick >= input.tick; });
  controls.queued.push_back(input);
  apply_due_inputs(world, character);
  return {};
}

void halt(const World& world, Character& character) {
  Presence& presence = *character.presence;
  Motion& motion = presence.state.motion;
  take_command(presence.controls, {.facing = motion.target_yaw});
  motion.speed_mm_s = 0;
  motion.climb_mm_s = 0;
  presence.controls.reporting.position = motion.position;
  if (presence.state.pose.airborne() && presence.lands_at == no_tick) land(world, character);
}

bool wants_to_move(const Character& character) {
  const Presence& presence = *character.presence;
  if (presence.state.pose.seated() || character.stats.speed_percent == 0) return false;
  if (presence.controls.reporting.latest_tick != no_tick)
    return presence.state.motion.speed_mm_s > 0;
  return presence.controls.destination || presence.controls.intent.speed_mm_s > 0;
}

void step_locomotion(World& world, Character& character) {
  Presence& presence = *character.presence;
  apply_due_inputs(world, character);
  if (presence.lands_at != no_tick && world.tick >= presence.lands_at) land(world, character);
  if (presence.state.pose.riding) return;
  const Motion& motion = presence.state.motion;
  const Angle yaw_before = motion.yaw;
  if (Character* driver = driver_of(character)) {
    apply_due_inputs(world, *driver);
    step_simulated(world, character, *driver);
  } else if (presence.controls.reporting.latest_tick == no_tick) {
    step_simulated(world, character, character);
  } else {
    step_reported(world, character);
  }
  if (motion.speed_mm_s > 0) interrupt_by_motion(world, character);
  if (motion.speed_mm_s > 0 || motion.yaw != yaw_before) character.drifted = true;
  carry_riders(world, character);
}

}  // namespace troupe
