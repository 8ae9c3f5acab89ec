#include "server/app/descriptor_budget.h"

#include <algorithm>

#include "shared/net/descriptors.h"

namespace troupe {
namespace {

// The database, a backup and a reload together need about half of these.
constexpr size_t own_files = 48;

}  // namespace

void fit_descriptor_limit(Settings& settings) {
  const size_t limit = raise_descriptor_limit();
  settings.admin_connections = std::clamp<size_t>(limit / 8, 2, settings.admin_connections);
  const size_t reserve = own_files + settings.admin_connections;
  const size_t sockets = std::max(limit, reserve + 2) - reserve;
  settings.listen.max_sockets = sockets;
  // The rest let a client be told that the server is full.
  const size_t sessions = sockets - std::clamp<size_t>(sockets / 16, 1, 256);
  if (sessions >= settings.limits.connections) return;
  log(Severity::warning,
      "this process may open only {} files, so it takes {} game connections and not the {} of "
      "max-connections; raise the hard limit of `ulimit -n`",
      limit, sessions, settings.limits.connections);
  settings.limits.connections = sessions;
}

}  // namespace troupe
