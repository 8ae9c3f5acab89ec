#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "shared/replica/client_state.h"

namespace troupe {

// The whole client protocol, without I/O or clocks. `now_ms` is any clock that never goes back.
//
//   client.update(now_ms);
//   if (client.should_connect(now_ms) && !dialling) dial();  // on_connected or on_disconnected
//   socket.write(client.take_outgoing());
//   if (client.should_disconnect()) { socket.close(); client.on_disconnected(now_ms); }
class Client {
 public:
  explicit Client(ClientOptions options) : state_(std::move(options)) {}

  // The transport.
  bool should_connect(int64_t now_ms) const;
  // When `should_connect` turns true; nothing while connected, or once closed.
  std::optional<int64_t> retry_at_ms() const;
  // With `follows_redirects`: the HOST:PORT to dial, in place of that of the game's address, whose
  // scheme and path stay. Empty for the game's own.
  const std::string& node() const { return state_.route.node(); }
  bool follows_redirects() const { return state_.options.follows_redirects; }
  // Whether to give up on a dial that began so long ago, since there are other nodes to try.
  bool is_slow_dial(int64_t waited_ms) const {
    return state_.route.has_choice() && waited_ms >= state_.options.failover_ms;
  }
  void on_connected(int64_t now_ms);
  void receive(std::span<const uint8_t> bytes, int64_t now_ms);
  // True from when the server has closed, gone silent or broken the protocol, until
  // `on_disconnected`.
  bool should_disconnect() const;
  // Also after a dial that failed. `why` goes into the refusal, unless the server gave its own.
  void on_disconnected(int64_t now_ms, std::string_view why = {});
  // Keeps the connection alive and notices a dead server. Call it at least once a second.
  void update(int64_t now_ms);
  bool has_outgoing() const;
  Bytes take_outgoing();

  // With `datagram_cipher`, each connection has a UDP socket too, to the same address and port.
  // Play goes on over the stream whatever becomes of that.
  void receive_datagram(std::span<const uint8_t> bytes, int64_t now_ms);
  // Empty unless one is due.
  Bytes take_datagram(int64_t now_ms);
  // When `update` or `take_datagram` next has something to do for them, if nothing comes.
  std::optional<int64_t> datagram_due_ms() const;
  bool is_on_datagrams() const;

  ClientStatus status() const { return state_.status(); }
  // Why the last connection ended. Nothing while playing, and after `quit`.
  const std::optional<Refusal>& close_refusal() const { return state_.close_refusal; }
  // Ends without telling the server, which keeps the character for a while. cmd::Quit leaves at
  // once.
  void close();
  // For the next connection, since tokens expire.
  void set_token(std::string token);
  // With `refreshes_token`: true from when the server finds the token expired, until `set_token`.
  bool needs_token() const { return state_.needs_token; }
  // Whether the connection has ended only so that it can log in with another token, or at another
  // node.
  bool is_changing_login() const {
    return state_.needs_token || state_.is_relinking || state_.is_redirected;
  }

  // The lobby.
  const std::string& account() const { return state_.account; }
  void list_characters();
  // Nothing until the answer to the latest `list_characters` has come.
  const std::optional<std::vector<msg::RosterEntry>>& roster() const { return state_.roster; }
  // Gives `bad_request` if a character has been joined or a join is under way.
  Result<> join(std::string name, std::optional<Creation> create = {});
  // Why the last join failed. It is set when the status falls back to `lobby`.
  const std::optional<Refusal>& join_refusal() const { return state_.join_refusal; }
  // Whether joining created the character.
  bool created() const { return state_.created; }

  // Each of these two gets one AccountAnswer, however often the connection drops meanwhile, and
  // gives `bad_request` while the last has not. The first is for the lobby, and lists anew.
  Result<> delete_character(std::string name);
  // Gives a guest's characters to the token's account, and logs in with the token from then on. It
  // reconnects to do so, and one who is playing resumes.
  Result<> link(std::string token);
  std::vector<AccountAnswer> take_account_answers();

  // Gives the seq that its one Reply will carry. While not playing it is held until then.
  // Refuses with `rate_limited` past max_open_requests, and `disconnected` once closed.
  Result<uint64_t> request(Command command);
  // Replies can come out of order. One made by the client itself has the error `disconnected`.
  std::optional<Reply> take_reply(uint64_t seq) { return state_.requests.take_reply(seq); }
  std::vector<Reply> take_replies() { return state_.requests.take_replies(); }
  size_t unanswered() const { return state_.requests.unanswered(); }
  // Dropped unless playing.
  void send_input(const Input& input);
  // For an input whose tick is still open. It is sent only if a request is made before the next
  // call, and then ahead of it. Gives whether the last one was.
  bool draft_input(const std::optional<Input>& input);
  const replica::JumpRequest& last_jump() const { return state_.jump; }

  // Once `answered_ping()` reaches the number returned, the replica has confirmed a tick that began
  // after this call. A ping that a reconnect swallowed is made good by the next.
  uint64_t ping(int64_t now_ms);
  uint64_t answered_ping() const { return state_.answered_ping; }
  // Smoothed, and 0 until admitted. It includes the wait for the server's next tick.
  int64_t rtt_ms() const { return state_.timing.rtt_ms(); }
  // How far frames have lately arrived behind the quickest.
  int64_t jitter_ms() const { return state_.timing.jitter_ms(); }
  // The server's time as the quickest frames tell it, in ms: tick T is at T * tick_ms.
  int64_t server_time_ms(int64_t now_ms) const { return state_.timing.server_time_ms(now_ms); }

  // Names the life of the server whose ticks the replica counts. 0 before the first welcome.
  uint64_t boot_id() const { return state_.boot_id.value_or(0); }

  // The content of the replica, to cache or share. Nothing before the first welcome.
  const std::optional<Pack>& pack() const { return state_.pack; }
  const Replica& replica() const { return state_.view; }
  Replica& replica() { return state_.view; }
  // As of the last update, which `sheet_revision` counts.
  const Sheet& sheet() const { return state_.sheet; }
  uint64_t sheet_revision() const { return state_.sheet_revision; }
  // With the effects and cooldowns counted down to the confirmed tick.
  Sheet current_sheet() const;
  const TradeView& trade() const { return state_.trade; }
  // The one that is open. `chest_revision` counts its changes.
  const ChestView& chest() const { return state_.chest; }
  uint64_t chest_revision() const { return state_.chest_revision; }
  // The public properties of the zone that the character is in, with their defaults.
  Properties zone_properties() const;
  // Which copy of an instanced zone the character is in. Empty in any other zone.
  std::string instance() const;
  std::vector<Notice> take_notices() { return state_.notices.take(); }

  const ClientCounters& counters() const { return state_.counters; }

 private:
  replica::ClientState state_;
};

}  // namespace troupe
