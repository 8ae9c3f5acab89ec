// Tags, effects, speed and cooldowns, in the keep.
#include "server/world/locomotion.h"
#include "server/world/placement.h"
#include "server/world/timers.h"
#include "tests/unit/world/scene.h"

namespace troupe::test {
namespace {

using Effects = KeepScene;

TEST_F(Effects, FormulasGiveAttributesRegenerationAndHealing) {
  EXPECT_EQ(points(ken, "crit"), 8);
  set_base(ken, "dex", 125);
  set_base(ken, "luck", 41);
  EXPECT_EQ(points(ken, "crit"), 50);

  ken.record.sheet.vitals["focus"] = 0;
  wait(seconds(2));
  EXPECT_EQ(vital(ken, "focus"), 12);

  wound(ken, 40);
  set_base(ken, "level", 3);
  does(ken, cmd::Use{item(ken, "tonic")});
  EXPECT_EQ(vital(ken, "hits"), 50);
}

TEST_F(Effects, AVerbsFormulaReadsBothSidesAndRolls) {
  std::set<std::string> seen;
  for (int round = 0; round < 40; ++round) {
    does(mia, cmd::Cast{"firebolt", entity(ken)});
    wait(10);
    seen.insert(hits(ken).at(0));
    change(ken, op::Restore{"hits", 100});
  }
  // 45 of Int, 1 to 4, and less the knight's one level.
  EXPECT_THAT(seen, testing::ElementsAre("45 by Mia", "46 by Mia", "47 by Mia", "48 by Mia"));
}

TEST_F(Effects, ASpellWhoseFormulaGivesNothingMisses) {
  reload(keep_pack(
             "[verb.spark]\nkind = 'cast'\nduration = 0.5\nreach = 12\ndamage = 'roll(0, 1) * 10'")
             .content);
  std::set<Words> seen;
  for (int round = 0; round < 20; ++round) {
    does(mia, cmd::Cast{"spark", entity(ken)});
    wait(10);
    seen.insert(hits(ken));
    change(ken, op::Restore{"hits", 100});
  }
  EXPECT_THAT(seen, testing::ElementsAre(Words{}, Words{"10 by Mia"}));
}

TEST_F(Effects, AVerbNeedsItsTagsAndNoneThatBarIt) {
  EXPECT_THAT(tries(ken, cmd::Cast{"firebolt", entity(mia)}),
              IsRefused(Error::requirement_unmet, "Mage"));
  does(mia, cmd::Cast{"firebolt", entity(ken)});
  change(mia, op::SetTag{"silenced"});
  wait(seconds(1));
  EXPECT_EQ(notices(mia), Words{"verb_failed"});
  EXPECT_THAT(tries(mia, cmd::Cast{"firebolt", entity(ken)}),
              IsRefused(Error::prevented, "Silenced"));
  EXPECT_EQ(hits(ken), Words{});
}

TEST_F(Effects, AVerbWhileMovingStartsAndGoesOnInMotion) {
  does(mia, walk(90, Gait::walk));
  does(mia, cmd::Cast{"firebolt", entity(ken)});
  does(mia, cmd::Jump{});
  wait(10);
  EXPECT_EQ(hits(ken).size(), 1U);
  EXPECT_THAT(tries(mia, cmd::Perform{"interact"}), IsRefused(Error::wrong_posture));
}

TEST_F(Effects, StacksAddUpToTheMostAndEndTogether) {
  for (const Milli str : {42, 44, 46, 46}) {
    apply(ken, "rage");
    EXPECT_EQ(points(ken, "str"), str);
    wait(seconds(1));
  }
  EXPECT_EQ(come_back(ken).record.sheet.effects.at(0).stacks, 3);
  wait(seconds(9));
  EXPECT_EQ(points(ken, "str"), 40);
}

TEST_F(Effects, OnlyTheHighestRankCountsWhileTheOthersRunOn) {
  apply(ken, "lesser_ward");
  apply(ken, "greater_ward");
  EXPECT_EQ(points(ken, "armor"), 5);
  EXPECT_EQ(tags(ken), (Words{"antidote", "knight"}));
  wait(seconds(5));
  EXPECT_EQ(points(ken, "armor"), 2);
  EXPECT_EQ(tags(ken), Words{"knight"});
  EXPECT_EQ(ken.record.sheet.effects.at(0).ticks_left, seconds(15));
}

TEST_F(Effects, ABarredEffectIsRefusedButTheBlowThatCarriesItLands) {
  apply(ken, "greater_ward");
  EXPECT_THAT(run({{"Ken", op::ApplyEffect{"poison"}}}), IsRefused(Error::prevented));
  EXPECT_THAT(tries(mia, cmd::Cast{"envenom", entity(ken)}), IsRefused(Error::prevented));
  reload(keep_pack("[verb.envenom]\ndamage = 8").content);
  does(mia, cmd::Cast{"envenom", entity(ken)});
  EXPECT_EQ(hits(ken), Words{"3 by Mia"});
  EXPECT_EQ(find_effect(ken.record.sheet, "poison"), nullptr);
}

TEST_F(Effects, PoisonStrikesAfterEachWholePeriodThroughArmorAndInterruptsNothing) {
  apply(ken, "lesser_ward");
  does(mia, cmd::Cast{"envenom", entity(ken)});
  does(ken, cmd::Emote{"dance"});
  wait(seconds(2) - 2);
  EXPECT_EQ(hits(ken), Words{});
  wait(1);
  EXPECT_EQ(hits(ken), Words{"10 by Mia"});
  EXPECT_EQ(doing(ken), "emote_dance");
  wait(seconds(10));
  EXPECT_EQ(hits(ken), (Words{"10 by Mia", "10 by Mia"}));
}

TEST_F(Effects, RenewingPoisonKeepsItsBeatAndEachStackHurts) {
  does(mia, cmd::Cast{"envenom", entity(ken)});
  wait(seconds(1) + 9);
  does(mia, cmd::Cast{"envenom", entity(ken)});
  wait(10);
  EXPECT_EQ(hits(ken), Words{"20 by Mia"});
}

TEST_F(Effects, PoisonKeepsItsSourcesStrengthAndCreditsItWithTheDeath) {
  wound(ken, 55);
  does(mia, cmd::Cast{"envenom", entity(ken)});
  set_base(mia, "int", 10);
  place(mia, {}, "village");
  hits(ken);
  come_back(ken);
  wait(seconds(4));
  EXPECT_EQ(hits(ken), (Words{"10", "10"}));
  ASSERT_TRUE(pose(ken).dead());
  EXPECT_EQ(deeds.back().sheets.at(0).field, "death");
  EXPECT_EQ(deeds.back().cause, (Cause{"Mia", "poison"}));
}

TEST_F(Effects, PoisonIsNoWayRoundAPeacefulZone) {
  place(ken, {}, "village");
  place(mia, {}, "village");
  EXPECT_THAT(tries(mia, cmd::Cast{"envenom", entity(ken)}), IsRefused(Error::unauthorized));
}

TEST_F(Effects, AnItemsEffectLastsWhileItIsActiveAndStartsAWholePeriod) {
  wound(mia, 20);
  for (int round = 0; round < 3; ++round) {
    does(mia, cmd::Equip{item(mia, "troll_ring")});
    wait(10);
    does(mia, cmd::Unequip{"ring"});
    wait(1);
  }
  EXPECT_EQ(vital(mia, "hits"), 40);
  does(mia, cmd::Equip{item(mia, "troll_ring")});
  wait(seconds(2));
  EXPECT_EQ(vital(mia, "hits"), 44);
  EXPECT_THAT(run({{"Mia", op::ApplyEffect{"mending"}}}),
              IsRefused(Error::bad_request, "duration"));
}

TEST_F(Effects, OnlyOfflineEffectsAndCooldownsRunWhileAway) {
  apply(ken, "well_fed");
  apply(ken, "rage");
  does(ken, cmd::Use{item(ken, "tonic")});
  come_back(ken, 2950);
  EXPECT_EQ(find_effect(ken.record.sheet, "well_fed")->ticks_left, seconds(3597) - 1);
  EXPECT_EQ(find_effect(ken.record.sheet, "rage")->ticks_left, seconds(10) - 1);
  EXPECT_THAT(tries(ken, cmd::Use{item(ken, "tonic")}), IsRefused(Error::on_cooldown, "4.95 s"));

  come_back(ken, 3'600'000);
  EXPECT_EQ(points(ken, "luck"), 40);
  EXPECT_EQ(points(ken, "str"), 42);
  does(ken, cmd::Use{item(ken, "tonic")});
}

TEST_F(Effects, AClockInDoubtEndsNothingThatRunsWhileAway) {
  apply(ken, "well_fed");
  now.settled_ms = now.wall_ms;
  come_back(ken, 864'000'000);
  EXPECT_EQ(points(ken, "luck"), 45);
}

TEST_F(Effects, ACooldownFromJustAfterALongStopIsNotCutByThatStop) {
  now.settled_ms = now.wall_ms - 3'600'000;
  does(ken, cmd::Use{item(ken, "tonic")});
  leave_world(world, ken);
  tick();
  pass_time_away(world, ken);
  now.settled_ms.reset();
  tick();
  enter_world(world, ken);
  EXPECT_THAT(tries(ken, cmd::Use{item(ken, "tonic")}), IsRefused(Error::on_cooldown));
}

TEST_F(Effects, ACooldownIsSharedByItsGroupAndStartsWithTheResult) {
  const cmd::Use sip{item(ken, "elixir")};
  does(ken, sip);
  EXPECT_THAT(tries(ken, cmd::Use{item(ken, "tonic")}), IsRefused(Error::on_cooldown));
  does(ken, cmd::Stop{});
  does(ken, sip);
  wait(seconds(1) + seconds(3) - 2);
  EXPECT_THAT(tries(ken, sip), IsRefused(Error::on_cooldown, "0.05 s"));
  does(ken, cmd::Use{item(ken, "tonic")});
  EXPECT_EQ(units(ken, "elixir"), 4);
}

TEST_F(Effects, SpeedIsAPercentOfEveryGait) {
  apply(ken, "haste");
  apply(mia, "slow");
  does(ken, walk(90));
  does(mia, walk(90, Gait::walk));
  EXPECT_EQ(motion(ken).speed_mm_s, 5250);
  EXPECT_EQ(motion(mia).speed_mm_s, 600);
  does(ken, cmd::SetStance{Stance::crouch});
  EXPECT_EQ(motion(ken).speed_mm_s, 1500);
}

TEST_F(Effects, AStunEndsWhatIsUnderWayAndPreventsAllThreeKinds) {
  does(ken, cmd::Trade{entity(mia)});
  does(ken, cmd::Open{"bank"});
  does(ken, cmd::Guard{true});
  does(ken, cmd::Use{item(ken, "elixir")});
  does(mia, cmd::Cast{"bash", entity(ken)});
  EXPECT_THAT(notices(ken), testing::UnorderedElementsAre("trade_cancelled", "verb_failed"));
  EXPECT_FALSE(pose(ken).guard);
  EXPECT_EQ(ken.presence->open_chest, nullptr);
  for (const Command& command : std::vector<Command>{
           walk(0), cmd::GoTo{5000}, cmd::Jump{}, cmd::Attack{entity(mia)}, cmd::Block{},
           cmd::Guard{true}, cmd::Use{item(ken, "tonic")}, cmd::Equip{item(ken, "keep_helm")},
           cmd::Drop{item(ken, "ruby")}, cmd::Open{"bank"}, cmd::Trade{entity(mia)}}) {
    EXPECT_THAT(tries(ken, command), IsRefused(Error::prevented, "Stunned")) << name_of(command);
  }
  does(ken, cmd::Stop{});
  wait(seconds(2));
  does(ken, cmd::Equip{item(ken, "keep_helm")});
  EXPECT_EQ(units(ken, "elixir"), 5);
}

TEST_F(Effects, RootsEndAWalkButAHeldKeyGoesOnAfterwards) {
  does(ken, walk(90));
  must(accept_input(
      world, mia,
      {.tick = world.tick, .epoch = mia.presence->controls.epoch, .intent = walk(90).intent}));
  wait(2);
  const Vec3 caught = motion(mia).position;
  apply(ken, "roots");
  apply(mia, "roots");
  does(mia, cmd::Perform{"interact"});
  wait(seconds(2) - 2);
  EXPECT_EQ(motion(mia).position, caught);
  wait(1);
  EXPECT_EQ(motion(mia).speed_mm_s, 3500);
  EXPECT_EQ(motion(ken).speed_mm_s, 0);
}

class Reported : public KeepScene {
 protected:
  Reported() { place(ken, {}, "moor"); }

