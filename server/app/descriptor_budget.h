#pragma once

#include "server/app/settings.h"

namespace troupe {

// Shares the process's open files among the two ports and the server's own files, so that none can
// starve another. It lowers the limits on connections to fit, with a warning.
void fit_descriptor_limit(Settings& settings);

}  // namespace troupe
