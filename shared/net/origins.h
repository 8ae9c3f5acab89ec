#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shared/core/result.h"

namespace troupe::net {

// The web pages that may open a WebSocket.
class Origins {
 public:
  // Each is SCHEME://HOST[:PORT], "null" or "*". With none, pages on loopback are allowed.
  static Result<Origins> parse(const std::vector<std::string>& allowed);

  bool allows(std::string_view origin) const;

 private:
  std::vector<std::string> allowed_;
};

// Whether an Origin header names the same host as a Host header.
bool names_own_target(std::string_view origin, std::string_view host);

}  // namespace troupe::net
