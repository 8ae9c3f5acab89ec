#include "client_stub/c/session.h"

#include <algorithm>
#include <utility>

#include "client_stub/c/boundary.h"
#include "client_stub/c/json.h"
#include "shared/core/utf8.h"
#include "shared/text/command_json.h"

namespace troupe::c_api {
namespace {

constexpr double max_now_ms = 1e15;

// Whether it sets what the controls also set.
bool steers(const Command& command) {
  return std::holds_alternative<cmd::Walk>(command) || std::holds_alternative<cmd::GoTo>(command) ||
         std::holds_alternative<cmd::Stop>(command) || std::holds_alternative<cmd::Face>(command) ||
         std::holds_alternative<cmd::Head>(command) || std::holds_alternative<cmd::Follow>(command);
}

Result<Command> parse_line(const Scope& scope, std::string_view line) {
  const Result<std::vector<std::string>> statements = split_statements(line);
  TROUPE_TRY(statements);
  if (statements->size() > 1) {
    return refuse(Error::bad_request, "The line has {} commands; give each its own call.",
                  statements->size());
  }
  const Result<Statement> statement = parse_statement(scope, statements->front());
  TROUPE_TRY(statement);
  if (const auto* command = std::get_if<Command>(&*statement)) return *command;
  return refuse(Error::bad_request, "\"{}\" is not a command for the server{}.", printable(line),
                std::holds_alternative<Query>(*statement) ? "; use troupe_client_read" : "");
}

}  // namespace

bool is_named(const PublicState& state, std::string_view name) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return !state.corpse && std::equal(name.begin(), name.end(), state.name.begin(), state.name.end(),
                                     [&](char a, char b) { return lower(a) == lower(b); });
}

EntityId find_named(const Replica& replica, std::string_view name) {
  const PublicState* found =
      replica.nearest([&](const PublicState& state) { return is_named(state, name); });
  return found != nullptr ? found->entity : EntityId{};
}

std::optional<Refusal> Session::error() {
  if (link_ && link_->failure()) return link_->failure();
  return client().status() == ClientStatus::lobby ? client().join_refusal()
                                                  : client().close_refusal();
}

Result<> Session::require_world() {
  if (client().counters().joins > 0) return {};
  return refuse(Error::disconnected, "No character has been joined yet.");
}

Result<> Session::require_own_socket() const {
  if (!link_) return {};
  return refuse(Error::bad_request,
                "This client has the built-in connection: call troupe_client_service instead.");
}

Result<> Session::set_time(double now_ms) {
  TROUPE_TRY(require_own_socket());
  TROUPE_TRY(check_range(now_ms, "now_ms", 0, max_now_ms));
  // A frame's timestamp can be a little older than that of a message just before it.
  now_ms_ = std::max(now_ms_, static_cast<int64_t>(now_ms));
  return {};
}

void Session::advance() {
  if (client().status() == ClientStatus::lobby && !std::exchange(roster_asked_, true)) {
    client().list_characters();
  }
  scene.update(client(), now_ms_);
}

Result<int32_t> Session::update(double now_ms) {
  TROUPE_TRY(set_time(now_ms));
  client().update(now_ms_);
  advance();
  const bool is_slow =
      socket_ == SocketState::opening && client().is_slow_dial(now_ms_ - dialled_ms_);
  if (client().should_disconnect() || is_slow) return TROUPE_SOCKET_CLOSE;
  if (socket_ != SocketState::closed || !client().should_connect(now_ms_)) {
    return TROUPE_SOCKET_KEEP;
  }
  socket_ = SocketState::opening;
  dialled_ms_ = now_ms_;
  return TROUPE_SOCKET_OPEN;
}

Result<> Session::connected(double now_ms) {
  if (socket_ == SocketState::open) {
    return refuse(Error::bad_request, "The client is already connected.");
  }
  TROUPE_TRY(set_time(now_ms));
  socket_ = SocketState::open;
  client().on_connected(now_ms_);
  return {};
}

