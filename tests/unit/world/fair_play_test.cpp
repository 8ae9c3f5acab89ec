#include "server/world/placement.h"
#include "server/world/reach.h"
#include "server/world/trade.h"
#include "tests/unit/world/scene.h"

namespace troupe::test {
namespace {

// A wall runs along x from 0 to 1, with a gap from z = 4.
constexpr const char* yard = R"(
[zone.yard]
bounds = { from = [-50, -50], to = [50, 50] }
spawn = [-0.2, 0]
pvp = true
max_ground_items = 4
areas = [{ terrain = "wall", from = [0, -4], to = [1, 4] },
         { terrain = "wall", from = [10, 10], to = [11, 11] },
         { terrain = "wall", from = [11, 11], to = [12, 12] }]
[zone.yard.fixture]
stool = { kind = "seat", position = [1.2, 0] }
box = { kind = "prop", position = [1.2, 0] }
field = { kind = "node", verb = "harvest", position = [1.2, 0] }
oven = { kind = "station", role = "fire", position = [1.2, 0] }
[verb.zap]
kind = "cast"
state = "cast"
duration = 3
at_once = true
reach = 12
damage = 20
[verb.conjure]
kind = "cast"
state = "cast"
duration = 3
at_once = true
gives = { wheat = 1 }
[item.doom_ring]
weight = 0
slot = "ring"
modifiers = [{ attribute = "max_hits", percent = -100 }]
)";

class FairPlay : public Scene {
 protected:
  FairPlay() {
    static const std::shared_ptr<const Content> pack = pack_with(yard);
    reload(pack);
    place(ann, {-200, 0, 0}, "yard");
    place(bob, {1200, 0, 0}, "yard");
  }

