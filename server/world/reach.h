#pragma once

#include <string_view>

#include "server/world/world.h"

// What a character can see and touch. Every command and verb that acts at a distance asks here.
namespace troupe {

bool is_in_view(const World& world, const Character& viewer, const Vec3& place);

// Gives `not_found` unless the entity is a character within the view of `viewer`, and not hidden
// from it.
Result<Character*> find_in_view(const World& world, const Character& viewer, EntityId entity);

// Whether a wall lies on the straight line between two places, which is the same either way.
// A `reported` zone leaves walls to the game.
bool is_walled_off(const ZoneDef& zone, Vec3 from, Vec3 to);

// Gives `out_of_reach`, with the distance or the wall. The place must be known to the character.
Result<> check_reach(const World& world, const Character& character, const Vec3& place,
                     int32_t reach_mm, std::string_view what);

}  // namespace troupe
