#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "shared/replica/replica.h"
#include "shared/wire/messages.h"

namespace troupe {

struct ClientOptions {
  // One of the two.
  std::string guest_secret;
  std::string token;

  std::string name;                // empty waits in the lobby for `join`
  std::optional<Creation> create;  // used if the name is free
  uint64_t nonce = 0;              // random, from the caller; it also seeds the back-off
  // Spares the download if the server has the same. Any number of clients may share one.
  std::optional<Pack> pack;
  ReplicaOptions replica;

  int64_t ping_every_ms = 2'000;
  int64_t dead_after_ms = 15'000;  // of silence from the server
  int64_t first_retry_ms = 250;    // doubles with each failure; the wait is half to all of it
  int64_t longest_retry_ms = 8'000;
  int64_t retry_for_ms = 300'000;  // after which it gives up; 0 never retries
};

enum class ClientStatus : uint8_t {
  offline,   // not connected yet, or waiting to try again
  greeting,  // connected, and not yet admitted
  lobby,     // admitted, with no join under way
  joining,   // waiting for the content, the sheet and the first snapshot
  playing,
  closed,  // for good
};

// Requests that wait for a reply, and replies that wait to be taken, together.
inline constexpr size_t max_open_requests = 4096;
// Past this, the oldest notice that has not been taken is dropped and counted.
inline constexpr size_t max_queued_notices = 1024;
// Past this the connection counts as lost.
inline constexpr size_t max_outgoing_bytes = size_t{2} << 20;

struct ClientCounters {
  uint64_t bytes_received = 0;
  uint64_t frame_bytes = 0;  // of those, the payloads of frames
  uint64_t bytes_sent = 0;
  uint64_t joins = 0;  // 1 after the first; each reconnect adds one
  uint64_t resent = 0;
  uint64_t resyncs = 0;  // asked for after a hash did not match
  uint64_t notices_dropped = 0;
};

// The whole client protocol, without I/O or clocks. `now_ms` is any clock that never goes back.
//
//   client.update(now_ms);
//   if (client.should_connect(now_ms) && !dialling) dial();  // on_connected or on_disconnected
//   socket.write(client.take_outgoing());
//   if (client.should_disconnect()) { socket.close(); client.on_disconnected(now_ms); }
class Client {
 public:
  explicit Client(ClientOptions options);
  ~Client();
  Client(Client&&) noexcept;
  Client& operator=(Client&&) noexcept;

  // The transport.
  bool should_connect(int64_t now_ms) const;
  // When `should_connect` turns true; nothing while connected, or once closed.
  std::optional<int64_t> retry_at_ms() const;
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

  ClientStatus status() const;
  // Why the last connection ended. Nothing while playing, and after `quit`.
  const std::optional<Refusal>& close_refusal() const;
  // Ends without telling the server, which keeps the character for a while. cmd::Quit leaves at
  // once.
  void close();
  // For the next connection, since tokens expire.
  void set_token(std::string token);

  // The lobby.
  const std::string& account() const;
  void list_characters();
  // Nothing until the answer to the latest `list_characters` has come.
  const std::optional<std::vector<msg::RosterEntry>>& roster() const;
  // Gives `bad_request` if a character has been joined or a join is under way.
  Result<> join(std::string name, std::optional<Creation> create = {});
  // Why the last join failed. It is set when the status falls back to `lobby`.
  const std::optional<Refusal>& join_refusal() const;
  // Whether joining created the character.
  bool created() const;

  // Gives the seq that its one Reply will carry. While not playing it is held until then.
  // Refuses with `rate_limited` past max_open_requests, and `disconnected` once closed.
  Result<uint64_t> request(Command command);
  // Replies can come out of order. One made by the client itself has the error `disconnected`.
  std::optional<Reply> take_reply(uint64_t seq);
  std::vector<Reply> take_replies();
  size_t unanswered() const;
  // Dropped unless playing.
  void send_input(const Input& input);

  // Once `answered_ping()` reaches the number returned, the replica has confirmed a tick that began
  // after this call. A ping that a reconnect swallowed is made good by the next.
  uint64_t ping(int64_t now_ms);
  uint64_t answered_ping() const;
  // Smoothed, and 0 until admitted. It includes the wait for the server's next tick.
  int64_t rtt_ms() const;
  // How far frames have lately arrived behind the quickest.
  int64_t jitter_ms() const;
  // The server's time as the quickest frames tell it, in ms: tick T is at T * tick_ms.
  int64_t server_time_ms(int64_t now_ms) const;

  // The content of the replica, to cache or share. Nothing before the first welcome.
  const std::optional<Pack>& pack() const;
  const Replica& replica() const;
  Replica& replica();
  // As of the last update, which `sheet_revision` counts.
  const Sheet& sheet() const;
  uint64_t sheet_revision() const;
  // With the effects counted down to the confirmed tick.
  Sheet current_sheet() const;
  const TradeView& trade() const;
  std::vector<Notice> take_notices();

  const ClientCounters& counters() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace troupe
