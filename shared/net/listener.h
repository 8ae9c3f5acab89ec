#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "shared/core/result.h"
#include "shared/net/transport.h"

namespace troupe {

struct Endpoint {
  std::string host;  // without brackets
  uint16_t port = 0;

  bool operator==(const Endpoint&) const = default;
};

// "HOST:PORT" or "[IPV6]:PORT".
Result<Endpoint> parse_endpoint(std::string_view text);
std::string to_string(const Endpoint& endpoint);

struct ListenOptions {
  Endpoint endpoint;  // port 0 takes a free one
  std::string tls_cert_file;
  std::string tls_key_file;
  // Pages that may open a WebSocket; "*" is any. With none, only pages on loopback may.
  std::vector<std::string> allowed_origins;
  // For TLS and the WebSocket upgrade, which come before on_open.
  int32_t handshake_ms = 5000;
  size_t max_handshakes = 10'000;
  size_t max_handshakes_per_address = 256;  // loopback is exempt
};

// TCP and WebSocket on one port.
class Listener : public Transport {
 public:
  // As bound, which differs from what was asked for port 0 and where there is no IPv6.
  virtual Endpoint endpoint() const = 0;
  virtual bool is_loopback() const = 0;
  // Stops accepting, and waits at most this long for closed connections to be sent their rest.
  virtual void drain(int32_t timeout_ms) = 0;
};

// The refusal is one line for an operator, such as for a busy port.
Result<std::unique_ptr<Listener>> listen(const ListenOptions& options);

}  // namespace troupe
