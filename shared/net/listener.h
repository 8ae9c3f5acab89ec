#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "shared/core/result.h"
#include "shared/net/endpoint.h"
#include "shared/net/transport.h"

namespace troupe {

struct ListenOptions {
  Endpoint endpoint;  // port 0 takes a free one
  std::string tls_cert_file;
  std::string tls_key_file;
  // Pages that may open a WebSocket; "*" is any. With none, only pages on loopback may.
  std::vector<std::string> allowed_origins;
  // Ranges of addresses, from which a PROXY header or X-Forwarded-For names the client.
  std::vector<std::string> trusted_proxies;
  // For TLS and the WebSocket upgrade, which come before on_open.
  int32_t handshake_ms = 5000;
  size_t max_handshakes = 10'000;
  size_t max_handshakes_per_address = 256;  // loopback is exempt
  size_t max_sockets = SIZE_MAX;            // of any kind; further connections wait in the backlog
  // Not for a peer that only connects and hangs up, as a probe does. It may be empty.
  std::function<void(const Peer&, std::string_view why)> on_failed_handshake;
};

// What a Handler never hears of, for metrics. All but `sockets` only grow.
struct ListenerCounts {
  size_t sockets = 0;  // with those that are opening or closing
  uint64_t handshakes_failed = 0;
  uint64_t handshakes_timed_out = 0;
  uint64_t handshakes_over_limit = 0;
  uint64_t accepts_failed = 0;  // as when the process has no descriptors left
};

// TCP and WebSocket on one port. The client speaks first, since its first byte tells which it is.
class Listener : public Transport {
 public:
  // As bound, which differs from what was asked for port 0 and where there is no IPv6.
  virtual Endpoint endpoint() const = 0;
  virtual bool is_loopback() const = 0;
  virtual ListenerCounts counts() const = 0;
  // From any thread, for the connections to come. If the files are at fault, the old one stays.
  virtual Result<> read_certificate_again() = 0;
  // Stops accepting, and waits at most this long for closed connections to be sent their rest.
  virtual void drain(int32_t timeout_ms) = 0;
};

// The refusal is one line for an operator, such as for a busy port.
Result<std::unique_ptr<Listener>> listen(const ListenOptions& options);

}  // namespace troupe
