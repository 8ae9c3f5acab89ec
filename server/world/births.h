#pragma once

#include <memory>
#include <span>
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
// `account_chests` is what is stored in those of its account.
Result<std::shared_ptr<Character>> make_character(World& world, const Birth& birth,
                                                  const Cause& cause,
                                                  std::span<const HeldItem> account_chests = {});

}  // namespace troupe
