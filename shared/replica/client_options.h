#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "shared/datagram/cipher.h"
#include "shared/replica/replica.h"
#include "shared/wire/messages.h"

// What a Client is given, its limits, and what it says of itself.
namespace troupe {

struct ClientOptions {
  // One of the two.
  std::string guest_secret;
  std::string token;
  // The game answers `needs_token` with `set_token`. Otherwise an expired token closes the client.
  bool refreshes_token = false;
  // The transport dials `node()`, when there is one. Without this, a cluster can refuse the client.
  bool follows_redirects = false;

  std::string name;                // empty waits in the lobby for `join`
  std::optional<Creation> create;  // used if the name is free
  uint64_t nonce = 0;              // random, from the caller; it also seeds the back-off
  // Spares the download if the server has the same. Any number of clients may share one.
  std::optional<Pack> pack;
  ReplicaOptions replica;

  int64_t ping_every_ms = 2'000;
  int64_t dead_after_ms = 15'000;  // of silence from the server
  int64_t failover_ms = 3'000;     // the same, and for a dial, while other nodes are known
  int64_t first_retry_ms = 250;    // doubles with each failure; the wait is half to all of it
  int64_t longest_retry_ms = 8'000;
  int64_t retry_for_ms = 300'000;  // after which it gives up; 0 never retries

  // For a transport that also has a UDP socket: `system_cipher()`.
  datagram::MakeCipher datagram_cipher = nullptr;
  // Called before each frame is applied. If it gives false, the replica is left as it is for good.
  std::function<bool()> before_frame;
};

enum class ClientStatus : uint8_t {
  offline,   // not connected yet, or waiting to try again
  greeting,  // connected, and not yet admitted
  lobby,     // admitted, with no join under way
  joining,   // waiting for the content, the sheet and the first snapshot
  playing,
  closed,  // for good
};

// How `delete_character` or `link` ended.
struct AccountAnswer {
  enum class Kind : uint8_t { deleted, linked };
  Kind kind = Kind::deleted;
  std::string name;  // of the character that was to be deleted
  std::optional<Refusal> refusal;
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
  // Their bytes are among those.
  uint64_t datagrams_received = 0;
  uint64_t datagrams_sent = 0;
  uint64_t joins = 0;      // 1 after the first; each reconnect adds one
  uint64_t hand_offs = 0;  // of those, the ones that followed the character to another node
  uint64_t resent = 0;
  uint64_t resyncs = 0;  // asked for after a hash did not match
  uint64_t notices_dropped = 0;
};

}  // namespace troupe
