#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "shared/core/result.h"

// Where a guest's secret is kept. The secret is the account: whoever has it has the characters.
namespace troupe::cli {

// Under $XDG_STATE_HOME, or else ~/.local/state.
Result<std::filesystem::path> default_identity_file(std::string_view character);

// An absent or empty file is given a new secret, and mode 0600. Programs that race get the same.
Result<std::string> load_guest_secret(const std::filesystem::path& file);

}  // namespace troupe::cli
