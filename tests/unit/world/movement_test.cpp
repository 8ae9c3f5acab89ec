#include "server/world/locomotion.h"
#include "server/world/placement.h"
#include "shared/core/geometry.h"
#include "tests/unit/world/scene.h"

namespace troupe::test {
namespace {

class Walking : public Scene {
 protected:
  int64_t second_of(const cmd::Walk& command) {
    const Vec3 from = motion(ann).position;
    does(ann, command);
    wait(seconds(1) - 1);
    return ground_distance_mm(from, motion(ann).position);
  }

  void finish_goto(const cmd::GoTo& go_to) {
    does(ann, go_to);
    for (Tick waited = 0; motion(ann).speed_mm_s > 0; ++waited) {
      ASSERT_LT(waited, seconds(60));
      tick();
    }
    EXPECT_FALSE(wants_to_move(ann));
  }

  Input input(Tick ahead, int degrees) const {
    return {world.tick + ahead, ann.presence->controls.epoch, walk(degrees).intent};
  }

  Character& ann = arrive("Ann");
};

TEST_F(Walking, EachGaitAndStanceHasItsSpeedAndActivity) {
  EXPECT_EQ(second_of(walk(0, Gait::walk)), 1200);
  EXPECT_EQ(doing(ann), "walk_fwd");
  EXPECT_EQ(second_of(walk(0, Gait::run)), 3500);
  EXPECT_EQ(doing(ann), "run_fwd");
  EXPECT_EQ(second_of(walk(0, Gait::sprint)), 8000);
  EXPECT_EQ(doing(ann), "sprint_fwd");
  does(ann, cmd::SetStance{Stance::crouch});
  EXPECT_EQ(second_of(walk(0, Gait::sprint)), 1000);
  EXPECT_EQ(doing(ann), "crouch_fwd");
  does(ann, cmd::SetStance{Stance::prone});
  EXPECT_EQ(second_of(walk(0, Gait::sprint)), 500);
  EXPECT_EQ(doing(ann), "prone_fwd");
  does(ann, cmd::Stop{});
  EXPECT_EQ(doing(ann), "prone_idle");
}

TEST_F(Walking, FacingIsApartFromHeading) {
  cmd::Walk sidestep = walk(90, Gait::walk);
  sidestep.intent.facing = 0;
  second_of(sidestep);
  EXPECT_EQ(motion(ann).position, (Vec3{1200, 0, 0}));
  EXPECT_EQ(doing(ann), "walk_left");
}

TEST_F(Walking, TurningOnTheSpotTakesTime) {
  does(ann, cmd::Face{angle_from_degrees(90)});
  EXPECT_EQ(doing(ann), "turn_left");
  wait(3);
  EXPECT_EQ(motion(ann).yaw, angle_from_degrees(90));
  EXPECT_EQ(doing(ann), "idle");
  does(ann, cmd::Face{0});
  EXPECT_EQ(doing(ann), "turn_right");
}

TEST_F(Walking, AnOverloadedCharacterOnlyWalks) {
  set_base(ann, "str", 10);
  EXPECT_EQ(second_of(walk(0, Gait::sprint)), 1200);
}

TEST_F(Walking, WaterMakesItSwimUntilItClimbsOut) {
  place(ann, {17'500, 0, 20'000});
  second_of(walk(90));
  EXPECT_EQ(second_of(walk(90, Gait::sprint)), 2000);
  EXPECT_EQ(doing(ann), "swim_fwd");
  does(ann, cmd::Stop{});
  EXPECT_EQ(doing(ann), "swim_idle");
  EXPECT_THAT(tries(ann, cmd::Jump{}), IsRefused(Error::wrong_posture, "swimming"));
  finish_goto({.x_mm = 16'000, .z_mm = 20'000});
  EXPECT_FALSE(pose(ann).swimming);
}

TEST_F(Walking, TheEdgeOfTheZoneHoldsInEveryDirection) {
  for (int degrees = 0; degrees < 360; degrees += 45) {
    const Angle angle = angle_from_degrees(degrees);
    const auto edge = [](int32_t part) { return part > 0 ? 59'000 : part < 0 ? -59'000 : 0; };
    place(ann, {edge(sine(angle)), 0, edge(cosine(angle))});
    second_of(walk(degrees, Gait::sprint));
    EXPECT_TRUE(world.zone_def(ann).contains(motion(ann).position)) << degrees;
    EXPECT_EQ(motion(ann).speed_mm_s, 0) << degrees;
  }
  EXPECT_THAT(tries(ann, cmd::GoTo{.x_mm = 60'000}), IsRefused(Error::out_of_reach, "outside"));
}

TEST_F(Walking, GotoEndsOnThePlaceOrShortOfIt) {
  finish_goto({.x_mm = 7'321, .z_mm = -9'876, .gait = Gait::sprint});
  EXPECT_EQ(motion(ann).position, (Vec3{7'321, 0, -9'876}));
  finish_goto({.short_mm = 1000});
  EXPECT_THAT(ground_distance_mm({}, motion(ann).position),
              testing::AllOf(testing::Ge(995), testing::Le(1005)));
}

TEST_F(Walking, GotoGoesRoundAWallAndGivesUpAtAPlaceInsideOne) {
  place(ann, {-25'000, 0, 20'000});
  finish_goto({.x_mm = -24'000, .z_mm = 22'900});
  EXPECT_THAT(motion(ann).position.z, testing::AllOf(testing::Gt(21'500), testing::Lt(22'000)));
  finish_goto({.x_mm = -24'000, .z_mm = 26'000});
  EXPECT_EQ(motion(ann).position, (Vec3{-24'000, 0, 26'000}));
}

TEST_F(Walking, AnInputWaitsForItsTickAndALateOneAppliesAtOnce) {
  must(accept_input(world, ann, input(3, 90)));
  wait(2);
  EXPECT_EQ(motion(ann).position, Vec3{});
  tick();
  EXPECT_EQ(motion(ann).position, (Vec3{175, 0, 0}));
  must(accept_input(world, ann, input(-2, 0)));
  tick();
  EXPECT_EQ(motion(ann).position, (Vec3{175, 0, 175}));
}

TEST_F(Walking, InputTooFarAheadOrWithAPositionIsRefused) {
  EXPECT_THAT(accept_input(world, ann, input(41, 0)), IsRefused(Error::bad_request));
  Input claim = input(0, 0);
  claim.report.emplace();
  EXPECT_THAT(accept_input(world, ann, claim), IsRefused(Error::bad_request));
}

TEST_F(Walking, ATeleportDropsInputThatWasQueuedOrOnItsWay) {
  must(accept_input(world, ann, input(2, 90)));
  const Input on_its_way = input(6, 90);
  place(ann, {9000, 0, 9000});
  must(accept_input(world, ann, on_its_way));
  wait(10);
  EXPECT_EQ(motion(ann).position, (Vec3{9000, 0, 9000}));
}

TEST_F(Walking, AnImpossibleStoredPlaceGivesTheSpawnPoint) {
  for (const Whereabouts& stored :
       {Whereabouts{"village", {60'000, 0, 0}}, Whereabouts{"village", {INT32_MIN, 0, INT32_MAX}},
        Whereabouts{"village", {-25'000, 0, -25'000}},
        Whereabouts{"village", {1000, INT32_MAX, 1000}},
        Whereabouts{"atlantis", {1000, 0, 1000}}}) {
    leave_world(world, ann);
    ann.record.whereabouts = stored;
    enter_world(world, ann);
    EXPECT_EQ(motion(ann).position, Vec3{});
    EXPECT_EQ(world.zone_def(ann).key, "village");
  }
}

class Reports : public Scene {
 protected:
  static constexpr int32_t sprint_step_mm = 400;

  // The next report of a client that sprints east.
  Input stride(int32_t step_mm = sprint_step_mm) {
    claimed.position.x += step_mm;
    claimed.velocity_mm_s.x = step_mm * ticks_per_second;
    return {.tick = world.tick,
            .epoch = ann.presence->controls.epoch,
            .intent = walk(90, Gait::sprint).intent,
            .report = claimed};
  }

  void send(Tick reports, int32_t step_mm = sprint_step_mm) {
    tick([&] {
      for (Tick sent = 0; sent < reports; ++sent) must(accept_input(world, ann, stride(step_mm)));
    });
  }

  void sprint_for(Tick ticks, int32_t step_mm = sprint_step_mm) {
    for (Tick done = 0; done < ticks; ++done) send(1, step_mm);
  }

  Character& ann = arrive("Ann", "highlander");
  Report claimed;
};

TEST_F(Reports, AStallOfTheServerBringsNoCorrection) {
  sprint_for(seconds(5));
  now.steady_ms += 1000;
  send(seconds(1) + 1);
  sprint_for(seconds(5));
  EXPECT_EQ(notices(ann), Words{});
  EXPECT_EQ(motion(ann).position, claimed.position);
}

TEST_F(Reports, TwoSecondsOfHonestInputAtOnceBringNoCorrection) {
  for (int round = 0; round < 3; ++round) {
    sprint_for(seconds(3));
    wait(seconds(2) - 1);
    send(seconds(2));
  }
  EXPECT_EQ(notices(ann), Words{});
  EXPECT_EQ(motion(ann).position, claimed.position);
  EXPECT_EQ(doing(ann), "sprint_fwd");
}

TEST_F(Reports, SustainedDoubleSpeedIsCaught) {
  sprint_for(seconds(10), 2 * sprint_step_mm);
  EXPECT_THAT(notices(ann), testing::Contains("corrected"));
  EXPECT_LE(motion(ann).position.x, 100'000);  // 10 s and the credit, at 8 m/s
}

TEST_F(Reports, TimeSpentWalkingByCommandEarnsNoCredit) {
  for (int round = 0; round < 5; ++round) {
    does(ann, walk(90, Gait::sprint));
    wait(seconds(2) - 2);
    claimed.position = motion(ann).position;
    send(1, 16'000);
  }
  EXPECT_LE(motion(ann).position.x, 100'000);
}

TEST_F(Reports, APlaceOutsideTheZoneIsNeverTaken) {
  place(ann, {199'800, 0, 0});
  claimed.position = motion(ann).position;
  const uint8_t epoch = ann.presence->controls.epoch;
  send(1, 200);
  EXPECT_EQ(notices(ann), Words{"corrected"});
  EXPECT_NE(ann.presence->controls.epoch, epoch);
  EXPECT_EQ(motion(ann).position, (Vec3{199'800, 0, 0}));
}

TEST_F(Reports, ASilentClientCoastsHalfASecondAndStops) {
  send(1);
  wait(seconds(2));
  EXPECT_EQ(motion(ann).position.x, 11 * sprint_step_mm);
  EXPECT_EQ(doing(ann), "idle");
}

TEST_F(Reports, ItsOwnPhysicsSaysWhenItFliesAndSwims) {
  claimed.airborne = true;
  sprint_for(seconds(2), 0);
  EXPECT_EQ(doing(ann), "jump_loop");
  claimed.airborne = false;
  claimed.swimming = true;
  send(1, 0);
  EXPECT_EQ(doing(ann), "swim_idle");
  EXPECT_EQ(events(ann), (Words{"jump", "land"}));
}

}  // namespace
}  // namespace troupe::test
