#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "server/http/message.h"
#include "shared/net/endpoint.h"

namespace troupe::http {

struct ServerOptions {
  Endpoint endpoint;  // port 0 takes a free one
  // Whether an Authorization header may have its body read.
  std::function<bool(std::string_view)> admits;
  // Gets each request that has the token and is within the limits. All connections share its
  // thread, so it must not wait. It may respond later, from any thread, while the server lives.
  std::function<void(const Request&, const Respond&)> handle;
  // Words the server's own refusals, so that they look like the handler's.
  Response (*error_response)(int32_t status, const Refusal& refusal) = nullptr;
  // How much longer than usual the handler may take over a request. It may be empty.
  std::function<std::chrono::milliseconds(const Request&)> extra_time;
  size_t max_connections = 256;
};

// The admin port. Destroying it ends every connection at once, however stalled.
class Server {
 public:
  virtual ~Server() = default;

  // With the port that was bound.
  virtual Endpoint endpoint() const = 0;
};

// The refusal is one line for an operator.
Result<std::unique_ptr<Server>> serve(ServerOptions options);

}  // namespace troupe::http
