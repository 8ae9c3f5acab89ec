#include <gtest/gtest.h>

#include <cmath>

#include "shared/core/geometry.h"
#include "shared/core/random.h"
#include "tests/unit/replication/stage.h"

namespace troupe::test {
namespace {

struct Workload {
  int population = 0;
  int32_t half_side_mm = 0;
  bool twitching = false;
};

// An emote, a jump or a change of stance every 5 s, and another helm every 30 s.
void act(Random& random, Stage& stage, Actor& actor) {
  Pose& pose = actor.state.pose;
  const Tick now = stage.tick + 1;
  if (pose.action.end == now) pose.action = {};
  if (pose.airborne() && now - pose.jump_tick == 12) {
    pose.jump_tick = no_tick;
    pose.action = {.kind = ActionKind::land, .start = now, .end = now + 4};
    stage.emit(actor, EventKind::land);
  }
  if (random.one_in(600))
    put_on(actor.state.figure, random.one_in(2) ? "plate_helm" : "wizards_hat");
  const uint32_t choice = random.below(300);
  if (choice == 0) {
    const auto emote = static_cast<uint16_t>(random.below(pack().emotes.size()));
    pose.action = {.kind = ActionKind::emote, .key = emote, .start = now, .end = now + 40};
    stage.emit(actor, EventKind::emote, emote);
  } else if (choice == 1) {
    pose.jump_tick = now;
    stage.emit(actor, EventKind::jump);
  } else if (choice == 2) {
    pose.previous_stance = pose.stance;
    pose.stance = pose.stance == Stance::stand ? Stance::crouch : Stance::stand;
    pose.stance_tick = now;
    stage.emit(actor, EventKind::stance, static_cast<uint16_t>(pose.stance));
  }
}

void aim(Random& random, PublicState& state) {
  if (random.one_in(20)) {
    state.motion.target_yaw = state.motion.heading = static_cast<Angle>(random.next());
    aim_head(pack().rules, static_cast<SignedAngle>(random.between(-12'000, 12'000)), 0,
             state.pose);
  }
  advance(pack().rules, state.motion);
}

int32_t hill_mm(const Vec3& at) {
  return static_cast<int32_t>(1'500 * std::sin(at.x / 7'000.0) * std::cos(at.z / 9'000.0));
}

// The client's own physics is a little off the step, so nearly every tick needs a correction.
void twitch(Random& random, PublicState& state) {
  Motion& motion = state.motion;
  if (motion.speed_mm_s == 0) return;
  motion.heading = static_cast<Angle>(motion.heading + 64 * random.between(-17, 17));
  motion.target_yaw = motion.heading;
  const int32_t head = state.pose.head + random.between(-546, 546);
  aim_head(pack().rules, static_cast<SignedAngle>(head), 0, state.pose);
  const int32_t before_mm = hill_mm(motion.position);
  advance(pack().rules, motion);
  motion.position.x += random.between(-1, 1);
  motion.position.z += random.between(-1, 1);
  motion.position.y = hill_mm(motion.position);
  motion.climb_mm_s = (motion.position.y - before_mm) * ticks_per_second + random.between(-9, 9);
}

// Over 20 s, for clients near the middle. Checks that they see as many as the workload says.
size_t bytes_per_client_second(const Workload& workload, double visible) {
  constexpr int warm_up_ticks = 20;
  constexpr int seconds = 20;
  Random random(1);
  Stage stage;
  for (int index = 0; index < workload.population; ++index) {
    const bool watches = index < 8;
    const int32_t most_mm = workload.half_side_mm / (watches ? 3 : 1);
    Actor& actor =
        stage.add({random.between(-most_mm, most_mm), 0, random.between(-most_mm, most_mm)});
    actor.state.motion.speed_mm_s = index % 2 == 0 ? pack().rules.speeds.run_mm_s : 0;
    actor.state.motion.heading = static_cast<Angle>(random.next() * 64);
    if (watches) stage.watch(actor, {0, 0, 0});
  }
  double seen = 0;
  for (int step = -warm_up_ticks; step < seconds * ticks_per_second; ++step) {
    for (auto& [entity, actor] : stage.actors) {
      Motion& motion = actor.state.motion;
      if (std::max(std::abs(motion.position.x), std::abs(motion.position.z)) >
          workload.half_side_mm) {
        motion.target_yaw = motion.heading =
            heading_of(-motion.position.x, -motion.position.z) & 0xffc0;
      }
      (workload.twitching ? twitch : aim)(random, actor.state);
      act(random, stage, actor);
    }
    for (Watcher& watcher : stage.watchers) {
      if (workload.twitching || random.one_in(20)) watcher.request.last_input_tick = stage.tick + 1;
      if (step == 0) watcher.bytes = 0;
      if (step >= 0) seen += static_cast<double>(watcher.replica.characters().size());
    }
    stage.publish();
  }
  size_t bytes = 0;
  for (const Watcher& watcher : stage.watchers) {
    EXPECT_EQ(watcher.replica.counters().mismatches, 0);
    bytes += watcher.bytes;
  }
  seen /= static_cast<double>(stage.watchers.size()) * seconds * ticks_per_second;
  EXPECT_NEAR(seen, visible, visible / 10);
  bytes /= stage.watchers.size() * seconds;
  testing::Test::RecordProperty("visible", std::to_string(seen));
  testing::Test::RecordProperty("bytes_per_client_second", std::to_string(bytes));
  return bytes;
}

TEST(Bandwidth, World) {
  EXPECT_LT(bytes_per_client_second({.population = 500, .half_side_mm = 86'000}, 50), 900);
}

TEST(Bandwidth, Plaza) {
  EXPECT_LT(bytes_per_client_second({.population = 200, .half_side_mm = 10'000}, 200), 1'850);
}

TEST(Bandwidth, Twitch) {
  const Workload twitch{.population = 500, .half_side_mm = 86'000, .twitching = true};
  EXPECT_LT(bytes_per_client_second(twitch, 50), 3'500);
}

}  // namespace
}  // namespace troupe::test
