#include "client_stub/cli/link.h"

#include <algorithm>

namespace troupe::cli {
namespace {

// A quiet world sends a frame only this often, unless a ping asks for one.
constexpr Tick quiet_ticks = 5;
constexpr int64_t quit_patience_ms = 3000;

}  // namespace

std::optional<Refusal> Link::failure() const {
  const Client& client = connection_.client();
  return client.join_refusal() ? client.join_refusal() : connection_.failure();
}

bool Link::serve(int fd) {
  const bool readable = loop_.wait(connection_.idle_ms(), fd);
  connection_.service();
  return readable;
}

void Link::poll() {
  loop_.wait(0);
  connection_.service();
}

Result<> Link::until(const std::function<bool()>& done) {
  connection_.service();
  while (!done()) {
    if (const std::optional<Refusal> why = failure()) return Refused(*why);
    if (client().status() == ClientStatus::closed) {
      return refuse(Error::disconnected, "The client has left.");
    }
    serve();
  }
  return {};
}

Result<> Link::catch_up() {
  const uint64_t ping = client().ping(Connection::now_ms());
  return until([&] { return client().answered_ping() >= ping; });
}

Result<> Link::pass_ticks(Tick ticks) {
  const Replica& replica = client().replica();
  // Counted frame by frame, since a restarted server may number its ticks afresh.
  for (Tick left = ticks; left > 0;) {
    const Tick before = replica.tick();
    TROUPE_TRY(left <= quiet_ticks ? catch_up() : until([&] { return replica.tick() != before; }));
    left -= std::max<Tick>(replica.tick() - before, 0);
  }
  return {};
}

void Link::quit() {
  if (client().status() == ClientStatus::playing && client().request(cmd::Quit{})) {
    const int64_t deadline_ms = Connection::now_ms() + quit_patience_ms;
    connection_.service();
    while (client().status() == ClientStatus::playing && client().unanswered() > 0 &&
           Connection::now_ms() < deadline_ms) {
      serve();
    }
  }
  client().close();
  connection_.service();
}

}  // namespace troupe::cli
