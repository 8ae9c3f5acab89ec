#include "client_stub/bots/flock.h"

#include <algorithm>
#include <utility>

namespace troupe::bots {
namespace {

// A condition may be about something that no socket announces, such as the time.
constexpr int32_t recheck_ms = 20;

}  // namespace

std::string describe(const std::optional<Refusal>& refusal) {
  return refusal ? fmt::format("{} ({})", name_of(refusal->code), refusal->message) : "ok";
}

const PublicState& own_state(const Client& client) {
  const PublicState* state = client.replica().find(client.replica().self());
  if (state == nullptr) throw Failure("A client's view lacks its own character.");
  return *state;
}

Client& Flock::add(ConnectionOptions options) {
  if (!options.client.pack) options.client.pack = pack_;
  Result<Connection> connection = Connection::open(*loop_, std::move(options));
  if (!connection) throw Failure(connection.error().message);
  return connections_.emplace_back(std::move(*connection)).client();
}

std::optional<Refusal> Flock::await_join(const Client& client) {
  until("the answer to a join", [&] {
    return client.status() == ClientStatus::playing || client.status() == ClientStatus::closed ||
           client.join_refusal();
  });
  if (client.status() == ClientStatus::playing) {
    pack_ = client.pack();
    return std::nullopt;
  }
  if (client.join_refusal()) return client.join_refusal();
  for (const Connection& connection : connections_) {
    if (&connection.client() == &client && connection.failure()) return connection.failure();
  }
  return Refusal{Error::disconnected, "The server closed without a reason."};
}

Client& Flock::join(ConnectionOptions options) {
  const std::string name = options.client.name;
  Client& client = add(std::move(options));
  const std::optional<Refusal> refusal = await_join(client);
  require(!refusal, "{} could not join: {}", name, describe(refusal));
  return client;
}

void Flock::drop(const Client& client) {
  connections_.remove_if([&](const Connection& held) { return &held.client() == &client; });
}

void Flock::disband() {
  connections_.remove_if(
      [](const Connection& held) { return held.client().status() != ClientStatus::playing; });
  for (Connection& connection : connections_) send(connection.client(), cmd::Quit{});
  until("everyone to quit", [&] {
    return std::all_of(connections_.begin(), connections_.end(), [](const Connection& held) {
      return held.client().status() == ClientStatus::closed;
    });
  });
  connections_.clear();
}

void Flock::serve(int32_t most_ms) {
  for (Connection& connection : connections_) {
    if (connection.client().has_outgoing()) {
      connection.service();
      most_ms = 0;  // that may have handed over news too
    }
    most_ms = std::min(most_ms, connection.idle_ms());
  }
  loop_->wait(most_ms);
  for (Connection& connection : connections_) connection.service();
}

void Flock::run_for(int64_t duration_ms) {
  const int64_t end_ms = Connection::now_ms() + duration_ms;
  for (int64_t left_ms = duration_ms; left_ms > 0; left_ms = end_ms - Connection::now_ms()) {
    serve(static_cast<int32_t>(std::min<int64_t>(left_ms, recheck_ms)));
  }
}

void Flock::until(std::string_view what, const std::function<bool()>& has_happened) {
  const int64_t deadline_ms = Connection::now_ms() + patience_ms_;
  while (!has_happened()) {
    if (Connection::now_ms() > deadline_ms) {
      throw Failure(fmt::format("Waited {} s for {}.", format_milli(patience_ms_), what));
    }
    serve(recheck_ms);
  }
}

void Flock::catch_up(Client& client) {
  const uint64_t stamp = client.ping(Connection::now_ms());
  until("the answer to a ping", [&] {
    if (client.status() == ClientStatus::closed) {
      throw Failure("The connection ended: " + describe(client.close_refusal()));
    }
    return client.answered_ping() >= stamp;
  });
}

uint64_t Flock::send(Client& client, Command command) {
  const Result<uint64_t> seq = client.request(std::move(command));
  if (!seq) throw Failure(seq.error().message);
  return *seq;
}

Reply Flock::await_reply(Client& client, uint64_t seq) {
  std::optional<Reply> reply;
  until("a reply", [&] { return (reply = client.take_reply(seq)).has_value(); });
  return *reply;
}

Reply Flock::ask(Client& client, Command command) {
  return await_reply(client, send(client, std::move(command)));
}

Reply Flock::must(Client& client, const Command& command) {
  Reply reply = ask(client, command);
  require(!reply.refusal, "{}'s {} was refused: {}", client.sheet().name, name_of(command),
          describe(reply.refusal));
  return reply;
}

}  // namespace troupe::bots
