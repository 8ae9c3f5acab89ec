#pragma once

#include "server/auth/keys.h"

namespace troupe {

// A JWK set, or Firebase's map from key ids to certificates. Keys that sign nothing which Troupe
// checks are passed over, but one must be left. `source` begins the refusal.
Result<std::vector<JwtKey>> parse_key_set(std::string_view text, const std::string& source);

}  // namespace troupe
