#include "shared/derive/activity.h"

#include <algorithm>
#include <cstdlib>

#include "shared/presence/movement.h"

namespace troupe {
namespace {

struct Subject {
  const Content& content;
  const AnimationSet& set;
  const Figure& figure;
  const Motion& motion;
  const Pose& pose;
  Tick tick;

  Ref<StateDef> state(EngineState which) const { return content.engine_states[which]; }
  bool moving() const { return motion.speed_mm_s > content.rules.moving_above_mm_s; }
  bool acting() const {
    const Action& action = pose.action;
    return action.kind != ActionKind::none && action.start <= tick &&
           (action.end == no_tick || tick < action.end);
  }
};

// What one row of the priority table gives. It has no state if the row does not apply.
struct Doing {
  Ref<StateDef> state;
  Tick since = no_tick;
  Tick length = no_tick;
};

Doing dying(const Subject& who) {
  if (!who.pose.dead()) return {};
  return {who.state(EngineState::die), who.pose.death_tick};
}

Doing sitting(const Subject& who) {
  if (who.pose.riding) return {who.pose.riding.def(who.content).state};
  if (!who.pose.seat) return {};
  const FixtureDef* seat = who.content.fixture(who.pose.seat);
  return seat != nullptr ? Doing{seat->state} : Doing{};
}

Doing swimming(const Subject& who) {
  if (!who.pose.swimming) return {};
  return {who.state(who.moving() ? EngineState::swim_fwd : EngineState::swim_idle)};
}

Doing jumping(const Subject& who) {
  if (!who.pose.airborne()) return {};
  const Tick since = who.pose.jump_tick;
  const Tick take_off = who.content.rules.jump_start_ticks;
  if (who.tick - since < take_off) return {who.state(EngineState::jump_start), since, take_off};
  return {who.state(EngineState::jump_loop), since};
}

EngineState transition(Stance from, Stance to) {
  if (from == Stance::stand) {
    return to == Stance::crouch ? EngineState::crouch_enter : EngineState::prone_enter;
  }
  if (from == Stance::crouch) {
    return to == Stance::stand ? EngineState::crouch_exit : EngineState::crouch_to_prone;
  }
  return to == Stance::stand ? EngineState::prone_exit : EngineState::prone_to_crouch;
}

Doing changing_stance(const Subject& who) {
  const Pose& pose = who.pose;
  if (pose.stance_tick == no_tick || pose.stance == pose.previous_stance) return {};
  const Tick elapsed = who.tick - pose.stance_tick;
  if (elapsed < 0 || elapsed >= who.content.rules.stance_change_ticks) return {};
  return {who.state(transition(pose.previous_stance, pose.stance)), pose.stance_tick,
          who.content.rules.stance_change_ticks};
}

// The gait whose native speed is closest by ratio. A tie goes to the earlier of walk, run, sprint.
Locomotion gait_of(const Subject& who) {
  const int64_t speed = who.motion.speed_mm_s;
  Locomotion best = Locomotion::walk;
  int64_t best_high = 1;  // the best ratio so far is high over low, and starts at infinity
  int64_t best_low = 0;
  for (const Locomotion gait : {Locomotion::walk, Locomotion::run, Locomotion::sprint}) {
    const Ref<StateDef> forwards = who.content.engine_states.at(gait, Direction::fwd);
    const int64_t native = who.set.by_state[forwards.index].native_mm_s;
    const int64_t high = std::max(speed, native);
    const int64_t low = std::min(speed, native);
    if (high * best_low >= best_high * low) continue;
    best = gait;
    best_high = high;
    best_low = low;
  }
  return best;
}

Doing travelling(const Subject& who) {
  if (!who.moving()) return {};
  const EngineStates& states = who.content.engine_states;
  const Direction direction = direction_of(who.motion.heading, who.motion.yaw);
  if (who.pose.stance == Stance::crouch) return {states.at(Locomotion::crouch, direction)};
  if (who.pose.stance == Stance::prone) return {states.at(Locomotion::prone, direction)};
  if (who.pose.carrying) return {states[EngineState::carry_move]};
  return {states.at(gait_of(who), direction)};
}

Ref<StateDef> emote_state(const EmoteDef& emote, Phase phase) {
  if (phase == Phase::enter && emote.enter_state) return emote.enter_state;
  if (phase == Phase::exit && emote.exit_state) return emote.exit_state;
  return emote.state;
}

Ref<StateDef> action_state(const Subject& who, const Action& action) {
  switch (action.kind) {
    case ActionKind::emote:
      return emote_state(who.content.emotes[{action.key}], action.phase);
    case ActionKind::verb:
      return who.content.verbs[{action.key}].state;
    case ActionKind::land:
      return who.state(EngineState::jump_land);
    case ActionKind::hit:
      return who.state(EngineState::hit);
    case ActionKind::pick_up:
      return who.state(EngineState::pick_up);
    case ActionKind::none:
      break;
  }
  return {};
}

Doing acting(const Subject& who) {
  if (!who.acting()) return {};
  const Action& action = who.pose.action;
  return {action_state(who, action), action.start,
          action.end == no_tick ? no_tick : action.end - action.start};
}

Doing turning(const Subject& who) {
  if (who.motion.yaw == who.motion.target_yaw) return {};
  Motion next = who.motion;
  advance(who.content.rules, next);
  const int32_t step = angle_between(who.motion.yaw, next.yaw);
  if (std::abs(step) * ticks_per_second <= who.content.rules.turning_above_per_s) return {};
  return {who.state(step > 0 ? EngineState::turn_left : EngineState::turn_right)};
}

Doing resting(const Subject& who) {
  if (who.pose.stance == Stance::crouch) return {who.state(EngineState::crouch_idle)};
  if (who.pose.stance == Stance::prone) return {who.state(EngineState::prone_idle)};
  if (who.pose.carrying) return {who.state(EngineState::carry_idle)};
  if (who.pose.guard) return {who.state(EngineState::guard_idle)};
  for (const WornPiece& piece : who.figure.worn) {
    if (const Ref<StateDef> own = who.content.items[piece.item].idle_state) return {own};
  }
  return {who.state(EngineState::idle)};
}

Doing first_that_applies(const Subject& who) {
  for (const auto row :
       {dying, sitting, swimming, jumping, changing_stance, travelling, acting, turning}) {
    if (const Doing doing = row(who); doing.state) return doing;
  }
  return resting(who);
}

// The arms of a walk with a load are those of standing with one, for a set that lacks the latter.
bool borrows_arms(const Subject& who, Ref<StateDef> state) {
  return state == who.state(EngineState::carry_idle) &&
         played_state(who.content, who.set, state) == who.state(EngineState::idle) &&
         !who.set.by_state[who.state(EngineState::carry_move).index].clip.empty();
}

// What the arms do that `below` does not show. A landing is all in the legs.
Doing above(const Subject& who, const Doing& below) {
  if (who.pose.dead()) return {};
  if (const Doing action = acting(who); action.state && who.pose.action.kind != ActionKind::land)
    return action.state != below.state ? action : Doing{};
  if (!who.pose.carrying && !who.pose.guard) return {};
  const Ref<StateDef> held =
      who.state(who.pose.carrying ? EngineState::carry_idle : EngineState::guard_idle);
  const bool shown = held == below.state && !borrows_arms(who, held);
  return shown || who.pose.swimming ? Doing{} : Doing{held};
}

Tick elapsed_in(const Subject& who, const Doing& doing) {
  return doing.since == no_tick ? no_tick : std::max<Tick>(who.tick - doing.since, 0);
}

int32_t fade_into(const Content& content, Ref<StateDef> state) {
  return content.states[state].fade_ms.value_or(content.rules.crossfade_ms);
}

UpperLayer upper_layer(const Subject& who, const Doing& below) {
  const Doing doing = above(who, below);
  if (!doing.state) return {};
  const Ref<StateDef> idle = who.state(EngineState::idle);
  const Ref<StateDef> played = borrows_arms(who, doing.state)
                                   ? who.state(EngineState::carry_move)
                                   : played_state(who.content, who.set, doing.state);
  return {.state = doing.state,
          .played = played,
          .clip = played != idle ? std::string_view(who.set.by_state[played.index].clip) : "",
          .loop = who.content.states[doing.state].loop,
          .elapsed_ticks = elapsed_in(who, doing),
          .length_ticks = doing.length,
          .fade_ms = fade_into(who.content, doing.state)};
}

Milli rate_of(const Rules& rules, int32_t speed_mm_s, int32_t native_mm_s) {
  if (native_mm_s <= 0) return milli_one;
  return std::clamp(divide_half_up(speed_mm_s * milli_one, native_mm_s), rules.min_rate,
                    rules.max_rate);
}

std::string_view posture_of(const Subject& who, const BodyDef& body) {
  if (!who.figure.state) return {};
  const Action& action = who.pose.action;
  const bool striking = action.kind == ActionKind::verb && who.acting() &&
                        who.content.verbs[{action.key}].kind == VerbKind::attack;
  return striking ? std::string_view() : body.states[who.figure.state].posture;
}

// Eighths of a turn to the left, 0 to 7. A tie goes to the one nearer 0.
uint8_t nearest_eighth(int32_t angle) {
  constexpr int32_t eighth = full_turn / 8;
  const int32_t steps = (std::abs(angle) + eighth / 2 - 1) / eighth;
  return static_cast<uint8_t>(angle >= 0 ? steps : (8 - steps) % 8);
}

}  // namespace

Direction direction_of(Angle heading, Angle yaw) {
  return static_cast<Direction>(nearest_eighth(angle_between(yaw, heading)));
}

Activity activity(const Content& content, const PublicState& state, Tick tick) {
  const BodyDef& body = content.bodies[state.figure.body];
  const AnimationSet& set = content.animation_sets[body.animation_set];
  const Subject who{content, set, state.figure, state.motion, state.pose, tick};
  const Doing doing = first_that_applies(who);
  const Ref<StateDef> played = played_state(content, set, doing.state);
  const StateClip& clip = set.by_state[played.index];
  return {
      .state = doing.state,
      .played = played,
      .clip = clip.clip,
      .rate = rate_of(content.rules, state.motion.speed_mm_s, clip.native_mm_s),
      .loop = content.states[doing.state].loop,
      .elapsed_ticks = elapsed_in(who, doing),
      .crossfade_ms = content.rules.crossfade_ms,
      .posture = posture_of(who, body),
      .head = state.pose.head,
      .head_yaw = state.pose.head_yaw,
      .facing = static_cast<Facing>(nearest_eighth(angle_between(0, state.motion.yaw))),
      .length_ticks = doing.length,
      .fade_ms = fade_into(content, doing.state),
      .upper = upper_layer(who, doing),
      .stowed = state.pose.swimming || state.pose.seated() || state.pose.carrying,
  };
}

}  // namespace troupe
