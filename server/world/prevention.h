#pragma once

#include "server/world/world.h"
#include "shared/command/commands.h"

// What a character's tags keep it from doing.
namespace troupe {

// Gives `prevented`, naming the tag.
Result<> check_not_prevented(const Content& content, const Character& character,
                             const Command& command);

// After its tags may have changed.
void end_what_is_prevented(const World& world, Character& character);

}  // namespace troupe
