#include "shared/derive/activity.h"

namespace troupe {
namespace {

// The two directions 45 degrees from each, in the order that they are tried: straight ahead or
// straight back first, else the more forward one, else the left.
constexpr std::array<std::array<Direction, 2>, direction_names.size()> neighbours = {{
    {Direction::fwd_left, Direction::fwd_right},
    {Direction::fwd, Direction::left},
    {Direction::fwd_left, Direction::bwd_left},
    {Direction::bwd, Direction::left},
    {Direction::bwd_left, Direction::bwd_right},
    {Direction::bwd, Direction::right},
    {Direction::fwd_right, Direction::bwd_right},
    {Direction::fwd, Direction::right},
}};

bool has_clip(const AnimationSet& set, Ref<StateDef> state) {
  return !set.by_state[state.index].clip.empty();
}

// None if the state has no direction, or the set has no clip for the ones that may stand in.
Ref<StateDef> other_direction(const EngineStates& states, const AnimationSet& set,
                              Ref<StateDef> state) {
  for (const auto& family : states.moving) {
    for (size_t way = 0; way < family.size(); ++way) {
      if (family[way] != state) continue;
      for (const Direction tried : {neighbours[way][0], neighbours[way][1], Direction::fwd}) {
        const Ref<StateDef> other = family[static_cast<size_t>(tried)];
        if (has_clip(set, other)) return other;
      }
      return {};
    }
  }
  return {};
}

}  // namespace

Ref<StateDef> played_state(const Content& content, const AnimationSet& set, Ref<StateDef> state) {
  // A chain with more steps than there are states has gone round a cycle.
  for (size_t step = 0; state && step < set.by_state.size(); ++step) {
    if (has_clip(set, state)) return state;
    if (const Ref<StateDef> other = other_direction(content.engine_states, set, state)) {
      return other;
    }
    state = set.by_state[state.index].fallback;
  }
  return content.engine_states[EngineState::idle];
}

}  // namespace troupe
