#pragma once

#include <string_view>

#include "server/world/world.h"
#include "shared/text/grammar.h"

namespace troupe {

// Reads one statement of the command language as this character, which is in the world, sees it.
Result<Statement> parse_for(World& world, const Character& character, std::string_view text);

}  // namespace troupe
