#pragma once

#include <chrono>
#include <stop_token>

#include "server/auth/keys.h"

// Where a provider's keys come from. Each refusal is one line for an operator.
namespace troupe {

struct KeySet {
  std::vector<JwtKey> keys;
  std::chrono::seconds fresh_for{};
};

bool is_url(std::string_view source);

// From a file, or from a URL within 3 s. A good set from a URL is also written to `copy_file`.
Result<KeySet> fetch_key_set(const std::string& source, const std::string& copy_file,
                             const std::stop_token& stop);
// Refuses a copy of another URL.
Result<KeySet> read_key_set_copy(const std::string& source, const std::string& copy_file);

}  // namespace troupe
