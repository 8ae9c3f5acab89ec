#pragma once

#include "server/json/fields.h"
#include "server/world/world.h"

namespace troupe {

// All of a character but its sheet and its look. One that is not in the world is shown where it
// will enter.
struct CharacterOutline {
  CharacterOutline(const World& world, const Character& character, const Place& place);

  json_field::Json json() const;

  std::string name;
  std::string handle;
  std::string account;
  std::string address;
  Vec3 position;
  Tick tick = 0;
  bool npc = false;
  bool resident = false;
  bool creature = false;
  bool online = false;
  bool hidden = false;
};

// Its own, or standing still if it is not there yet.
Motion motion_at(const Character& character, const Place& place);

}  // namespace troupe
