#include "shared/derive/activity.h"

#include <set>

#include "tests/unit/derive/staging.h"

namespace troupe::test {
namespace {

constexpr Tick test_tick = 1000;

PublicState standing(const std::string& body = "human",
                     const std::vector<std::string>& items = {}) {
  return {.figure = dressed(body, items)};
}

PublicState moving(int32_t speed_mm_s, int degrees = 0, const std::string& body = "human") {
  return {.figure = dressed(body),
          .motion = {.heading = angle_from_degrees(degrees), .speed_mm_s = speed_mm_s}};
}

PublicState posed(const Pose& pose, int32_t speed_mm_s = 0) {
  PublicState state = moving(speed_mm_s);
  state.pose = pose;
  return state;
}

Action verb(std::string_view key) {
  return {ActionKind::verb, pack().verbs.find(key).index, Phase::main, test_tick, test_tick + 10};
}

Action emote(std::string_view key, Phase phase = Phase::main) {
  return {ActionKind::emote, pack().emotes.find(key).index, phase, test_tick, no_tick};
}

EntityId fixture(std::string_view key) {
  return pack().find_fixture(pack().zones.find("village"), key);
}

std::string state_of(const PublicState& state, Tick tick = test_tick) {
  return pack().states[activity(pack(), state, tick).state].key;
}

// "STATE CLIP RATE", then "once" unless it loops.
std::string plays(const PublicState& state, const Content& content = pack()) {
  const Activity doing = activity(content, state, test_tick);
  return fmt::format("{} {} {}{}", content.states[doing.state].key, doing.clip,
                     format_milli(doing.rate), doing.loop ? "" : " once");
}

TEST(Priority, EachRowWinsOverAllThatFollow) {
  PublicState state = standing("human", {"torch"});
  state.motion = {.speed_mm_s = 1200, .target_yaw = angle_from_degrees(90)};
  state.pose = {.stance = Stance::crouch,
                .stance_tick = test_tick,
                .carrying = fixture("crate"),
                .seat = fixture("bench_1"),
                .swimming = true,
                .guard = true,
                .jump_tick = test_tick,
                .death_tick = test_tick,
                .action = emote("dance")};
  EXPECT_EQ(plays(state), "die Death01 1 once");
  state.pose.death_tick = no_tick;
  EXPECT_EQ(plays(state), "sit Sitting_Idle_Loop 1");
  state.pose.seat = {};
  EXPECT_EQ(state_of(state), "swim_fwd");
  state.pose.swimming = false;
  EXPECT_EQ(plays(state), "jump_start Jump_Start 1 once");
  state.pose.jump_tick = no_tick;
  EXPECT_EQ(plays(state), "crouch_enter Crouch_Enter 1 once");
  state.pose.stance_tick = no_tick;
  EXPECT_EQ(state_of(state), "crouch_fwd");
  state.motion.speed_mm_s = 0;
  EXPECT_EQ(plays(state), "emote_dance Dance_Loop 1");
  state.pose.action = {};
  EXPECT_EQ(plays(state), "turn_left Turn90_L 1");
  state.motion.target_yaw = 0;
  EXPECT_EQ(plays(state), "crouch_idle Crouch_Idle_Loop 1");
  state.pose.stance = Stance::prone;
  EXPECT_EQ(plays(state), "prone_idle Crawl_Idle_Loop 1");
  state.pose.stance = Stance::stand;
  EXPECT_EQ(plays(state), "carry_idle Idle_Loop 1");
  state.pose.carrying = {};
  EXPECT_EQ(plays(state), "guard_idle Sword_Idle 1");
  state.pose.guard = false;
  EXPECT_EQ(plays(state), "idle_torch Idle_Torch_Loop 1");
  EXPECT_EQ(plays(standing("human", {"lantern"})), "idle_lantern Idle_Lantern_Loop 1");
  EXPECT_EQ(plays(standing()), "idle Idle_Loop 1");
}

TEST(Rows, ASeatsRoleChoosesTheState) {
  EXPECT_EQ(plays(posed({.seat = fixture("cart_driver")})), "sit_driver Driving_Loop 1");
  EXPECT_EQ(plays(posed({.seat = fixture("cart_passenger")})),
            "sit_passenger Sitting_Nodding_Loop 1");
}

TEST(Rows, Swimming) {
  EXPECT_EQ(plays(posed({.swimming = true}, 250)), "swim_idle Swim_Idle_Loop 1");
  EXPECT_EQ(plays(posed({.swimming = true}, 2000)), "swim_fwd Swim_Fwd_Loop 0.917");
}

TEST(Rows, AJumpStartsThenLoops) {
  const Tick start = pack().rules.jump_start_ticks;
  EXPECT_EQ(state_of(posed({.jump_tick = test_tick - start + 1})), "jump_start");
  EXPECT_EQ(plays(posed({.jump_tick = test_tick - start})), "jump_loop Jump_Loop 1");
}

TEST(Rows, EveryStanceChangeLastsEightTicks) {
  using enum Stance;
  const std::vector<std::tuple<Stance, Stance, std::string>> changes = {
      {stand, crouch, "crouch_enter Crouch_Enter"}, {crouch, stand, "crouch_exit Crouch_Exit"},
      {stand, prone, "prone_enter Crawl_Enter"},    {prone, stand, "prone_exit Crawl_Exit"},
      {crouch, prone, "crouch_to_prone Idle_Loop"}, {prone, crouch, "prone_to_crouch Idle_Loop"}};
  for (const auto& [from, to, expected] : changes) {
    const PublicState state =
        posed({.stance = to, .previous_stance = from, .stance_tick = test_tick - 7});
    EXPECT_EQ(plays(state), expected + " 1 once");
    EXPECT_THAT(state_of(state, test_tick + 1), testing::EndsWith("idle"));
  }
}

TEST(Rows, MovingByStanceAndLoad) {
  EXPECT_EQ(state_of(moving(250)), "idle");
  EXPECT_EQ(state_of(moving(251)), "walk_fwd");
  EXPECT_EQ(state_of(posed({.stance = Stance::prone}, 500)), "prone_fwd");
  EXPECT_EQ(state_of(posed({.carrying = fixture("crate")}, 1200)), "carry_move");
}

TEST(Rows, EveryActionHasItsClip) {
  const auto own = [](ActionKind kind) {
    return Action{.kind = kind, .start = test_tick, .end = test_tick + 1};
  };
  const std::vector<std::pair<Action, std::string>> actions = {
      {own(ActionKind::land), "jump_land Jump_Land 1 once"},
      {own(ActionKind::hit), "hit Hit_Chest 1 once"},
      {own(ActionKind::pick_up), "pick_up PickUp_Table 1 once"},
      {verb("strike"), "attack Sword_Regular_A 1 once"},
      {verb("block"), "block Sword_Block 1 once"},
      {verb("bless"), "cast Spell_Simple_Idle_Loop 1"},
      {verb("chop"), "chop TreeChopping_Loop 1"},
      {verb("harvest"), "harvest Farm_Harvest 1 once"},
      {verb("torch"), "craft Fixing_Kneeling 1 once"},
      {verb("drink_healing"), "consume Consume 1 once"},
      {emote("yes"), "emote_yes Yes 1 once"},
      {emote("no"), "emote_no Idle_No_Loop 1 once"},
      {emote("talk"), "emote_talk Idle_Talking_Loop 1"},
      {emote("sit_ground", Phase::enter), "emote_sit_ground_enter GroundSit_Enter 1 once"},
      {emote("sit_ground"), "emote_sit_ground GroundSit_Idle_Loop 1"},
      {emote("sit_ground", Phase::exit), "emote_sit_ground_exit GroundSit_Exit 1 once"}};
  for (const auto& [action, expected] : actions) {
    EXPECT_EQ(plays(posed({.action = action})), expected);
  }
}

TEST(Rows, AnActionCountsFromItsStartUntilItsEnd) {
  const PublicState chopping = posed({.action = verb("chop")});
  EXPECT_EQ(state_of(chopping, test_tick - 1), "idle");
  EXPECT_EQ(state_of(chopping, test_tick + 9), "chop");
  EXPECT_EQ(state_of(chopping, test_tick + 10), "idle");
  EXPECT_EQ(state_of(posed({.action = emote("dance")}), Tick{1} << 40), "emote_dance");
}

TEST(Rows, TurningCountsAboveSeventyDegreesASecond) {
  const auto turning = [](int32_t from, int32_t to) {
    PublicState state = standing();
    state.motion = {.yaw = static_cast<Angle>(from), .target_yaw = static_cast<Angle>(to)};
    return state;
  };
  // 3.5 degrees in one tick is 637.2 units.
  EXPECT_EQ(state_of(turning(0, 637)), "idle");
  EXPECT_EQ(state_of(turning(0, 638)), "turn_left");
  EXPECT_EQ(plays(turning(300, -338)), "turn_right Turn90_R 1");
  Content slow = pack();
  slow.rules.turn_per_tick = 600;
  EXPECT_EQ(plays(turning(0, 20'000), slow), "idle Idle_Loop 1");
}

TEST(Gait, IsTheClosestByRatio) {
  EXPECT_EQ(plays(moving(1200)), "walk_fwd Walk_Loop 1.231");
  EXPECT_EQ(plays(moving(3500)), "run_fwd Jog_Fwd_Loop 0.653");
  EXPECT_EQ(plays(moving(8000)), "sprint_fwd Sprint_Loop 0.97");
  // The geometric means of the native speeds are 2286.04 and 6649.81.
  EXPECT_EQ(state_of(moving(2286)), "walk_fwd");
  EXPECT_EQ(state_of(moving(2287)), "run_fwd");
  EXPECT_EQ(state_of(moving(6649)), "run_fwd");
  EXPECT_EQ(state_of(moving(6650)), "sprint_fwd");
}

TEST(Gait, RateIsHeldToItsRange) {
  EXPECT_EQ(plays(moving(300)), "walk_fwd Walk_Loop 0.4");
  EXPECT_EQ(plays(moving(max_speed_mm_s)), "sprint_fwd Sprint_Loop 2.5");
}

TEST(Gait, RateFollowsTheClipThatIsReallyPlayed) {
  EXPECT_EQ(plays(moving(2300, 0, "round6")), "run_fwd Walk 2.359");
  EXPECT_EQ(plays(moving(8000, 0, "orc")), "sprint_fwd Run 1.493");
  PublicState crouching = moving(1000, 0, "round6");
  crouching.pose.stance = Stance::crouch;
  EXPECT_EQ(plays(crouching), "crouch_fwd Idle 1");
}

TEST(Direction, IsTheHeadingRelativeToTheFacing) {
  for (int step = 0; step < 8; ++step) {
    PublicState state = moving(1200, 300 + 45 * step);
    state.motion.yaw = state.motion.target_yaw = angle_from_degrees(300);
    EXPECT_EQ(plays(state), fmt::format("walk_{} Walk_Loop 1.231", direction_names.at(step)));
  }
  EXPECT_EQ(state_of(moving(3500, 45)), "run_fwd_left");
}

TEST(Direction, ATieGoesToTheMoreForward) {
  for (int step = 0; step < 4; ++step) {
    const int tie = 4096 + 8192 * step;
    const auto at = [](int angle) {
      return static_cast<int>(direction_of(static_cast<Angle>(angle), 0));
    };
    EXPECT_EQ(at(tie), step);
    EXPECT_EQ(at(tie + 1), step + 1);
    EXPECT_EQ(at(-tie), (8 - step) % 8);
    EXPECT_EQ(at(-tie - 1), 7 - step);
  }
}

// The states that stand in for `state`, in order, as each in turn loses its clip.
std::string stand_ins(std::string_view state) {
  AnimationSet set = *pack().animation_sets.get("human");
  for (StateClip& entry : set.by_state) entry.clip = "Clip";
  std::string order;
  while (!order.ends_with("idle")) {
    const Ref<StateDef> played = played_state(pack(), set, pack().states.find(state));
    order += (order.empty() ? "" : " ") + pack().states[played].key;
    set.by_state[played.index].clip.clear();
  }
  return order;
}

TEST(Fallback, TriesNeighboursThenForwardsThenTheSetsFallbackThenIdle) {
  EXPECT_EQ(stand_ins("walk_fwd_left"), "walk_fwd_left walk_fwd walk_left idle");
  EXPECT_EQ(stand_ins("walk_right"), "walk_right walk_fwd_right walk_bwd_right walk_fwd idle");
  EXPECT_EQ(stand_ins("walk_bwd_right"), "walk_bwd_right walk_bwd walk_right walk_fwd idle");
  EXPECT_EQ(stand_ins("run_bwd"),
            "run_bwd run_bwd_left run_bwd_right run_fwd "
            "walk_bwd walk_bwd_left walk_bwd_right walk_fwd idle");
  EXPECT_THAT(stand_ins("sprint_fwd"), testing::HasSubstr("sprint_fwd_right run_fwd "));
  EXPECT_THAT(stand_ins("climb"), testing::StartsWith("climb walk_fwd "));
  EXPECT_THAT(stand_ins("swim_fwd"), testing::StartsWith("swim_fwd walk_fwd "));
  EXPECT_EQ(stand_ins("sit_driver"), "sit_driver sit idle");
}

TEST(Fallback, ACycleEndsAtIdle) {
  AnimationSet set = *pack().animation_sets.get("quadruped");
  const Ref<StateDef> chop = pack().states.find("chop");
  const Ref<StateDef> craft = pack().states.find("craft");
  set.by_state[chop.index].fallback = craft;
  set.by_state[craft.index].fallback = chop;
  EXPECT_EQ(played_state(pack(), set, chop), pack().states.find("idle"));
}

TEST(Fallback, Round6PlaysItsSixClipsForEveryState) {
  const AnimationSet& set = *pack().animation_sets.get("round6");
  std::set<std::string> clips;
  for (const StateDef& state : pack().states) {
    clips.insert(set.by_state[played_state(pack(), set, pack().states.ref_of(state)).index].clip);
  }
  EXPECT_THAT(clips, testing::ElementsAre("Climb", "Idle", "Jump", "Sit", "Walk", "Wield"));
}

TEST(Fallback, LoopingStaysWithTheLogicalState) {
  PublicState state = standing("round6");
  state.pose.death_tick = test_tick;
  EXPECT_EQ(plays(state), "die Idle 1 once");
}

TEST(Elapsed, CountsFromTheStartOfWhatIsPlaying) {
  const auto elapsed = [](const Pose& pose, int32_t speed_mm_s = 0) {
    return activity(pack(), posed(pose, speed_mm_s), test_tick + 5).elapsed_ticks;
  };
  EXPECT_EQ(elapsed({.action = emote("dance")}), 5);
  EXPECT_EQ(elapsed({.jump_tick = test_tick - 2}), 7);
  EXPECT_EQ(elapsed({.death_tick = 0}), test_tick + 5);
  EXPECT_EQ(elapsed({.death_tick = test_tick + 6}), 0);
  EXPECT_EQ(elapsed({.stance = Stance::prone, .stance_tick = test_tick}), 5);
  EXPECT_EQ(elapsed({.action = emote("dance")}, 1200), no_tick);
  EXPECT_EQ(elapsed({}), no_tick);
}

TEST(Posture, AStoopedBodyIsUprightWhileItStrikes) {
  PublicState state{.figure = dressed("orc", {}, "decayed"), .pose = {.action = verb("strike")}};
  EXPECT_EQ(activity(pack(), state, test_tick + 9).posture, "");
  EXPECT_EQ(activity(pack(), state, test_tick + 10).posture, "stooped");
  state.pose.action = verb("block");
  EXPECT_EQ(activity(pack(), state, test_tick).posture, "stooped");
}

TEST(Activity, CarriesTheCrossfadeHeadAndFacing) {
  PublicState state = posed({.head = -900, .head_yaw = 800});
  state.motion.yaw = state.motion.target_yaw = angle_from_degrees(100);
  const Activity doing = activity(pack(), state, test_tick);
  EXPECT_EQ(doing.crossfade_ms, 150);
  EXPECT_EQ(doing.head, -900);
  EXPECT_EQ(doing.head_yaw, 800);
  EXPECT_EQ(doing.facing, Facing::east);
}

// "STATE CLIP", or nothing.
std::string upper_of(const PublicState& state) {
  const UpperLayer upper = activity(pack(), state, test_tick).upper;
  return upper.state ? fmt::format("{} {}", pack().states[upper.state].key, upper.clip) : "";
}

Action cast() {
  const auto spell = std::ranges::find(pack().verbs.rows, VerbKind::cast, &VerbDef::kind);
  return verb(spell->key);
}

TEST(UpperLayer, ShowsWhatTheArmsDoWhenTheStateDoesNot) {
  const std::string casting = "cast Spell_Simple_Idle_Loop";
  EXPECT_EQ(upper_of(posed({.action = cast()}, 5000)), casting);
  EXPECT_EQ(upper_of(posed({.jump_tick = test_tick, .action = cast()})), casting);
  EXPECT_EQ(upper_of(posed({.seat = fixture("bench_1"), .action = cast()})), casting);
  EXPECT_EQ(upper_of(posed({.carrying = {1}}, 5000)), "carry_idle Walk_Carry_Loop");
  EXPECT_EQ(upper_of(posed({.carrying = {1}})), "carry_idle Walk_Carry_Loop") << "over Idle";
  EXPECT_EQ(upper_of(posed({.guard = true}, 5000)), "guard_idle Sword_Idle");

  EXPECT_EQ(upper_of(moving(5000)), "");
  EXPECT_EQ(upper_of(posed({.action = cast()})), "");
  EXPECT_EQ(upper_of(posed({.swimming = true, .guard = true})), "");
  EXPECT_EQ(upper_of(posed({.death_tick = 1, .action = cast()})), "");
  EXPECT_EQ(upper_of(posed({.action = {.kind = ActionKind::land, .start = 1}}, 5000)), "");

  PublicState orc = moving(5000, 0, "orc");
  orc.pose.action = cast();
  EXPECT_EQ(upper_of(orc), "cast ") << "idle's arms would be worse than the run's";
}

TEST(Timing, HasALengthUnlessItIsHeldAndAFadeForEachState) {
  const auto at = [](const Pose& pose, int32_t speed_mm_s = 0) {
    return activity(pack(), posed(pose, speed_mm_s), test_tick + 3);
  };
  EXPECT_EQ(at({.action = cast()}).length_ticks, 10);
  EXPECT_EQ(at({.action = emote("dance")}).length_ticks, no_tick);
  EXPECT_EQ(at({.jump_tick = test_tick}).length_ticks, 4);
  EXPECT_EQ(at({.jump_tick = test_tick - 1}).length_ticks, no_tick);
  EXPECT_EQ(at({.stance = Stance::crouch, .stance_tick = test_tick}).length_ticks, 8);
  const Activity struck =
      at({.action = {ActionKind::hit, no_index, {}, test_tick, test_tick + 6}}, 5000);
  EXPECT_EQ(std::tuple(struck.length_ticks, struck.fade_ms), std::tuple(no_tick, 150));
  EXPECT_EQ(std::tuple(struck.upper.elapsed_ticks, struck.upper.length_ticks, struck.upper.fade_ms),
            std::tuple(3, 6, 50));
  EXPECT_EQ(at({.seat = fixture("bench_1")}).fade_ms, 400);
}

TEST(Stowing, LastsWhileSwimmingSeatedOrCarrying) {
  for (const Pose& pose : {Pose{.swimming = true}, {.seat = fixture("bench_1")}, {.carrying = {1}}})
    EXPECT_TRUE(activity(pack(), posed(pose), test_tick).stowed);
  EXPECT_FALSE(activity(pack(), posed({.guard = true}, 5000), test_tick).stowed);
}

}  // namespace
}  // namespace troupe::test
