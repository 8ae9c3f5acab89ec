#pragma once

#include <string_view>

#include "shared/core/result.h"

namespace troupe {

// A key has to survive being typed in a command, such as `dress KEY@SLOT,KEY; ...`.
Result<> check_key(std::string_view key);

}  // namespace troupe
