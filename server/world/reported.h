#pragma once

#include "server/world/world.h"

// Movement by a game's own physics, held to the zone's bounds and the gait's speed.
namespace troupe {

// A report that breaks either puts the character back at the last good one, in a new epoch.
void apply_report(World& world, Character& character, const Input& input);

// After a step that the server steered. The distance is paid for like a reported one, or a client
// could walk by command while it saved up credit.
void adopt_server_step(const World& world, Character& character);

// Between reports the character coasts, as every replica assumes.
void step_reported(const World& world, Character& character);

// After its stats have changed.
void note_change_of_speed(const World& world, Character& character, Milli former_percent);

}  // namespace troupe
