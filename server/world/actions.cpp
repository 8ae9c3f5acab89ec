#include "server/world/actions.h"

namespace troupe {

void start_action(const World& world, Character& character, ActionKind kind, uint16_t key,
                  int32_t ticks, Phase phase) {
  interrupt(world, character);
  character.presence->state.pose.action = {kind, key, phase, world.tick,
                                           ticks > 0 ? world.tick + ticks : no_tick};
}

void interrupt(const World& world, Character& character) {
  Presence& presence = *character.presence;
  if (presence.verb) {
    const std::string& name = world.content->verbs[presence.verb->verb].name;
    notify(character, {.kind = "verb_failed", .message = fmt::format("{} was interrupted.", name)});
    presence.verb.reset();
  }
  presence.state.pose.action = {};
}

void interrupt_by_motion(const World& world, Character& character) {
  const VerbDef* verb = verb_in_progress(world, character);
  if (verb == nullptr || !verb->while_moving) interrupt(world, character);
}

void wind_down(const World& world, Character& character) {
  const Action action = character.presence->state.pose.action;
  if (action.kind == ActionKind::emote) {
    if (action.phase == Phase::exit) return;
    const EmoteDef& emote = world.content->emotes.rows[action.key];
    if (emote.exit_ticks > 0) {
      start_action(world, character, ActionKind::emote, action.key, emote.exit_ticks, Phase::exit);
      return;
    }
  }
  interrupt(world, character);
}

void step_action(const World& world, Character& character) {
  const Action action = character.presence->state.pose.action;
  if (action.end == no_tick || world.tick < action.end) return;
  if (action.kind == ActionKind::emote && action.phase == Phase::enter) {
    start_action(world, character, ActionKind::emote, action.key,
                 world.content->emotes.rows[action.key].duration_ticks);
  } else if (action.phase == Phase::main) {
    wind_down(world, character);
  } else {
    interrupt(world, character);
  }
}

const VerbDef* verb_in_progress(const World& world, const Character& character) {
  const Action& action = character.presence->state.pose.action;
  return action.kind == ActionKind::verb ? &world.content->verbs.rows[action.key] : nullptr;
}

}  // namespace troupe
