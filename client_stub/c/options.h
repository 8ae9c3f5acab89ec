#pragma once

#include <optional>
#include <string>

#include "shared/replica/client.h"

namespace troupe::c_api {

// The server has its own, lower limits, and says when one is passed.
inline constexpr size_t max_token_bytes = 16'384;
inline constexpr size_t max_name_bytes = 256;

enum class SocketOwner : uint8_t { caller, library };

struct Options {
  ClientOptions client;
  // For the built-in connection.
  std::string ca_file;
  bool verify_tls = true;
  bool retry_first = false;
};

Result<Options> parse_options(const char* json, SocketOwner owner);
// Nothing for NULL.
Result<std::optional<Creation>> parse_creation(const char* json);

}  // namespace troupe::c_api
