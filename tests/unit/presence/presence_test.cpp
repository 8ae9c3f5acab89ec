#include <gtest/gtest.h>

#include "shared/command/figure_of.h"
#include "shared/command/sheet_update.h"
#include "shared/core/random.h"
#include "shared/presence/movement.h"
#include "tests/support/village/village.h"

namespace troupe::test {
namespace {

const ZoneDef& village() {
  return *pack().zones.get("village");
}

Intent running(int degrees) {
  const Angle heading = angle_from_degrees(degrees);
  return {.heading = heading, .facing = heading, .speed_mm_s = full_speed};
}

Motion after(int ticks, const Intent& intent, const Vec3& from, const ZoneDef& zone = village(),
             const Rules& rules = pack().rules) {
  Motion motion{.position = from};
  Pose pose;
  for (int tick = 0; tick < ticks; ++tick) steer(rules, zone, intent, {}, motion, pose);
  return motion;
}

TEST(Step, GoingThereAndBackEndsWhereItBegan) {
  for (int degrees = 0; degrees < 180; degrees += 7) {
    const Vec3 there = after(20, running(degrees), {}).position;
    EXPECT_NE(there, Vec3{});
    EXPECT_EQ(after(20, running(degrees + 180), there).position, Vec3{}) << degrees;
  }
}

TEST(Step, AnySpeedUpToThatOfTheGaitMayBeAskedFor) {
  EXPECT_EQ(after(20, {.speed_mm_s = 2000}, {}).position.z, 2000);
  EXPECT_EQ(after(20, {.speed_mm_s = 9000}, {}).position.z, 3500);
  EXPECT_EQ(after(20, {.speed_mm_s = -1000}, {}).position.z, 0);
}

TEST(Step, ATurnGoesTheShorterWayAtTheTurnRate) {
  EXPECT_EQ(to_millidegrees(after(1, running(170), {}).yaw), 27'000);
  EXPECT_EQ(to_millidegrees(after(1, running(190), {}).yaw), 333'000);
  EXPECT_EQ(after(7, running(190), {}).yaw, angle_from_degrees(190));
}

TEST(Step, AWallStopsAHeadOnRunAndDeflectsASlantingOne) {
  const Vec3 by_the_garden_wall{-30'000, 0, 21'900};
  EXPECT_EQ(after(20, running(0), by_the_garden_wall).position, by_the_garden_wall);
  const Motion sliding = after(20, running(45), by_the_garden_wall);
  EXPECT_EQ(sliding.position.z, 21'900);
  EXPECT_EQ(sliding.heading, angle_from_degrees(90));
  EXPECT_EQ(sliding.speed_mm_s, 2475);
}

TEST(Step, NoSpeedTunnelsThroughAWall) {
  Rules hasty = pack().rules;
  hasty.speeds.run_mm_s = max_speed_mm_s;
  for (int32_t z = 20'000; z < 22'000; z += 100)
    EXPECT_LT(after(5, running(0), {-30'000, 0, z}, village(), hasty).position.z, 22'000);
}

TEST(Step, NobodySlipsBetweenWallsThatTouchAtACorner) {
  const ZoneDef chequers{.bounds = {0, 0, 2, 2},
                         .tiles = {Terrain::ground, Terrain::wall, Terrain::wall, Terrain::ground}};
  const Vec3 end = after(20, running(45), {500, 0, 500}, chequers).position;
  EXPECT_LT(std::max(end.x, end.z), 1000);
}

TEST(Step, AReplicaWithoutCollisionsReproducesEveryStep) {
  Random random(1);
  Motion motion{.position = {-17'000, 0, -19'000}};
  Pose pose;
  Intent intent;
  int deflected = 0;
  for (int tick = 0; tick < 20'000; ++tick) {
    if (tick % 60 == 0) intent = running(random.between(0, 359));
    const Motion before = motion;
    steer(pack().rules, village(), intent, {}, motion, pose);
    Motion replica = motion;
    replica.position = before.position;
    replica.yaw = before.yaw;
    advance(pack().rules, replica);
    ASSERT_EQ(replica, motion);
    ASSERT_NE(village().terrain_at(motion.position), Terrain::wall);
    deflected += motion.heading != intent.heading ? 1 : 0;
  }
  EXPECT_GT(deflected, 0);
}

TEST(Step, TheSeatedAndTheDeadDoNotMove) {
  for (Pose pose : {Pose{.seat = {1}}, Pose{.death_tick = 0}}) {
    Motion motion;
    steer(pack().rules, village(), running(90), {}, motion, pose);
    EXPECT_EQ(motion, Motion{});
  }
}

TEST(Figure, ShowsWhatIsWornAndDrawnAndNothingElse) {
  Sheet sheet = demo_sheet();
  const Figure dressed = figure_of(pack(), sheet);
  std::erase_if(sheet.items,
                [](const Item& item) { return !item.location.worn() || item.key == "gold_ring"; });
  sheet.base.clear();
  EXPECT_EQ(figure_of(pack(), sheet), dressed);
  std::erase_if(sheet.items, [](const Item& item) { return item.key == "leather_cap"; });
  EXPECT_EQ(figure_of(pack(), sheet).worn.size(), dressed.worn.size() - 1);
}

TEST(SheetUpdate, ChangesOnlyTheItemsThatItNamesUnlessItIsWhole) {
  const Sheet before = demo_sheet();
  Sheet changed = before;
  changed.items.erase(changed.items.begin());
  changed.items[3].condition = "worn";
  changed.items.push_back({.id = {999}, .key = "log"});
  changed.vitals["hits"] = 1;
  for (const bool whole : {false, true}) {
    if (whole) changed.base["str"] = 0;
    SheetUpdate update{.whole = whole, .sheet = changed};
    if (!whole) {
      update.sheet = {.vitals = changed.vitals, .items = {changed.items[3], changed.items.back()}};
      update.removed = {before.items.front().id};
    }
    Sheet copy = before;
    apply_sheet_update(update, copy);
    EXPECT_EQ(copy, changed);
  }
}

}  // namespace
}  // namespace troupe::test