  Character& ann = arrive("Ann");
  Character& bob = arrive("Bob");
};

TEST_F(FairPlay, NothingReachesThroughAWall) {
  const ItemId lying = does(bob, cmd::Drop{item(bob, "log"), 1});
  for (const Command& command :
       std::vector<Command>{cmd::Take{lying}, cmd::Sit{"stool"}, cmd::Lift{"box"},
                            cmd::Gather{"field"}, cmd::Craft{"torch"}, cmd::Attack{entity(bob)},
                            cmd::Cast{"bless", entity(bob)}, cmd::Trade{entity(bob)}}) {
    EXPECT_THAT(tries(ann, command), IsRefused(Error::out_of_reach, "behind a wall"))
        << name_of(command);
  }
  EXPECT_THAT(tries(bob, cmd::Gather{"field"}), IsOk());
}

TEST_F(FairPlay, ABlowAndATradeEndWhenAWallComesBetween) {
  place(ann, {-200, 0, 4200});
  place(bob, {1200, 0, 4200});
  does(ann, cmd::Trade{entity(bob)});
  does(ann, cmd::Attack{entity(bob)});
  notices(ann);
  place(bob, {1200, 0, 3400});
  wait(seconds(1));
  EXPECT_EQ(notices(ann), (Words{"trade_cancelled", "verb_failed"}));
  EXPECT_EQ(vital(bob, "hits"), 75);
}

TEST_F(FairPlay, ALineIsBlockedAlikeBothWaysAndBetweenWallsThatTouchAtACorner) {
  const ZoneDef& zone = *content().zones.get("yard");
  EXPECT_TRUE(is_walled_off(zone, {10'500, 0, 11'500}, {11'500, 0, 10'500}));
  EXPECT_FALSE(is_walled_off(zone, {9'500, 0, 10'500}, {10'500, 0, 11'500}));
  Random random(1);
  for (int line = 0; line < 2000; ++line) {
    const auto any = [&] { return Vec3{random.between(-3000, 3000), 0, random.between(0, 8000)}; };
    const Vec3 from = any();
    const Vec3 to = any();
    if (!can_stand_at(zone, from) || !can_stand_at(zone, to)) continue;
    int in_wall = 0;
    for (int step = 0; step <= 1000; ++step) {
      in_wall += can_stand_at(zone, {from.x + (to.x - from.x) * step / 1000, 0,
                                     from.z + (to.z - from.z) * step / 1000})
                     ? 0
                     : 1;
    }
    ASSERT_EQ(is_walled_off(zone, from, to), is_walled_off(zone, to, from));
    // Sampling cannot judge a line that only grazes a corner.
    if (in_wall > 3) {
      ASSERT_TRUE(is_walled_off(zone, from, to));
    }
    if (std::min(from.z, to.z) >= 4000 || std::max(from.x, to.x) < 0) {
      ASSERT_FALSE(is_walled_off(zone, from, to));
    }
  }
}

TEST_F(FairPlay, WhatIsOutOfViewIsNotFoundAndNothingIsSaidOfIt) {
  const ItemId lying = does(bob, cmd::Drop{item(bob, "bag")});
  place(ann, {-40'000, 0, 0});
  const Result<ItemId> far = tries(ann, cmd::Take{lying});
  does(bob, cmd::Take{lying});
  EXPECT_EQ(far, tries(ann, cmd::Take{lying}));
  const Result<ItemId> loose = tries(ann, cmd::Lift{"box"});
  EXPECT_THAT(loose, IsRefused(Error::not_found));
  does(bob, cmd::Lift{"box"});
  EXPECT_EQ(loose, tries(ann, cmd::Lift{"box"}));
}

TEST_F(FairPlay, OnlyAnExplicitTimeShortensAnEffect) {
  place(ann, {2000, 0, 0});
  change(bob, op::ApplyEffect{"bless", seconds(3600)});
  does(ann, cmd::Cast{"bless", entity(bob)});
  change(bob, op::ApplyEffect{"bless"});
  EXPECT_EQ(bob.record.sheet.effects.at(0).ticks_left, seconds(3600) - 1);
  change(bob, op::ApplyEffect{"bless", seconds(5)});
  does(ann, cmd::Cast{"bless", entity(bob)});
  EXPECT_EQ(bob.record.sheet.effects.at(0).ticks_left, seconds(60));
}

TEST_F(FairPlay, NoChangeOfTheMaximumKillsAndTheLastPointCanStillBeLost) {
  const ItemId ring = grant(ann, "doom_ring");
  does(ann, cmd::Equip{ring});
  EXPECT_EQ(vital(ann, "hits"), 1);
  does(ann, cmd::Unequip{"ring", ring});
  EXPECT_FALSE(pose(ann).dead());
  does(ann, cmd::Equip{ring});
  wound(ann, 1);
  EXPECT_TRUE(pose(ann).dead());
  wait(seconds(6));
  EXPECT_EQ(vital(ann, "hits"), 1);
}

TEST_F(FairPlay, AVerbThatHurtsOrGivesKeepsItsCasterBusyWhateverItDoes) {
  place(ann, {2000, 0, 0});
  for (const Command& first : {Command{cmd::Cast{"zap", entity(bob)}}, {cmd::Cast{"conjure"}}}) {
    does(ann, first);
    const Tick free_at = world.tick + seconds(3);
    for (const Command& escape : {Command{cmd::Stop{}}, {cmd::Jump{}}, {cmd::Cast{"bless"}}})
      does(ann, escape);
    leave_world(world, ann);
    enter_world(world, ann);
    for (const Command& next : {first, {cmd::Attack{entity(bob)}}, {cmd::Gather{"field"}}})
      EXPECT_THAT(tries(ann, next), IsRefused(Error::wrong_posture, "busy"));
    wait(free_at - world.tick - 1);
  }
  does(ann, cmd::Cast{"conjure"});
}

TEST_F(FairPlay, PvpIsAboutPlayersAlone) {
  Character& guard = arrive_as_resident("Guard", "demo");
  place(ann, {}, "village");
  place(bob, {}, "village");
  EXPECT_THAT(tries(bob, cmd::Attack{entity(ann)}), IsRefused(Error::unauthorized));
  EXPECT_THAT(tries(bob, cmd::Cast{"zap", entity(ann)}), IsRefused(Error::unauthorized));
  does(guard, cmd::Attack{entity(ann)});
  does(ann, cmd::Cast{"curse", entity(guard)});
  wait(seconds(1));
  EXPECT_LT(vital(ann, "hits"), 75);
}

class Requesting : public Scene {
 protected:
  std::string partner_of(const Character& character) const {
    return trade_view(content(), character).partner;
  }

  Character& ann = arrive("Ann");
  Character& bob = arrive("Bob");
  Character& pest = arrive("Pest");
};

TEST_F(Requesting, AnUnansweredTradeLapsesAndAnAnsweredOneDoesNot) {
  does(pest, cmd::Trade{entity(ann)});
  wait(seconds(29));
  does(pest, cmd::Offer{item(pest, "log")});
  EXPECT_EQ(partner_of(ann), "Pest");
  wait(seconds(1));
  EXPECT_EQ(partner_of(ann), "");
  EXPECT_EQ(notices(pest), Words{"trade_cancelled"});
  does(bob, cmd::Trade{entity(ann)});
  does(ann, cmd::Offer{item(ann, "log")});
  wait(seconds(40));
  EXPECT_THAT(tries(pest, cmd::Trade{entity(ann)}), IsRefused(Error::bad_request));
  EXPECT_EQ(partner_of(ann), "Bob");
}

TEST_F(Requesting, APestKeepsNobodyFromTrading) {
  does(pest, cmd::Trade{entity(ann)});
  does(bob, cmd::Trade{entity(ann)});
  for (const Character* victim : {&ann, &bob})
    EXPECT_THAT(tries(pest, cmd::Trade{entity(*victim)}), IsRefused(Error::bad_request));
  EXPECT_EQ(partner_of(ann), "Bob");

  // Fresh guests have not asked before, but cannot part two who have asked each other.
  does(arrive("Guest"), cmd::Trade{entity(ann)});
  does(pest, cmd::Trade{entity(bob)});
  does(ann, cmd::Trade{entity(bob)});
  EXPECT_THAT(tries(arrive("Other"), cmd::Trade{entity(bob)}), IsRefused(Error::bad_request));
  EXPECT_EQ(partner_of(bob), "Ann");
}

TEST_F(FairPlay, LitterGivesWayToADropAndAFewPilesOfAPlayerWhoIsHereDoNot) {
  const ItemId kept = does(ann, cmd::Drop{item(ann, "log"), 1});
  std::vector<ItemId> litter;
  for (const char* name : {"Cy", "Di", "Ed", "Flo", "Gus"}) {
    Character& guest = arrive(name);
    place(guest, {-200, 0, 0}, "yard");
    litter.push_back(does(guest, cmd::Drop{item(guest, "log"), 1}));
    leave_world(world, guest);
  }
  EXPECT_FALSE(zone("yard").ground.contains(litter[3]));
  EXPECT_EQ(deeds.back().cause.reason, "decay");
  for (int dropped = 0; dropped < 3; ++dropped) does(bob, cmd::Drop{item(bob, "log"), 1});
  EXPECT_THAT(tries(bob, cmd::Drop{item(bob, "log"), 1}), IsRefused(Error::container_full));
  does(ann, cmd::Drop{item(ann, "log"), 1});
  EXPECT_TRUE(zone("yard").ground.contains(kept));
  EXPECT_EQ(zone("yard").ground.size(), 4U);
}

TEST_F(FairPlay, GuestsWhoStayPushOutOnlyEachOthersLitter) {
  const ItemId kept = does(ann, cmd::Drop{item(ann, "log"), 1});
  for (const char* name : {"Cy", "Di", "Ed", "Flo", "Gus"}) {
    Character& guest = arrive(name);
    place(guest, {-200, 0, 0}, "yard");
    does(guest, cmd::Drop{item(guest, "log"), 1});
  }
  does(ann, cmd::Take{kept});
}

}  // namespace
}  // namespace troupe::test
