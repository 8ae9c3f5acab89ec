#pragma once

#include <nlohmann/json_fwd.hpp>

#include "shared/text/grammar.h"

namespace troupe {

// A command as an object, such as {"command": "attack", "target": 17}. Each field is one word of
// the command language, so both have the same meanings and limits, and nothing needs quoting.
Result<Command> parse_command_json(const Scope& scope, const nlohmann::ordered_json& json);

}  // namespace troupe
