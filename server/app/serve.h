#pragma once

#include "server/app/settings.h"

namespace troupe {

// Runs the server until SIGTERM or SIGINT, and gives the exit code.
int serve(Settings settings);

}  // namespace troupe
