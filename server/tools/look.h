#pragma once

#include <string>

#include "server/tools/tools.h"
#include "shared/presence/state.h"

// The parts of `troupe look`.
namespace troupe {

// A character that wears only what the options list, and faces south. No requirement is checked.
Result<PublicState> staged_state(const Content& content, const LookOptions& options);

// Its appearance and activity, for a person to read.
std::string look_table(const Content& content, const PublicState& state);

}  // namespace troupe
