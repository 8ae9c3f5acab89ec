#pragma once

#include "client_stub/cli/settings.h"

namespace troupe::cli {

inline constexpr int exit_failed = 1;
inline constexpr int exit_usage = 2;

// All of troupe-client but the reading of its flags. Gives the exit code.
int run_client(const Settings& settings);

}  // namespace troupe::cli
