#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "shared/core/result.h"

namespace troupe {

struct Endpoint {
  std::string host;  // without brackets
  uint16_t port = 0;

  bool operator==(const Endpoint&) const = default;
};

// "HOST:PORT" or "[IPV6]:PORT".
Result<Endpoint> parse_endpoint(std::string_view text);
std::string to_string(const Endpoint& endpoint);

namespace net {

// What a client is told to connect to.
struct Address {
  Endpoint endpoint;
  bool tls = false;
  bool websocket = false;
  std::string path = "/";
};

// An endpoint after an optional scheme. ws:// and wss:// may have a path, and need no port.
Result<Address> parse_address(std::string_view text);

bool is_ip_address(const std::string& host);
std::string lower_case(std::string_view ascii);

}  // namespace net
}  // namespace troupe
