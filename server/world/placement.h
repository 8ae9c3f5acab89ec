#pragma once

#include "server/world/world.h"

// Entering the world, leaving it, and jumping from one place to another.
namespace troupe {

// A place in a definition, whichever zone runs it.
struct Spot {
  Ref<ZoneDef> zone;
  Vec3 position;
  Angle yaw = 0;
  std::string instance;
};

bool can_stand_at(const ZoneDef& zone, const Vec3& position);

// The stored place, or a spawn point if the content no longer has room there.
Spot spot_for(const Content& content, const Whereabouts& whereabouts);

// For an instance that is not open, the spawn point of its exit.
Place place_at(World& world, const Spot& spot);
// The same, but for such an instance a shell, since another node may be serving it.
Place place_on_any_node(World& world, const Whereabouts& whereabouts);
// Where the character would enter the world.
Place stored_place(World& world, const Character& character);
// Where it is, or else would enter.
Place current_place(World& world, const Character& character);

// A random place on open ground up to `spread_mm` from the centre on each axis, else the centre.
Vec3 scatter(Random& random, const ZoneDef& zone, const Vec3& centre, int32_t spread_mm);

// One that only passes between nodes stays in the game, so no event or hook tells of it.
enum class Passage : uint8_t { of_the_game, between_nodes };
void enter_world(World& world, Character& character, Passage passage = Passage::of_the_game);
void leave_world(World& world, Character& character, Passage passage = Passage::of_the_game);
// For a stored character, in the world or not, once the registry has claimed the name.
void set_name(World& world, Character& character, Name name);

// It stops, gets up and puts down what it carries. Input sent before now is dropped. This stores
// nothing, so it is for a step within a zone: anything further is Transaction::teleport.
void relocate(World& world, Character& character, const Place& place);

// Only the move and the new epoch.
void set_place(const World& world, Character& character, const Place& place);

}  // namespace troupe
