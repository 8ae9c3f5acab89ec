#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "shared/command/answers.h"
#include "shared/command/commands.h"
#include "shared/command/input.h"
#include "shared/command/sheet_update.h"
#include "shared/sheet/creation.h"

// Every message but the tick frame, as plain values. proto/ has their encoding.
namespace troupe {

// The range of protocol versions that this build speaks.
inline constexpr uint16_t oldest_protocol_version = 1;
inline constexpr uint16_t protocol_version = 1;

namespace msg {

// A kind from a newer peer. It is skipped.
struct Unknown {
  bool operator==(const Unknown&) const = default;
};

// The first message, with a token or else a guest's secret. A client need not wait for the answer.
struct Hello {
  uint16_t oldest_version = oldest_protocol_version;
  uint16_t version = protocol_version;
  std::string guest_secret;  // chosen by the client; 16 to 256 bytes
  std::string token;
  bool operator==(const Hello&) const = default;
};

struct ListCharacters {
  bool operator==(const ListCharacters&) const = default;
};

struct Join {
  std::string name;
  std::optional<Creation> create;  // used if the name is free
  uint64_t nonce = 0;              // random, and kept across reconnects
  uint64_t sent_through = 0;       // the last seq sent with this nonce before
  uint64_t content_hash = 0;       // of the content that the client holds
  bool operator==(const Join&) const = default;
};

struct Request {
  uint64_t seq = 0;  // from 1, rising
  Command command;
  bool operator==(const Request&) const = default;
};

// Keeps the connection alive, and makes the next tick send a frame ahead of the Pong.
struct Ping {
  uint64_t stamp = 0;
  bool operator==(const Ping&) const = default;
};

// Asks for a snapshot, after a state hash did not match.
struct Resync {
  bool operator==(const Resync&) const = default;
};

struct Admitted {
  uint16_t version = 0;  // the one both now speak
  std::string account;
  bool operator==(const Admitted&) const = default;
};

struct RosterEntry {
  std::string name;
  std::string body;
  bool operator==(const RosterEntry&) const = default;
};

struct Roster {
  std::vector<RosterEntry> characters;
  bool operator==(const Roster&) const = default;
};

// The connection stays open for another Join.
struct JoinRefused {
  Refusal refusal;
  bool operator==(const JoinRefused&) const = default;
};

// Once the last has come, the new content applies and the next frame is a snapshot.
struct ContentChunk {
  uint64_t hash = 0;
  uint32_t total_bytes = 0;
  uint32_t offset = 0;
  Bytes bytes;
  bool operator==(const ContentChunk&) const = default;
};

// Follows any content. A snapshot frame and a whole SheetUpdate come next.
struct Welcome {
  uint64_t boot_id = 0;  // differs after a server restart
  uint64_t content_hash = 0;
  bool created = false;
  bool operator==(const Welcome&) const = default;
};

struct Pong {
  uint64_t stamp = 0;
  Tick tick = 0;
  bool operator==(const Pong&) const = default;
};

// The last message. It has no refusal after `quit`.
struct Closed {
  std::optional<Refusal> refusal;
  bool retry = false;  // whether connecting again can help
  bool operator==(const Closed&) const = default;
};

}  // namespace msg

using ClientMessage = std::variant<msg::Unknown, msg::Hello, msg::ListCharacters, msg::Join,
                                   msg::Request, Input, msg::Ping, msg::Resync>;

using ServerMessage =
    std::variant<msg::Unknown, msg::Admitted, msg::Roster, msg::JoinRefused, msg::ContentChunk,
                 msg::Welcome, SheetUpdate, Reply, Notice, TradeView, msg::Pong, msg::Closed>;

}  // namespace troupe
