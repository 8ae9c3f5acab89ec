#pragma once

#include <initializer_list>

#include "server/world/world.h"

namespace troupe {

using Details = std::initializer_list<std::pair<const char*, std::string_view>>;

// Writes a `staff` row, whose action is the cause's reason. Details that are empty are left out.
void record_action(World& world, const Cause& cause, const Character* about, Details details = {});

}  // namespace troupe
