#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "shared/core/random.h"
#include "shared/presence/figure.h"

// Valid public states from a seed, the same under every compiler. Each draw is a statement of its
// own, since the order in which arguments are evaluated is not fixed.
namespace troupe::test {

// Any one of the values, which must not be empty.
template <class Values>
const auto& pick(const Values& values, Random& random) {
  return *(values.begin() + random.below(values.size()));
}

inline Color random_color(Random& random, uint32_t most) {
  Color color{};
  for (uint8_t& channel : color) channel = static_cast<uint8_t>(random.below(most + 1));
  return color;
}

inline void fill_slot(const Content& content, const BodySlot& slot, Random& random,
                      Figure& figure) {
  std::vector<Ref<ItemDef>> fitting;
  for (const ItemDef& item : content.items) {
    const bool goes_here =
        std::find(item.slots.begin(), item.slots.end(), slot.slot) != item.slots.end();
    if (goes_here && item.find_look(figure.body) != nullptr) {
      fitting.push_back(content.items.ref_of(item));
    }
  }
  if (fitting.empty()) return;
  for (uint32_t left = random.below(slot.capacity + 1); left > 0; --left) {
    WornPiece piece{.slot = slot.slot};
    piece.item = pick(fitting, random);
    piece.condition = static_cast<uint8_t>(random.below(content.rules.conditions.size()));
    piece.dyed = random.one_in(4);
    if (piece.dyed) piece.dye = random_color(random, 100);
    wear(figure, piece);
  }
}

inline Figure random_figure(const Content& content, Random& random) {
  const BodyDef& body = pick(content.bodies, random);
  Figure figure{.body = content.bodies.ref_of(body)};
  if (body.states.size() > 0) figure.state = body.states.ref_of(pick(body.states, random));
  for (const Choice& choice : body.choices) {
    figure.options.push_back(static_cast<uint8_t>(random.below(choice.options.size())));
  }
  for (const BodyPart& part : body.parts) {
    figure.colors.push_back(part.colorable ? random_color(random, 255) : part.color);
  }
  figure.scale = body.min_scale + random.below(body.max_scale - body.min_scale + 1);
  for (const BodySlot& slot : body.slots) {
    if (slot.drawn) fill_slot(content, slot, random, figure);
  }
  return figure;
}

// Half are whole sixteenths of a turn, where the ties between directions are.
inline Angle random_angle(Random& random) {
  const uint32_t grain = random.one_in(2) ? full_turn / 16 : 1;
  return static_cast<Angle>(random.below(full_turn) / grain * grain);
}

inline Motion random_motion(const Rules& rules, Random& random) {
  Motion motion;
  for (int32_t* coordinate : {&motion.position.x, &motion.position.y, &motion.position.z}) {
    *coordinate = random.between(-max_coordinate_mm, max_coordinate_mm);
  }
  motion.heading = random_angle(random);
  if (random.one_in(2)) {
    const std::array<int32_t, 4> tops = {2 * rules.moving_above_mm_s, rules.speeds.run_mm_s,
                                         rules.speeds.sprint_mm_s, max_speed_mm_s};
    motion.speed_mm_s = random.between(0, std::min(pick(tops, random), max_speed_mm_s));
  }
  if (random.one_in(8)) motion.climb_mm_s = random.between(-10'000, 10'000);
  motion.yaw = random_angle(random);
  motion.target_yaw = random.one_in(3) ? random_angle(random) : motion.yaw;
  return motion;
}

// At or shortly before `now`, so that what began then may or may not be over.
inline Tick recent_tick(Tick now, Random& random) {
  return std::max<Tick>(now - random.below(ticks_per_second), 0);
}

inline EntityId random_fixture(const Content& content, FixtureKind kind, Random& random) {
  std::vector<EntityId> entities;
  for (size_t index = 0; index < content.fixtures.size(); ++index) {
    if (content.fixtures[index].kind == kind) entities.push_back({index + 1});
  }
  return entities.empty() ? EntityId{} : pick(entities, random);
}

inline Action random_action(const Content& content, Tick now, Random& random) {
  constexpr std::array<ActionKind, 7> kinds = {
      ActionKind::emote, ActionKind::emote, ActionKind::verb,   ActionKind::verb,
      ActionKind::land,  ActionKind::hit,   ActionKind::pick_up};
  Action action{.kind = pick(kinds, random)};
  bool held = false;
  if (action.kind == ActionKind::emote) {
    if (content.emotes.size() == 0) return {};
    const EmoteDef& emote = pick(content.emotes, random);
    action.key = content.emotes.ref_of(emote).index;
    if (emote.enter_state && random.one_in(3)) action.phase = Phase::enter;
    if (emote.exit_state && random.one_in(3)) action.phase = Phase::exit;
    held = emote.duration_ticks == 0 && action.phase == Phase::main;
  } else if (action.kind == ActionKind::verb) {
    if (content.verbs.size() == 0) return {};
    action.key = static_cast<uint16_t>(random.below(content.verbs.size()));
  }
  action.start = recent_tick(now, random);
  if (!held) action.end = action.start + random.between(1, 3 * ticks_per_second);
  return action;
}

inline Pose random_pose(const Content& content, Tick now, Random& random) {
  Pose pose;
  if (random.one_in(2)) {
    const uint32_t stance = random.below(3);
    pose.stance = static_cast<Stance>(stance);
    pose.previous_stance = static_cast<Stance>((stance + 1 + random.below(2)) % 3);
    pose.stance_tick = recent_tick(now, random);
  }
  if (random.one_in(8)) pose.carrying = random_fixture(content, FixtureKind::prop, random);
  if (random.one_in(12)) pose.seat = random_fixture(content, FixtureKind::seat, random);
  const int32_t most = content.rules.max_head_angle;
  pose.head = static_cast<SignedAngle>(random.between(-most, most));
  if (pose.seat) pose.head_yaw = static_cast<SignedAngle>(random.between(-most, most));
  pose.swimming = random.one_in(12);
  pose.guard = random.one_in(6);
  if (random.one_in(12)) pose.jump_tick = recent_tick(now, random);
  if (random.one_in(24)) pose.death_tick = recent_tick(now, random);
  if (random.one_in(2)) pose.action = random_action(content, now, random);
  return pose;
}

// Parts of a pose that play never combines do meet here, which tries the order of priority.
inline PublicState random_state(const Content& content, Tick now, Random& random) {
  PublicState state{.name = "Ann"};
  state.entity = {first_dynamic_entity + random.below(1000)};
  state.figure = random_figure(content, random);
  state.motion = random_motion(content.rules, random);
  state.pose = random_pose(content, now, random);
  state.corpse = state.pose.dead() && random.one_in(2);
  state.event_seq = static_cast<uint32_t>(random.next());
  return state;
}

}  // namespace troupe::test
