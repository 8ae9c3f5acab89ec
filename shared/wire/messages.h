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
inline constexpr uint16_t protocol_version = 2;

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
  // An old program speaks a new version as soon as it loads a new library, so whatever needs the
  // program's help is opted in to.
  bool follows_redirects = false;
  bool refreshes_token = false;
  bool links_guest = false;  // it has both, and the guest's characters go to the token's account
  bool takes_datagrams = false;
  TROUPE_FIELDS(self.oldest_version, self.version, field(self.guest_secret, as::at_most(256)),
                field(self.token, as::text), self.follows_redirects, self.refreshes_token,
                self.links_guest, self.takes_datagrams);
  bool operator==(const Hello&) const = default;
};

struct ListCharacters {
  TROUPE_FIELDS();
  bool operator==(const ListCharacters&) const = default;
};

// From the lobby. It gets a DeleteAnswer.
struct DeleteCharacter {
  std::string name;
  TROUPE_FIELDS(field(self.name, as::character_name));
  bool operator==(const DeleteCharacter&) const = default;
};

struct Join {
  std::string name;
  std::optional<Creation> create;  // used if the name is free
  uint64_t nonce = 0;              // random, and kept across reconnects
  uint64_t sent_through = 0;       // the last seq sent with this nonce before
  uint64_t content_hash = 0;       // of the content that the client holds
  uint64_t next_notice = 0;        // that it expects; 0 unless it has been welcomed before
  TROUPE_FIELDS(field(self.name, as::character_name), self.create, self.nonce, self.sent_through,
                self.content_hash, self.next_notice);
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
  TROUPE_FIELDS(self.stamp);
  bool operator==(const Ping&) const = default;
};

// Asks for a snapshot, after a state hash did not match.
struct Resync {
  TROUPE_FIELDS();
  bool operator==(const Resync&) const = default;
};

struct Admitted {
  uint16_t version = 0;  // the one both now speak
  std::string account;
  TROUPE_FIELDS(self.version, field(self.account, as::text));
  bool operator==(const Admitted&) const = default;
};

struct RosterEntry {
  std::string name;
  std::string body;
  TROUPE_FIELDS(field(self.name, as::character_name), self.body);
  bool operator==(const RosterEntry&) const = default;
};

struct Roster {
  std::vector<RosterEntry> characters;
  TROUPE_FIELDS(field(self.characters, as::unbounded));
  bool operator==(const Roster&) const = default;
};

struct DeleteAnswer {
  std::string name;
  std::optional<Refusal> refusal;
  TROUPE_FIELDS(field(self.name, as::character_name), self.refusal);
  bool operator==(const DeleteAnswer&) const = default;
};

// The connection stays open for another Join.
struct JoinRefused {
  Refusal refusal;
  TROUPE_FIELDS(self.refusal);
  bool operator==(const JoinRefused&) const = default;
};

// Once the last has come, the new content applies and the next frame is a snapshot.
struct ContentChunk {
  uint64_t hash = 0;
  uint32_t total_bytes = 0;
  uint32_t offset = 0;
  Bytes bytes;
  TROUPE_FIELDS(self.hash, field(self.total_bytes, as::at_most(max_compiled_content_bytes)),
                self.offset, field(self.bytes, as::unbounded));
  bool operator==(const ContentChunk&) const = default;
};

// Follows any content. A snapshot frame and a whole SheetUpdate come next.
struct Welcome {
  uint64_t boot_id = 0;  // differs after a server restart
  uint64_t content_hash = 0;
  bool created = false;
  uint64_t next_notice = 0;  // the number of the first Notice to follow
  TROUPE_FIELDS(self.boot_id, self.content_hash, self.created, self.next_notice);
  bool operator==(const Welcome&) const = default;
};

struct Pong {
  uint64_t stamp = 0;
  Tick tick = 0;
  TROUPE_FIELDS(self.stamp, field(self.tick, as::tick));
  bool operator==(const Pong&) const = default;
};

// The last message. It has no refusal after `quit`.
struct Closed {
  std::optional<Refusal> refusal;
  bool retry = false;  // whether connecting again can help
  std::string redirect;
  TROUPE_FIELDS(self.refusal, self.retry, field(self.redirect, as::at_most(512)));
  bool operator==(const Closed&) const = default;
};

inline constexpr size_t max_other_nodes = 32;

struct OtherNodes {
  std::vector<std::string> addresses;
  TROUPE_FIELDS(field(self.addresses, as::at_most(max_other_nodes)));
  bool operator==(const OtherNodes&) const = default;
};

// From here on, frames and inputs are numbered, and may go by UDP.
struct DatagramKey {
  uint32_t session = 0;
  Bytes key;
  TROUPE_FIELDS(self.session, field(self.key, as::at_most(16)));
  bool operator==(const DatagramKey&) const = default;
};

}  // namespace msg

using ClientMessage =
    std::variant<msg::Unknown, msg::Hello, msg::ListCharacters, msg::Join, msg::Request, Input,
                 msg::Ping, msg::Resync, msg::DeleteCharacter>;

using ServerMessage =
    std::variant<msg::Unknown, msg::Admitted, msg::Roster, msg::JoinRefused, msg::ContentChunk,
                 msg::Welcome, SheetUpdate, Reply, Notice, TradeView, msg::Pong, msg::Closed,
                 ChestUpdate, ZoneView, msg::DeleteAnswer, msg::OtherNodes, msg::DatagramKey>;

}  // namespace troupe
