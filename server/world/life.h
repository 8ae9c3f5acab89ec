#pragma once

#include "server/world/world.h"

// Vitals, effects, wounds, death and revival.
namespace troupe {

// Whether its life vital is at 0. This needs no stats, which lag the sheet during a transaction.
bool is_drained(const World& world, const Character& character);

// Each does nothing for a character that is dead or not in the world.
void flinch(const World& world, Character& character);
// Gives whether it died now.
bool die_if_drained(World& world, Character& character);

// One tick of regeneration, of the effects' time and of the wait for revival.
void step_life(World& world, Character& character);

void remove_old_corpses(const World& world, Zone& zone);

}  // namespace troupe
