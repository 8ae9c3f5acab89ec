#pragma once

#include "server/world/world.h"

// Entering the world, leaving it, and jumping from one place to another.
namespace troupe {

struct Spot {
  Ref<ZoneDef> zone;
  Vec3 position;
  Angle yaw = 0;
};

Spot spawn_point(const Content& content, Ref<ZoneDef> zone);

bool can_stand_at(const ZoneDef& zone, const Vec3& position);

// The stored place, or a spawn point if the content no longer has room there.
Spot spot_for(const Content& content, const Whereabouts& whereabouts);

// A random place on open ground up to `spread_mm` from the centre on each axis, else the centre.
Vec3 scatter(Random& random, const ZoneDef& zone, const Vec3& centre, int32_t spread_mm);

void enter_world(World& world, Character& character);
void leave_world(World& world, Character& character);

// It stops, gets up and puts down what it carries. Input sent before now is dropped.
// A character that is not in the world will enter there.
void teleport(World& world, Character& character, const Spot& spot);

// Only the move and the new epoch.
void set_place(const World& world, Character& character, const Spot& spot);

}  // namespace troupe
