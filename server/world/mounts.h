#pragma once

#include "server/world/world.h"

// Characters that ride on others. Nobody both rides and is ridden.
namespace troupe {

// Each is null if there is none.
Character* mount_of(const Character& rider);
Character* driver_of(const Character& mount);
// Whom its controls move: itself, or the mount that it steers.
Character& moved_by(Character& character);

// Whatever the distance. It does nothing if the seat is gone or taken.
void remount(World& world, Character& rider, Character& mount, std::string_view seat);
// Each does nothing where nobody rides.
void dismount(World& world, Character& rider);
void unseat_riders(World& world, Character& mount);
// After the mount has moved.
void carry_riders(const World& world, const Character& mount);

}  // namespace troupe
