#include "shared/replica/client.h"

#include <algorithm>
#include <utility>

#include "shared/sheet/properties.h"

namespace troupe {

bool Client::should_connect(int64_t now_ms) const {
  return !state_.closed && !state_.connection && now_ms >= state_.retry_at_ms.value_or(now_ms);
}

std::optional<int64_t> Client::retry_at_ms() const {
  if (state_.closed || state_.is_live()) return std::nullopt;
  return state_.retry_at_ms.value_or(state_.now_ms);
}

void Client::on_connected(int64_t now_ms) {
  state_.now_ms = now_ms;
  state_.connection = replica::ClientState::Connection{
      .opened_ms = now_ms, .heard_ms = now_ms, .pinged_ms = now_ms, .ended = state_.closed};
  state_.draft.reset();
  state_.timing.on_new_connection();
  state_.requests.on_new_connection();
  state_.is_relinking = state_.is_redirected = false;
  const bool links = !state_.link_token.empty();
  state_.connection->token = links ? state_.link_token : state_.options.token;
  state_.send(msg::Hello{.guest_secret = state_.options.guest_secret,
                         .token = state_.connection->token,
                         .follows_redirects = state_.options.follows_redirects,
                         .refreshes_token = state_.options.refreshes_token,
                         .links_guest = links,
                         .takes_datagrams = state_.options.datagram_cipher != nullptr});
  state_.send_wishes();
}

void Client::receive(std::span<const uint8_t> bytes, int64_t now_ms) {
  if (!state_.is_live() || bytes.empty()) return;
  state_.now_ms = state_.connection->heard_ms = now_ms;
  state_.connection->asked_ms.reset();
  state_.counters.bytes_received += bytes.size();
  while (state_.is_live()) {
    const Result<std::optional<Packet>> packet = state_.connection->reader.next(bytes);
    if (packet && !*packet) return;
    const Result<> handled = packet ? state_.on_packet(**packet) : Refused(packet.error());
    if (!handled) state_.end(handled.error(), true);
  }
}

bool Client::should_disconnect() const {
  return state_.connection && state_.connection->ended;
}

void Client::on_disconnected(int64_t now_ms, std::string_view why) {
  state_.now_ms = now_ms;
  if (!state_.closed && !should_disconnect()) {
    const char* usual = state_.connection ? "The connection to the server was lost."
                                          : "The server could not be reached.";
    state_.end(Refusal{Error::disconnected, std::string(why.empty() ? usual : why)}, true);
  }
  state_.connection.reset();
}

void Client::update(int64_t now_ms) {
  state_.now_ms = now_ms;
  if (!state_.is_live()) return;
  auto& connection = *state_.connection;
  if (connection.lane) connection.lane->review(now_ms, connection.outgoing);
  const ClientOptions& options = state_.options;
  const int64_t silence_ms = now_ms - connection.heard_ms;
  // A hidden tab pings rarely, so silence counts against a node only once it has been asked
  // something.
  const std::optional<int64_t> asked_ms =
      connection.admitted ? connection.asked_ms : connection.opened_ms;
  const bool fails_over = state_.route.has_choice() && silence_ms >= options.failover_ms &&
                          asked_ms && now_ms - *asked_ms >= options.failover_ms / 3;
  if (silence_ms >= options.dead_after_ms || fails_over) {
    const Refused silent =
        refuse(Error::timed_out, "The server has been silent for {} s.", format_milli(silence_ms));
    state_.end(silent.value(), true);
  } else if (connection.admitted && now_ms - connection.pinged_ms >= state_.options.ping_every_ms) {
    state_.send_ping();
  }
}

bool Client::has_outgoing() const {
  return state_.connection && (!state_.connection->outgoing.empty() ||
                               datagram_due_ms().value_or(INT64_MAX) <= state_.now_ms);
}

Bytes Client::take_outgoing() {
  if (!state_.connection) return {};
  state_.counters.bytes_sent += state_.connection->outgoing.size();
  return std::exchange(state_.connection->outgoing, {});
}

// It does not count as hearing from the server, since commands need the stream.
void Client::receive_datagram(std::span<const uint8_t> bytes, int64_t now_ms) {
  if (!state_.is_live() || !state_.connection->lane) return;
  state_.now_ms = now_ms;
  datagram::Lane& lane = *state_.connection->lane;
  Bytes text(bytes.begin(), bytes.end());
  const std::optional<datagram::Contents> contents = lane.open(text, now_ms);
  if (!contents) return;
  ++state_.counters.datagrams_received;
  state_.counters.bytes_received += bytes.size();
  lane.take_items(*contents, now_ms,
                  std::bind_front(&replica::ClientState::on_numbered_frame, &state_));
}

Bytes Client::take_datagram(int64_t now_ms) {
  Bytes datagram;
  if (!state_.is_live() || !state_.connection->lane ||
      !state_.connection->lane->write(now_ms, datagram))
    return {};
  ++state_.counters.datagrams_sent;
  state_.counters.bytes_sent += datagram.size();
  return datagram;
}

std::optional<int64_t> Client::datagram_due_ms() const {
  if (!state_.is_live() || !state_.connection->lane) return std::nullopt;
  return state_.connection->lane->due_ms();
}

bool Client::is_on_datagrams() const {
  return state_.is_live() && state_.connection->lane && state_.connection->lane->is_open();
}

void Client::close() {
  if (!state_.closed) state_.end(std::nullopt, false);
}

void Client::set_token(std::string token) {
  (state_.link_token.empty() ? state_.options.token : state_.link_token) = std::move(token);
  // At once only the first time, in case the game's new tokens are no better.
  if (std::exchange(state_.needs_token, false) && !std::exchange(state_.has_refreshed, true))
    state_.retry_at_ms = state_.now_ms;
}

Result<> Client::delete_character(std::string name) {
  if (state_.closed) return refuse(Error::disconnected, "The client is closed.");
  if (!state_.options.name.empty())
    return refuse(Error::bad_request, "A character is deleted from the lobby.");
  if (!state_.deleting.empty() || !state_.link_token.empty())
    return refuse(Error::bad_request, "The last change of the account has no answer yet.");
  if (name.empty() || name.size() > as::character_name.most)
    return refuse(Error::name_invalid, "A name has 1 to {} bytes.", as::character_name.most);
  state_.deleting = std::move(name);
  state_.send(msg::DeleteCharacter{state_.deleting});
  return {};
}

Result<> Client::link(std::string token) {
  if (state_.closed) return refuse(Error::disconnected, "The client is closed.");
  if (!state_.options.token.empty() || token.empty())
    return refuse(Error::bad_request, "Only a guest can be linked, and only to a token.");
  if (!state_.deleting.empty() || !state_.link_token.empty())
    return refuse(Error::bad_request, "The last change of the account has no answer yet.");
  state_.link_token = std::move(token);
  if (state_.is_live()) state_.log_in_again();
  return {};
}

std::vector<AccountAnswer> Client::take_account_answers() {
  return state_.account_answers.take();
}

void Client::list_characters() {
  state_.roster.reset();
  state_.roster_wanted = true;
  if (state_.link_token.empty()) state_.send(msg::ListCharacters{});
}

Result<> Client::join(std::string name, std::optional<Creation> create) {
  if (state_.closed) return refuse(Error::disconnected, "The client is closed.");
  if (!state_.options.name.empty()) {
    return refuse(Error::bad_request, "This client already has a character.");
  }
  if (name.empty()) return refuse(Error::name_invalid, "A name cannot be empty.");
  state_.options.name = std::move(name);
  state_.options.create = std::move(create);
  state_.join_refusal.reset();
  state_.created = false;
  if (state_.link_token.empty()) state_.send_join();
  return {};
}

Result<uint64_t> Client::request(Command command) {
  if (state_.closed) return refuse(Error::disconnected, "The client is closed.");
  if (state_.draft && !std::exchange(state_.draft_sent, true)) send_input(*state_.draft);
  const bool jumps = std::holds_alternative<cmd::Jump>(command);
  Result<uint64_t> seq = state_.requests.add(std::move(command));
  if (seq && jumps) state_.jump = {*seq};
  state_.send_requests();
  return seq;
}

void Client::send_input(const Input& input) {
  if (status() == ClientStatus::playing) state_.send(input);
}

bool Client::draft_input(const std::optional<Input>& input) {
  state_.draft = input;
  return std::exchange(state_.draft_sent, false);
}

uint64_t Client::ping(int64_t now_ms) {
  state_.now_ms = now_ms;
  if (status() == ClientStatus::playing) return state_.send_ping();
  return state_.timing.last_stamp() + 1;  // the ping that follows the join is at least this
}

Sheet Client::current_sheet() const {
  Sheet sheet = state_.sheet;
  const Tick elapsed = std::max<Tick>(std::max<Tick>(replica().tick(), 0) - state_.sheet_tick, 0);
  for (Effect& effect : sheet.effects) {
    effect.ticks_left = std::max(effect.ticks_left, elapsed) - elapsed;
  }
  for (auto& [key, ticks] : sheet.cooldowns) ticks -= elapsed;
  std::erase_if(sheet.cooldowns, [](const auto& cooldown) { return cooldown.second <= 0; });
  return sheet;
}

std::string Client::instance() const {
  const bool is_current = replica().tick() != no_tick &&
                          state_.zone.zone == replica().content()->zones[replica().zone()].key;
  return is_current ? state_.zone.instance : "";
}

Properties Client::zone_properties() const {
  if (replica().tick() == no_tick) return {};
  const Content& content = *replica().content();
  // The view waits for the disk, so it can still be of the zone before.
  const bool is_current = state_.zone.zone == content.zones[replica().zone()].key;
  return readable_properties(content, PropertyOwner::zone, Audience::everyone,
                             is_current ? state_.zone.properties : Properties());
}

}  // namespace troupe
