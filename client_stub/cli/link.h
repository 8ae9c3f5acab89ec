#pragma once

#include <functional>
#include <optional>

#include "client_stub/connection/connection.h"

namespace troupe::cli {

// A Connection for a program that does one thing at a time. Each wait keeps serving it, across
// reconnects, and is refused once it has ended for good.
class Link {
 public:
  Link(StreamLoop& loop, Connection& connection) : loop_(loop), connection_(connection) {}

  Client& client() { return connection_.client(); }
  // Also when the server refuses the join.
  std::optional<Refusal> failure() const;

  Result<> until(const std::function<bool()>& done);
  // Serves the connection once, after a short wait. True if `fd` can be read.
  bool serve(int fd = -1);
  // The same without waiting.
  void poll();

  // Afterwards the replica shows all that the server had done before the call.
  Result<> catch_up();
  Result<> pass_ticks(Tick ticks);
  // Leaves the world at once, or just hangs up if the server cannot be told.
  void quit();

 private:
  StreamLoop& loop_;
  Connection& connection_;
};

}  // namespace troupe::cli
