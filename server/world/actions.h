#pragma once

#include "server/world/world.h"

// The one action that a character has in progress.
namespace troupe {

// Replaces any other. A duration of 0 holds it until something ends it.
void start_action(const World& world, Character& character, ActionKind kind, uint16_t key,
                  int32_t ticks, Phase phase = Phase::main);

// Ends the action at once. A verb that has not given its result gives none.
void interrupt(const World& world, Character& character);

// For a character that has moved: the same, unless it is doing a verb that goes on in motion.
void interrupt_by_motion(const World& world, Character& character);

// The same as `interrupt`, but a held emote leaves through its exit.
void wind_down(const World& world, Character& character);

// Ends the action, or moves it to its next phase, when its time is up.
void step_action(const World& world, Character& character);

// Null unless the action in progress is a verb.
const VerbDef* verb_in_progress(const World& world, const Character& character);

}  // namespace troupe
