#pragma once

#include <string_view>

#include "client_stub/cli/link.h"
#include "client_stub/cli/outcome.h"

namespace troupe::cli {

// How far ahead `look ... at` waits.
inline constexpr Tick max_look_ahead_ticks = 60 * Tick{ticks_per_second};

// Catches up with the server first, unless the query needs nothing from it.
Result<Reading> answer(Link& link, const Query& query);

// A living character in view, whatever the case of the name; or none.
EntityId find_living(const Replica& replica, std::string_view name);

}  // namespace troupe::cli
