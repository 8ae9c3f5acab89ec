#pragma once

#include "server/world/world.h"

// Stance, jumps, seats, props, the head and emotes.
namespace troupe {

// Gives `wrong_posture`, as in "You cannot jump while seated."
Result<> check_not_seated(const Pose& pose, std::string_view act);
// For a seat of any kind.
Result<> check_can_sit(const Character& character, std::string_view act);
// Gives `prevented`, for what others could not help seeing.
Result<> check_not_hidden(const Character& character, std::string_view act);

void take_off(World& world, Character& character);
void land(const World& world, Character& character);

// Each does nothing for a character that has none.
void release_seat(World& world, Character& character);
void release_prop(World& world, Character& character);
// Both of those, and its riders.
void release_all(World& world, Character& character);

}  // namespace troupe
