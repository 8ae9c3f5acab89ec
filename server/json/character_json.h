#pragma once

#include "server/json/fields.h"
#include "server/world/world.h"

namespace troupe {

// All but its sheet and its look. One that is not in the world is shown where it will enter.
json_field::Json character_outline_json(const World& world, const Character& character,
                                        const Place& place);

// What others see of it, or would see, but for what follows from its sheet.
PublicState state_at(const Character& character, const Place& place);

}  // namespace troupe
