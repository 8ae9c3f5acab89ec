#include "shared/replica/client_state.h"

#include <algorithm>
#include <utility>

#include "shared/wire/message_codec.h"

namespace troupe::replica {
namespace {

// Far past what any rules allow; it stops a hostile server from filling memory.
constexpr size_t max_sheet_items = size_t{1} << 18;

}  // namespace

ClientState::ClientState(ClientOptions given)
    : options(std::move(given)),
      back_off(options.nonce),
      route(options.nonce),
      view(options.replica) {}

ClientStatus ClientState::status() const {
  if (closed) return ClientStatus::closed;
  if (!is_live()) return ClientStatus::offline;
  if (!connection->admitted) return ClientStatus::greeting;
  if (connection->has_sheet && connection->has_snapshot) return ClientStatus::playing;
  return options.name.empty() ? ClientStatus::lobby : ClientStatus::joining;
}

void ClientState::send(const ClientMessage& message) {
  if (!is_live()) return;
  std::optional<datagram::Lane>& lane = connection->lane;
  if (lane && std::holds_alternative<Input>(message)) {
    Bytes packet;
    append_client_message(message, packet);
    std::span<const uint8_t> bytes = packet;
    lane->add(PacketReader(packet.size()).next(bytes).value().value().payload, false, now_ms,
              connection->outgoing);
  } else {
    if (lane) lane->before_message(connection->outgoing);
    append_client_message(message, connection->outgoing);
  }
  if (connection->outgoing.size() <= max_outgoing_bytes) return;
  end(refuse(Error::too_slow, "More than {} bytes wait to be sent.", max_outgoing_bytes).value(),
      true);
}

// During a link they wait, since a server that knows no links would take them for the token's.
void ClientState::send_wishes() {
  if (!link_token.empty()) return;
  if (!deleting.empty()) send(msg::DeleteCharacter{deleting});
  if (roster_wanted) send(msg::ListCharacters{});
  if (!options.name.empty()) send_join();
}

void ClientState::send_join() {
  send(msg::Join{.name = options.name,
                 .create = options.create,
                 .nonce = options.nonce,
                 .sent_through = requests.sent_through(),
                 .content_hash = options.pack ? options.pack->hash : 0,
                 .next_notice = next_notice});
}

void ClientState::send_requests() {
  if (status() != ClientStatus::playing) return;
  Bytes packets;
  counters.resent += requests.send(packets);
  if (packets.empty()) return;
  if (connection->lane) connection->lane->before_message(connection->outgoing);
  connection->outgoing.insert(connection->outgoing.end(), packets.begin(), packets.end());
}

uint64_t ClientState::send_ping() {
  connection->pinged_ms = now_ms;
  if (!connection->asked_ms) connection->asked_ms = now_ms;
  const uint64_t stamp = timing.on_ping(now_ms);
  send(msg::Ping{stamp});
  return stamp;
}

void ClientState::hang_up() {
  if (connection) {
    connection->ended = true;
    connection->outgoing.clear();
  }
  trade = {};  // disconnecting cancels it, and closes the chest
  if (!std::exchange(chest, {}).chest.empty()) ++chest_revision;
}

void ClientState::log_in_again() {
  if (requests.has_quit()) return end(std::nullopt, true);
  hang_up();
  is_relinking = true;
  retry_at_ms = now_ms;
}

void ClientState::answer(AccountAnswer::Kind kind, std::optional<Refusal> refusal) {
  const bool is_link = kind == AccountAnswer::Kind::linked;
  const std::string subject = std::exchange(is_link ? link_token : deleting, {});
  if (subject.empty()) return;
  // It has changed, so one that was asked for is asked for again.
  if (!refusal && roster) roster_wanted = true;
  if (!refusal) roster.reset();
  account_answers.push({kind, is_link ? "" : subject, std::move(refusal)},
                       counters.notices_dropped);
}

void ClientState::end(std::optional<Refusal> why, bool retry) {
  hang_up();
  // The server closes the connection after a quit, and to reconnect then would join again.
  const bool quit = requests.has_quit();
  close_refusal = quit && retry ? std::nullopt : std::move(why);
  retry_at_ms = retry && !quit ? back_off.on_failure(options, now_ms) : std::nullopt;
  if (retry_at_ms) {
    // A lost node's zones are back within seconds, which a long wait would waste.
    constexpr int64_t longest_wait_in_cluster_ms = 1000;
    if (route.has_choice()) {
      retry_at_ms = std::min(*retry_at_ms, now_ms + longest_wait_in_cluster_ms);
    }
    route.on_failure();
    return;
  }
  closed = true;
  needs_token = false;
  raise(verbs.on_forgotten());
  const Refusal left = close_refusal.value_or(Refusal{Error::disconnected, "The client has left."});
  requests.fail_all(std::max<Tick>(view.tick(), 0), left);
  answer(AccountAnswer::Kind::deleted, left);
  answer(AccountAnswer::Kind::linked, left);
}

Result<> ClientState::on_packet(const Packet& packet) {
  const bool was_playing = status() == ClientStatus::playing;
  if (packet.channel == Channel::frame && connection->lane) {
    TROUPE_TRY(connection->lane->take_from_stream(
        packet.payload, std::bind_front(&ClientState::on_numbered_frame, this)));
  } else if (packet.channel == Channel::frame) {
    TROUPE_TRY(on_frame(packet.payload));
  } else {
    Result<ServerMessage> message = decode_server_message(packet.payload);
    TROUPE_TRY(message);
    TROUPE_TRY(std::visit([this](auto& kind) { return on(kind); }, *message));
  }
  if (!was_playing && status() == ClientStatus::playing) on_playing();
  return {};
}

void ClientState::on_playing() {
  TROUPE_ASSERT(pack && view.find(view.self()) != nullptr);  // all that `playing` promises
  ++counters.joins;
  close_refusal.reset();
  route.on_playing();
  back_off.on_success();
  send_requests();
  connection->first_playing_ping = send_ping();
}

void ClientState::raise(std::optional<Notice> notice) {
  if (notice) notices.push(std::move(*notice), counters.notices_dropped);
}

Result<> ClientState::on_frame(std::span<const uint8_t> payload) {
  if (!connection->welcomed) return refuse(Error::bad_request, "A frame came before the welcome.");
  counters.frame_bytes += payload.size();
  if (options.before_frame && !options.before_frame()) return {};
  const uint64_t snapshots = view.counters().snapshots;
  TROUPE_TRY(view.apply(payload));
  timing.on_frame(view.tick(), now_ms);
  if (view.counters().snapshots != snapshots) {
    // New content takes over only with its snapshot, so that the view's indices match `pack`.
    pack = options.pack;
    TROUPE_ASSERT(pack && pack->content == view.content());
    connection->has_snapshot = true;
    connection->resync_asked = false;
  }
  if (!view.in_sync() && !std::exchange(connection->resync_asked, true)) {
    ++counters.resyncs;
    send(msg::Resync{});
  }
  return {};
}

void ClientState::on_numbered_frame(std::span<const uint8_t> payload) {
  if (!is_live()) return;
  if (const Result<> applied = on_frame(payload); !applied) end(applied.error(), true);
}

Result<> ClientState::on(const msg::DatagramKey& message) {
  datagram::Key key;
  if (options.datagram_cipher == nullptr || connection->lane || message.key.size() != key.size())
    return refuse(Error::bad_request, "A key for datagrams came unasked, or has the wrong size.");
  std::copy(message.key.begin(), message.key.end(), key.begin());
  connection->lane.emplace(datagram::End::client, message.session, options.datagram_cipher(key));
  return {};
}

Result<> ClientState::on(const msg::Unknown& /*message*/) {
  return {};
}

Result<> ClientState::on(msg::Admitted& message) {
  if (message.version < oldest_protocol_version || message.version > protocol_version) {
    end(refuse(Error::version_mismatch, "The server chose protocol {}; this client has {} to {}.",
               message.version, oldest_protocol_version, protocol_version)
            .value(),
        false);
    return {};
  }
  if (message.version < 2) {
    const Refusal too_old{Error::version_mismatch, "The server is too old to change an account."};
    answer(AccountAnswer::Kind::deleted, too_old);
    if (!link_token.empty()) {
      answer(AccountAnswer::Kind::linked, too_old);
      log_in_again();
      return {};
    }
  }
  if (!link_token.empty()) {
    options.token = link_token;
    options.guest_secret.clear();
    answer(AccountAnswer::Kind::linked, std::nullopt);
    send_wishes();
  }
  connection->admitted = true;
  needs_token = has_refreshed = false;
  timing.on_admitted(now_ms - connection->opened_ms);
  account = std::move(message.account);
  if (options.name.empty()) back_off.on_success();
  return {};
}

Result<> ClientState::on(msg::Roster& message) {
  roster = std::move(message.characters);
  roster_wanted = false;
  return {};
}

Result<> ClientState::on(msg::DeleteAnswer& message) {
  if (message.name != deleting) return {};
  answer(AccountAnswer::Kind::deleted, std::move(message.refusal));
  if (roster_wanted) send(msg::ListCharacters{});
  return {};
}

Result<> ClientState::on(msg::JoinRefused& message) {
  if (connection->welcomed) return refuse(Error::bad_request, "A join was refused after it began.");
  const Error code = message.refusal.code;
  if (code == Error::storage_unavailable || code == Error::server_full ||
      code == Error::rate_limited) {
    end(std::move(message.refusal), true);
    return {};
  }
  // What was asked of this character must not run for the next one.
  requests.fail_all(std::max<Tick>(view.tick(), 0), message.refusal);
  join_refusal = std::move(message.refusal);
  options.name.clear();
  next_notice = 0;
  back_off.on_success();
  return {};
}

Result<> ClientState::on(const msg::ContentChunk& message) {
  Result<std::optional<Pack>> whole = connection->download.add(message, options.pack);
  TROUPE_TRY(whole);
  if (!*whole) return {};
  options.pack = std::move(*whole);
  view.set_content(options.pack->content);
  return {};
}

Result<> ClientState::on(const msg::Welcome& message) {
  if (!connection->admitted || connection->welcomed || options.name.empty()) {
    return refuse(Error::bad_request, "A welcome came that no join had asked for.");
  }
  if (!options.pack || options.pack->hash != message.content_hash) {
    return refuse(Error::bad_request, "The server plays content {:016x}, which it has not sent.",
                  message.content_hash);
  }
  connection->welcomed = true;
  view.set_content(options.pack->content);
  if (!pack) pack = options.pack;
  created = created || message.created;
  if (boot_id && boot_id != message.boot_id)
    requests.on_new_server(std::max<Tick>(view.tick(), 0), was_handed_off);
  if (std::exchange(was_handed_off, false)) ++counters.hand_offs;
  boot_id = message.boot_id;
  if (std::exchange(next_notice, message.next_notice) != message.next_notice) {
    raise(verbs.on_forgotten());
    forgotten_through = requests.sent_through();
  }
  return {};
}

Result<> ClientState::on(const SheetUpdate& message) {
  if (!connection->welcomed || (!message.whole && !connection->has_sheet)) {
    return refuse(Error::bad_request, "A change of the sheet came before the sheet.");
  }
  if (message.sheet.items.size() + (message.whole ? 0 : sheet.items.size()) > max_sheet_items) {
    return refuse(Error::too_large, "A sheet has more than {} items.", max_sheet_items);
  }
  apply_sheet_update(message, sheet);
  // It may have been renamed.
  if (message.whole && !sheet.name.empty()) options.name = sheet.name;
  sheet_tick = std::max<Tick>(message.tick, 0);
  ++sheet_revision;
  connection->has_sheet = true;
  return {};
}

Result<> ClientState::on(Reply& message) {
  const Command* command = requests.find(message.seq);
  if (command != nullptr && !message.refusal && connection->has_snapshot)
    raise(verbs.on_started(*command, message, view, sheet, message.seq <= forgotten_through));
  if (message.seq == jump.seq) jump = {jump.seq, message.refusal.has_value(), message.tick};
  requests.on_reply(std::move(message));
  send_requests();
  return {};
}

Result<> ClientState::on(Notice& message) {
  if (next_notice != 0) ++next_notice;
  verbs.on_notice(message);
  raise(std::move(message));
  return {};
}

Result<> ClientState::on(TradeView& message) {
  trade = std::move(message);
  return {};
}

Result<> ClientState::on(const ChestUpdate& message) {
  if (message.items.size() + (message.whole ? 0 : chest.items.size()) > max_sheet_items)
    return refuse(Error::too_large, "A chest has more than {} items.", max_sheet_items);
  apply_chest_update(message, chest);
  ++chest_revision;
  return {};
}

Result<> ClientState::on(ZoneView& message) {
  zone = std::move(message);
  return {};
}

Result<> ClientState::on(const msg::Pong& message) {
  timing.on_pong(message.stamp, now_ms);
  // A ping from before the join forced no frame.
  const uint64_t first = connection->first_playing_ping;
  if (first != 0 && message.stamp >= first && message.stamp <= timing.last_stamp()) {
    answered_ping = std::max(answered_ping, message.stamp);
  }
  return {};
}

Result<> ClientState::on(msg::Closed& message) {
  const bool links = !link_token.empty();
  if (links && !message.retry) {
    answer(AccountAnswer::Kind::linked,
           message.refusal.value_or(Refusal{Error::disconnected, "The server hung up."}));
    log_in_again();
    return {};
  }
  needs_token = message.refusal && message.refusal->code == Error::token_expired &&
                connection->token == (links ? link_token : options.token);
  end(std::move(message.refusal), message.retry);
  if (closed || message.redirect.empty() || !options.follows_redirects) return {};
  is_redirected = true;
  was_handed_off |= connection->welcomed;
  if (route.on_redirect(std::move(message.redirect))) retry_at_ms = now_ms;
  return {};
}

Result<> ClientState::on(msg::OtherNodes& message) {
  message.addresses.resize(std::min(message.addresses.size(), msg::max_other_nodes));
  if (options.follows_redirects) route.on_other_nodes(std::move(message.addresses));
  return {};
}

}  // namespace troupe::replica
