#include "shared/replica/client.h"

#include <algorithm>
#include <utility>

#include "shared/replica/client_state.h"

namespace troupe {

Client::Client(ClientOptions options) : state_(std::make_unique<State>(std::move(options))) {}
Client::~Client() = default;
Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;

bool Client::should_connect(int64_t now_ms) const {
  return !state_->closed && !state_->connection && now_ms >= state_->retry_at_ms.value_or(now_ms);
}

std::optional<int64_t> Client::retry_at_ms() const {
  if (state_->closed || state_->is_live()) return std::nullopt;
  return state_->retry_at_ms.value_or(state_->now_ms);
}

void Client::on_connected(int64_t now_ms) {
  State& state = *state_;
  state.now_ms = now_ms;
  state.connection = State::Connection{
      .opened_ms = now_ms, .heard_ms = now_ms, .pinged_ms = now_ms, .ended = state.closed};
  state.timing.on_new_connection();
  state.requests.on_new_connection();
  state.send(msg::Hello{.guest_secret = state.options.guest_secret, .token = state.options.token});
  if (state.roster_wanted) state.send(msg::ListCharacters{});
  if (!state.options.name.empty()) state.send_join();
}

void Client::receive(std::span<const uint8_t> bytes, int64_t now_ms) {
  State& state = *state_;
  if (!state.is_live() || bytes.empty()) return;
  state.now_ms = state.connection->heard_ms = now_ms;
  state.counters.bytes_received += bytes.size();
  while (state.is_live()) {
    const Result<std::optional<Packet>> packet = state.connection->reader.next(bytes);
    if (packet && !*packet) return;
    const Result<> handled = packet ? state.on_packet(**packet) : Refused(packet.error());
    if (!handled) state.end(handled.error(), true);
  }
}

bool Client::should_disconnect() const {
  return state_->connection && state_->connection->ended;
}

void Client::on_disconnected(int64_t now_ms, std::string_view why) {
  State& state = *state_;
  state.now_ms = now_ms;
  if (!state.closed && !should_disconnect()) {
    const char* usual = state.connection ? "The connection to the server was lost."
                                         : "The server could not be reached.";
    state.end(Refusal{Error::disconnected, std::string(why.empty() ? usual : why)}, true);
  }
  state.connection.reset();
}

void Client::update(int64_t now_ms) {
  State& state = *state_;
  state.now_ms = now_ms;
  if (!state.is_live()) return;
  const State::Connection& connection = *state.connection;
  if (const int64_t silence_ms = now_ms - connection.heard_ms;
      silence_ms >= state.options.dead_after_ms) {
    const Refused silent =
        refuse(Error::timed_out, "The server has been silent for {} s.", format_milli(silence_ms));
    state.end(silent.value(), true);
  } else if (connection.admitted && now_ms - connection.pinged_ms >= state.options.ping_every_ms) {
    state.send_ping();
  }
}

bool Client::has_outgoing() const {
  return state_->connection && !state_->connection->outgoing.empty();
}

Bytes Client::take_outgoing() {
  if (!state_->connection) return {};
  state_->counters.bytes_sent += state_->connection->outgoing.size();
  return std::exchange(state_->connection->outgoing, {});
}

void Client::close() {
  if (!state_->closed) state_->end(std::nullopt, false);
}

void Client::set_token(std::string token) {
  state_->options.token = std::move(token);
}

void Client::list_characters() {
  state_->roster.reset();
  state_->roster_wanted = true;
  state_->send(msg::ListCharacters{});
}

Result<> Client::join(std::string name, std::optional<Creation> create) {
  State& state = *state_;
  if (state.closed) return refuse(Error::disconnected, "The client is closed.");
  if (!state.options.name.empty()) {
    return refuse(Error::bad_request, "This client already has a character.");
  }
  if (name.empty()) return refuse(Error::name_invalid, "A name cannot be empty.");
  state.options.name = std::move(name);
  state.options.create = std::move(create);
  state.join_refusal.reset();
  state.created = false;
  state.send_join();
  return {};
}

Result<uint64_t> Client::request(Command command) {
  if (state_->closed) return refuse(Error::disconnected, "The client is closed.");
  Result<uint64_t> seq = state_->requests.add(std::move(command));
  state_->send_requests();
  return seq;
}

void Client::send_input(const Input& input) {
  if (status() == ClientStatus::playing) state_->send(input);
}

uint64_t Client::ping(int64_t now_ms) {
  state_->now_ms = now_ms;
  if (status() == ClientStatus::playing) return state_->send_ping();
  return state_->timing.last_stamp() + 1;  // the ping that follows the join is at least this
}

Sheet Client::current_sheet() const {
  Sheet sheet = state_->sheet;
  const Tick elapsed = std::max<Tick>(std::max<Tick>(replica().tick(), 0) - state_->sheet_tick, 0);
  for (Effect& effect : sheet.effects) {
    effect.ticks_left = std::max(effect.ticks_left, elapsed) - elapsed;
  }
  return sheet;
}

ClientStatus Client::status() const {
  return state_->status();
}
const std::optional<Refusal>& Client::close_refusal() const {
  return state_->close_refusal;
}
const std::string& Client::account() const {
  return state_->account;
}
const std::optional<std::vector<msg::RosterEntry>>& Client::roster() const {
  return state_->roster;
}
const std::optional<Refusal>& Client::join_refusal() const {
  return state_->join_refusal;
}
bool Client::created() const {
  return state_->created;
}
std::optional<Reply> Client::take_reply(uint64_t seq) {
  return state_->requests.take_reply(seq);
}
std::vector<Reply> Client::take_replies() {
  return state_->requests.take_replies();
}
size_t Client::unanswered() const {
  return state_->requests.unanswered();
}
uint64_t Client::answered_ping() const {
  return state_->answered_ping;
}
int64_t Client::rtt_ms() const {
  return state_->timing.rtt_ms();
}
int64_t Client::jitter_ms() const {
  return state_->timing.jitter_ms();
}
int64_t Client::server_time_ms(int64_t now_ms) const {
  return state_->timing.server_time_ms(now_ms);
}
const std::optional<Pack>& Client::pack() const {
  return state_->pack;
}
const Replica& Client::replica() const {
  return state_->view;
}
Replica& Client::replica() {
  return state_->view;
}
const Sheet& Client::sheet() const {
  return state_->sheet;
}
uint64_t Client::sheet_revision() const {
  return state_->sheet_revision;
}
const TradeView& Client::trade() const {
  return state_->trade;
}
std::vector<Notice> Client::take_notices() {
  return state_->notices.take();
}
const ClientCounters& Client::counters() const {
  return state_->counters;
}

}  // namespace troupe
