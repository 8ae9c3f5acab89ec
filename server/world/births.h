#pragma once

#include <memory>
#include <string>

#include "server/world/world.h"
#include "shared/sheet/creation.h"

namespace troupe {

struct Birth {
  Name name;
  std::string account;
  Creation creation;
  bool npc = false;
  bool resident = false;
};

// Makes a character at its template's spawn point, not yet in the world. The caller has checked
// that the name is free, and keeps the character in memory until it is saved.
Result<std::shared_ptr<Character>> make_character(World& world, const Birth& birth,
                                                  const Cause& cause);

}  // namespace troupe
