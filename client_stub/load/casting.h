#pragma once

#include <span>

#include "client_stub/load/bot.h"
#include "client_stub/load/load.h"

namespace troupe::load {

// Gives the scenario's habits to the active share of the bots. All must have joined.
Result<> cast_habits(std::span<Bot> bots, const LoadOptions& options);

}  // namespace troupe::load
