#pragma once

#include "server/world/world.h"

namespace troupe {

// Applies it now if it is due or late, and otherwise on its tick.
Result<> accept_input(World& world, Character& character, const Input& input);

// Those whose tick has come. A tick's movement does this too.
void apply_due_inputs(World& world, Character& character);

// Forgets every wish to move, as when the player's connection drops.
void halt(const World& world, Character& character);

bool wants_to_move(const Character& character);

// One tick of movement.
void step_locomotion(World& world, Character& character);

}  // namespace troupe
