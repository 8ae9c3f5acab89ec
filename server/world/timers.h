#pragma once

#include "server/world/world.h"

// The time of effects and cooldowns. In the world they run by ticks. Away from it, cooldowns and
// `offline` effects run by the wall clock, and the rest stand still.
namespace troupe {

// One tick: runs them down, gives what each period brings, and ends those that are over.
void step_timers(World& world, Character& character);

// Before a save: notes when the sheet's times were true.
void record_timers(const World& world, Character& character);

// Catches up with the wall clock, for a character that is not in the world. Periods that pass
// meanwhile give nothing.
void pass_time_away(World& world, Character& character);
// The same for a copy that is only looked at.
void pass_time_away(const Content& content, int64_t now_ms, CharacterRecord& record);

}  // namespace troupe