Result<> Session::disconnected(std::string_view why, double now_ms) {
  TROUPE_TRY(set_time(now_ms));
  // A socket may report both an error and its end, which is one failure.
  if (std::exchange(socket_, SocketState::closed) == SocketState::closed) return {};
  unsent_.clear();
  unsent_offset_ = 0;
  client().on_disconnected(now_ms_, why);
  return {};
}

Result<> Session::receive(std::span<const uint8_t> bytes, double now_ms) {
  TROUPE_TRY(require_own_socket());
  if (socket_ != SocketState::open) {
    return refuse(Error::disconnected, "Bytes came before troupe_client_connected.");
  }
  TROUPE_TRY(set_time(now_ms));
  client().receive(bytes, now_ms_);
  return {};
}

Result<size_t> Session::take_outgoing(std::span<uint8_t> buffer) {
  TROUPE_TRY(require_own_socket());
  if (unsent_offset_ == unsent_.size()) {
    unsent_ = client().take_outgoing();
    unsent_offset_ = 0;
  }
  const size_t count = std::min(buffer.size(), unsent_.size() - unsent_offset_);
  std::copy_n(unsent_.data() + unsent_offset_, count, buffer.begin());
  unsent_offset_ += count;
  return count;
}

Result<> Session::receive_datagram(std::span<const uint8_t> bytes, double now_ms) {
  TROUPE_TRY(set_time(now_ms));
  client().receive_datagram(bytes, now_ms_);
  return {};
}

Result<size_t> Session::take_datagram(std::span<uint8_t> buffer) {
  static_assert(TROUPE_MAX_DATAGRAM_BYTES == datagram::max_bytes);
  TROUPE_TRY(require_own_socket());
  if (buffer.size() < datagram::max_bytes) {
    return refuse(Error::bad_request, "`capacity` is {}, and a datagram may have {} bytes.",
                  buffer.size(), datagram::max_bytes);
  }
  const Bytes datagram = client().take_datagram(now_ms_);
  std::copy(datagram.begin(), datagram.end(), buffer.begin());
  return datagram.size();
}

Result<> Session::service(int32_t timeout_ms) {
  if (!link_) {
    return refuse(Error::bad_request,
                  "This client has no connection of its own: call troupe_client_update instead.");
  }
  // What was queued since the last call leaves before any wait.
  now_ms_ = link_->exchange(client().has_outgoing() ? 0 : timeout_ms);
  advance();
  if (client().has_outgoing()) link_->exchange(0);
  return {};
}

Result<int32_t> Session::request(const std::function<Result<Command>(const Scope&)>& parse) {
  TROUPE_TRY(require_world());
  const Replica& replica = client().replica();
  const PublicState* self = replica.find(replica.self());
  std::vector<Thing> things;
  for (const Thing* thing : replica.things()) things.push_back(*thing);
  const TradeView& trade = client().trade();
  const Scope scope{
      .content = *replica.content(),
      .sheet = client().sheet(),
      .zone = replica.zone(),
      .position = self != nullptr ? self->motion.position : Vec3{},
      .things = things,
      .find_character = [&](std::string_view name) { return find_named(replica, name); },
      .trade_revision = told.read_trade_revision != 0 ? told.read_trade_revision : trade.revision,
      .offered = trade.mine,
      .in_chest = client().chest().items,
  };
  const Result<Command> parsed = parse(scope);
  TROUPE_TRY(parsed);
  const Result<uint64_t> seq = client().request(*parsed);
  TROUPE_TRY(seq);
  if (steers(*parsed)) scene.release_controls();
  if (std::holds_alternative<cmd::Trade>(*parsed)) told.read_trade_revision = 0;
  return request_number(*seq);
}

Result<int32_t> Session::command(std::string_view line) {
  return request([&](const Scope& scope) { return parse_line(scope, line); });
}

Result<int32_t> Session::send(const char* command_json) {
  const Result<Json> json = parse_object(command_json, "command_json");
  TROUPE_TRY(json);
  return request([&](const Scope& scope) { return parse_command_json(scope, *json); });
}

}  // namespace troupe::c_api