  // Gives how many ticks it ran before it was corrected, if it was.
  std::optional<Tick> run_at(int32_t mm_s, Tick ticks) {
    for (Tick ran = 0; ran < ticks; ++ran) {
      const Report report{{motion(ken).position.x + mm_s / ticks_per_second, 0, 0}, {mm_s, 0, 0}};
      tick([&] {
        must(accept_input(
            world, ken,
            {.tick = world.tick, .epoch = ken.presence->controls.epoch, .report = report}));
      });
      const Words told = notices(ken);
      if (std::find(told.begin(), told.end(), "corrected") != told.end()) return ran;
    }
    return std::nullopt;
  }
};

TEST_F(Reported, HonestHasteGoesThroughAndTheSameSpeedWithoutItIsCaught) {
  apply(ken, "haste", seconds(30));
  EXPECT_EQ(run_at(5250, seconds(30)), std::nullopt);
  // A second of grace, and two seconds of credit that run out at half a second each second.
  EXPECT_THAT(run_at(5250, seconds(30)), testing::Optional(testing::Lt(seconds(6))));
}

TEST_F(Reported, ACheatIsCaughtUnderHasteToo) {
  apply(ken, "haste", seconds(30));
  EXPECT_THAT(run_at(7000, seconds(30)), testing::Optional(testing::Lt(seconds(7))));
}

TEST_F(Reported, OneWhoHearsLateOfEachSlowingIsNeverCorrected) {
  for (int round = 0; round < 12; ++round) {
    apply(ken, "slow", seconds(2));
    ASSERT_EQ(run_at(3500, 9), std::nullopt);
    ASSERT_EQ(run_at(1750, seconds(2) - 9), std::nullopt);
    ASSERT_EQ(run_at(3500, seconds(1)), std::nullopt);
  }
}

TEST_F(Reported, NobodyMovesWhileStunned) {
  apply(ken, "stun");
  EXPECT_EQ(run_at(3500, 5), 0);
  EXPECT_EQ(run_at(0, 5), std::nullopt);
  EXPECT_EQ(motion(ken).position, Vec3{});
}

TEST_F(Effects, ObserversGetOnlyWhatIsPublic) {
  const Status& status = ken.presence->state.status;
  EXPECT_EQ(status.vitals, std::vector<uint8_t>{100});
  wound(ken, 9);
  EXPECT_EQ(status.vitals, std::vector<uint8_t>{87});
  wait(seconds(5));
  EXPECT_EQ(status.vitals, std::vector<uint8_t>{88});
  set_base(ken, "str", 125);
  wound(ken, 61);
  EXPECT_EQ(status.vitals, std::vector<uint8_t>{1}) << "1 of 112 is not nothing";

  for (const char* effect : {"haste", "slow", "greater_ward", "roots"}) apply(ken, effect);
  EXPECT_EQ(status.effects, std::vector{content().effects.find("haste")});
  EXPECT_EQ(status.tags,
            (std::vector{content().tags.find("knight"), content().tags.find("rooted")}));
  EXPECT_EQ(mia.presence->state.status, (Status{.vitals = {100}}));
}

}  // namespace
}  // namespace troupe::test
