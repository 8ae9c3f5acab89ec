#include "server/world/placement.h"
#include "shared/sheet/effects.h"
#include "tests/unit/world/scene.h"

namespace troupe::test {
namespace {

class Verbs : public Scene {
 protected:
  Character& ann = arrive("Ann");
};

TEST_F(Verbs, ChoppingGivesALogWhenItsTimeIsUp) {
  place_at(ann, "oak");
  does(ann, cmd::Gather{"oak"});
  wait(seconds(2) - 1);
  EXPECT_EQ(doing(ann), "chop");
  EXPECT_EQ(units(ann, "log"), 10);
  tick();
  EXPECT_EQ(units(ann, "log"), 11);
  EXPECT_EQ(doing(ann), "idle");
  EXPECT_EQ(events(ann), Words{"gather chop"});
  EXPECT_EQ(notices(ann), Words{"verb_done"});
  EXPECT_EQ(deeds.back().cause, (Cause{"Ann", "gather", "request", "", "chop", "oak"}));
}

TEST_F(Verbs, GatheringNeedsANodeInReachAWorkingToolAndRoom) {
  EXPECT_THAT(tries(ann, cmd::Gather{"campfire"}), IsRefused(Error::not_found));
  EXPECT_THAT(tries(ann, cmd::Gather{"oak"}), IsRefused(Error::out_of_reach));
  place_at(ann, "oak");
  grant(ann, "log", 47);
  EXPECT_THAT(tries(ann, cmd::Gather{"oak"}), IsRefused(Error::too_heavy));
  set_base(ann, "str", 10);
  EXPECT_THAT(tries(ann, cmd::Gather{"oak"}), IsRefused(Error::missing_tool));
  EXPECT_EQ(events(ann), Words{});
}

TEST_F(Verbs, HarvestingNeedsNoToolAndTurnsToTheCrop) {
  does(ann, cmd::Unequip{"main_hand"});
  place(ann, {6000, 0, -6000});
  does(ann, cmd::Gather{"wheat"});
  EXPECT_EQ(doing(ann), "harvest");
  wait(seconds(2));
  EXPECT_EQ(units(ann, "wheat"), 1);
  EXPECT_EQ(motion(ann).yaw, angle_from_degrees(90));
}

TEST_F(Verbs, MovingCancelsAVerbAndPreventsOne) {
  place_at(ann, "oak");
  does(ann, cmd::Gather{"oak"});
  wait(seconds(2) - 1);
  does(ann, walk(0, Gait::walk));
  EXPECT_THAT(tries(ann, cmd::Gather{"oak"}), IsRefused(Error::wrong_posture, "stand still"));
  wait(seconds(2));
  EXPECT_EQ(units(ann, "log"), 10);
  EXPECT_EQ(notices(ann), Words{"verb_failed"});
}

TEST_F(Verbs, CraftingAtAStationTurnsMaterialsIntoTheProduct) {
  EXPECT_THAT(tries(ann, cmd::Craft{"bless"}), IsRefused(Error::not_found));
  EXPECT_THAT(tries(ann, cmd::Craft{"iron_ingot"}), IsRefused(Error::out_of_reach, "campfire"));
  place_at(ann, "campfire");
  EXPECT_THAT(tries(ann, cmd::Craft{"strength_potion"}), IsRefused(Error::not_found));
  does(ann, cmd::Craft{"iron_ingot"});
  EXPECT_EQ(doing(ann), "craft");
  wait(seconds(3));
  EXPECT_EQ(units(ann, "iron_ore"), 3);
  EXPECT_EQ(units(ann, "log"), 9);
  EXPECT_EQ(units(ann, "iron_ingot"), 1);
}

TEST_F(Verbs, MaterialsThatLeaveMeanwhileMakeNothingAndCostNothing) {
  place_at(ann, "campfire");
  does(ann, cmd::Craft{"iron_ingot"});
  does(ann, cmd::Drop{item(ann, "log")});
  wait(seconds(3));
  EXPECT_EQ(units(ann, "iron_ore"), 5);
  EXPECT_EQ(units(ann, "iron_ingot"), 0);
  EXPECT_EQ(notices(ann), Words{"verb_failed"});
}

TEST_F(Verbs, APotionIsUsedUpAndHealsUpToTheNewMaximum) {
  EXPECT_THAT(tries(ann, cmd::Use{item(ann, "log")}), IsRefused(Error::bad_request));
  const ItemId potion = grant(ann, "healing_potion", 2);
  wound(ann, 5);
  does(ann, cmd::Use{potion});
  EXPECT_EQ(doing(ann), "consume");
  wait(seconds(1));
  EXPECT_EQ(units(ann, "healing_potion"), 1);
  EXPECT_EQ(vital(ann, "hits"), 85);
}

TEST_F(Verbs, ASpellAppliesAtOnceUntilTheManaRunsOut) {
  does(ann, cmd::Cast{"bless"});
  EXPECT_EQ(doing(ann), "cast");
  EXPECT_EQ(points(ann, "str"), 60);
  EXPECT_EQ(vital(ann, "mana"), 8);
  does(ann, walk(0));
  for (int cast = 0; cast < 4; ++cast) does(ann, cmd::Cast{"curse"});
  EXPECT_EQ(points(ann, "str"), 54);
  EXPECT_THAT(tries(ann, cmd::Cast{"bless"}), IsRefused(Error::no_mana, "costs 2"));
}

TEST_F(Verbs, PlayersAreHarmedOnlyWhereTheZoneAllows) {
  Character& bob = arrive("Bob");
  Character& dummy = arrive_as_resident("Dummy", "villager");
  EXPECT_THAT(tries(ann, cmd::Attack{entity(bob)}), IsRefused(Error::unauthorized));
  EXPECT_THAT(tries(ann, cmd::Cast{"curse", entity(bob)}), IsRefused(Error::unauthorized));
  EXPECT_EQ(vital(ann, "mana"), 10);
  does(ann, cmd::Cast{"bless", entity(bob)});
  EXPECT_EQ(points(bob, "str"), 60);
  EXPECT_THAT(tries(ann, cmd::Attack{entity(dummy)}), IsOk());
  place(ann, {}, "arena");
  EXPECT_THAT(tries(ann, cmd::Cast{"curse", entity(bob)}), IsRefused(Error::not_found));
  place(bob, {}, "arena");
  does(ann, cmd::Cast{"curse", entity(bob)});
  EXPECT_EQ(points(bob, "str"), 54);
}

TEST_F(Verbs, ContentDeclaresVerbsWithTheirOwnEventAndSkill) {
  does(ann, cmd::Perform{"climb"});
  EXPECT_EQ(doing(ann), "climb");
  EXPECT_EQ(events(ann), Words{"climb climb"});
  does(ann, cmd::Perform{"interact"});
  EXPECT_EQ(doing(ann), "interact");
  reload(pack_with(R"([verb.vanish]
kind = "perform"
state = "cast"
duration = 1
requires = { stealth = 50 })"));
  EXPECT_THAT(tries(ann, cmd::Perform{"vanish"}), IsRefused(Error::requirement_unmet, "Stealth"));
}

class Combat : public Verbs {
 protected:
  Combat() {
    place(ann, {}, "arena");
    place(bob, {0, 0, 1000}, "arena");
  }

  int32_t blow() {
    const int32_t before = vital(bob, "hits");
    does(ann, cmd::Attack{entity(bob)});
    wait(seconds(1));
    return before - vital(bob, "hits");
  }

  Character& bob = arrive("Bob");
};

TEST_F(Combat, ABlowLandsOnTheStrikeTickOfTheBody) {
  Character& orc = arrive("Cy", "orc_decayed");
  place(orc, {}, "arena");
  for (const auto& [striker, strike_ticks] : {std::pair{&ann, 8}, std::pair{&orc, 10}}) {
    does(*striker, cmd::Attack{entity(bob)});
    EXPECT_EQ(doing(*striker), "attack");
    wait(strike_ticks - 1);
    EXPECT_EQ(events(bob), Words{});
    tick();
    EXPECT_EQ(events(bob), Words{"hit"});
    EXPECT_EQ(doing(bob), "hit");
  }
}

TEST_F(Combat, ArmorGuardAndBlockEachTakeTheirShare) {
  EXPECT_EQ(blow(), 10);  // 5 + 18 - 12.09
  does(bob, cmd::Guard{true});
  EXPECT_EQ(doing(bob), "guard_idle");
  EXPECT_EQ(blow(), 8);
  does(bob, cmd::Block{});
  EXPECT_EQ(doing(bob), "block");
  EXPECT_EQ(blow(), 2);
  does(bob, cmd::Guard{false});
  does(ann, cmd::Unequip{"main_hand"});
  EXPECT_EQ(blow(), 1);
}

TEST_F(Combat, AnAttackNeedsAnotherInReachAndTheLastBlowOver) {
  EXPECT_THAT(tries(ann, cmd::Attack{entity(ann)}), IsRefused(Error::bad_request));
  does(ann, cmd::Attack{entity(bob)});
  does(ann, cmd::Stop{});
  EXPECT_THAT(tries(ann, cmd::Attack{entity(bob)}), IsRefused(Error::wrong_posture, "busy"));
  wait(seconds(1));
  place(bob, {0, 0, 2001});
  EXPECT_THAT(tries(ann, cmd::Attack{entity(bob)}), IsRefused(Error::out_of_reach));
  EXPECT_EQ(vital(bob, "hits"), 75);
}

TEST_F(Combat, ATargetThatRunsOrLeavesIsMissed) {
  does(ann, cmd::Attack{entity(bob)});
  does(bob, walk(0, Gait::sprint));
  wait(seconds(1));
  place(bob, {0, 0, 1000});
  does(ann, cmd::Attack{entity(bob)});
  leave_world(world, bob);
  wait(seconds(1));
  EXPECT_EQ(vital(bob, "hits"), 75);
  EXPECT_EQ(notices(ann), (Words{"verb_failed", "verb_failed"}));
}

TEST_F(Combat, TheDeadDoNothingAndReviveAtTheSpawnPointWithTheirItems) {
  const std::vector<Item> items = bob.sheet().items;
  wound(bob, 70);
  does(ann, cmd::Attack{entity(bob)});
  wait(8);
  EXPECT_EQ(doing(bob), "die");
  EXPECT_EQ(deeds.back().cause.actor, "Ann");
  EXPECT_EQ(deeds.back().sheets, (std::vector<SheetChange>{{bob.record.id, "death", "arena"}}));
  EXPECT_THAT(tries(bob, walk(0)), IsRefused(Error::dead, "4.95 s"));
  EXPECT_THAT(tries(ann, cmd::Cast{"bless", entity(bob)}), IsRefused(Error::dead));
  wait(seconds(5) - 3);
  EXPECT_TRUE(pose(bob).dead());
  tick();
  EXPECT_EQ(doing(bob), "idle");
  EXPECT_EQ(motion(bob).position, Vec3{});
  EXPECT_EQ(vital(bob, "hits"), 75);
  EXPECT_EQ(bob.sheet().items, items);
  EXPECT_EQ(events(bob), (Words{"hit", "hit", "die", "revive"}));
}

TEST_F(Combat, ACorpseKeepsItsLookForAMinute) {
  const Figure at_death = bob.presence->state.figure;
  wound(bob, 1000);
  wait(seconds(5));
  does(bob, cmd::Equip{item(bob, "robe")});
  ASSERT_EQ(zone("arena").corpses.size(), 1U);
  EXPECT_NE(bob.presence->state.figure, at_death);
  EXPECT_EQ(zone("arena").corpses[0].state.figure, at_death);
  EXPECT_EQ(zone("arena").corpses[0].state.motion.position, (Vec3{0, 0, 1000}));
  wait(seconds(55));
  EXPECT_TRUE(zone("arena").corpses.empty());
}

TEST_F(Combat, LeavingDoesNotSkipTheWaitForRevival) {
  wound(bob, 1000);
  leave_world(world, bob);
  enter_world(world, bob);
  EXPECT_TRUE(pose(bob).dead());
  wait(seconds(5));
  EXPECT_EQ(vital(bob, "hits"), 75);
  EXPECT_EQ(zone("arena").corpses.size(), 1U);
}

using Life = Verbs;

TEST_F(Life, AnEffectRunsOnlyInTheWorldAndIsRefreshedByAnother) {
  does(ann, cmd::Cast{"bless"});
  wait(seconds(30));
  does(ann, cmd::Cast{"bless"});
  leave_world(world, ann);
  wait(seconds(100));
  enter_world(world, ann);
  wait(seconds(60) - 1);
  EXPECT_EQ(points(ann, "str"), 60);
  EXPECT_EQ(vital(ann, "hits"), 80);
  tick();
  EXPECT_EQ(points(ann, "str"), 50);
  EXPECT_EQ(vital(ann, "hits"), 75);
  EXPECT_EQ(notices(ann), Words{"effect_ended"});
}

TEST_F(Life, VitalsRegainOneInFiveSecondsAndNothingByRejoining) {
  wound(ann, 2);
  for (int visit = 0; visit < 3; ++visit) {
    leave_world(world, ann);
    enter_world(world, ann);
    wait(seconds(5) - 1);
  }
  EXPECT_EQ(vital(ann, "hits"), 73);
  tick();
  EXPECT_EQ(vital(ann, "hits"), 74);
  wait(seconds(20));
  EXPECT_EQ(vital(ann, "hits"), 75);
}

TEST_F(Life, TheOwnerIsToldEachTimeAnItemSleepsOrWakes) {
  does(ann, cmd::Cast{"bless"});
  does(ann, cmd::Equip{item(ann, "chainmail_tunic")});
  const Figure in_chainmail = ann.presence->state.figure;
  does(ann, cmd::Cast{"curse"});
  EXPECT_EQ(notices(ann), Words{"dormant"});
  EXPECT_EQ(ann.presence->state.figure, in_chainmail);
  change(ann, op::RemoveEffect{"curse"});
  EXPECT_EQ(notices(ann), Words{"awake"});
  wait(seconds(60));
  EXPECT_EQ(notices(ann), (Words{"effect_ended", "dormant"}));
  does(ann, cmd::Unequip{"body"});
  EXPECT_EQ(notices(ann), Words{});
}

}  // namespace
}  // namespace troupe::test
