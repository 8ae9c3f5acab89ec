#pragma once

#include "server/world/world.h"
#include "shared/command/commands.h"

namespace troupe {

// Who is carrying out a command, and on whose word. The character is in the world and alive.
struct Order {
  World& world;
  Character& character;
  const Cause& cause;

  const Content& content() const { return *world.content; }
  Presence& presence() const { return *character.presence; }
  Pose& pose() const { return character.presence->state.pose; }
};

// The item that a command wore, moved or split off, if any.
using Done = Result<ItemId>;

}  // namespace troupe
