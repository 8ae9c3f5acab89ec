#pragma once

#include <optional>
#include <string>

#include "shared/datagram/lane.h"
#include "shared/replica/back_off.h"
#include "shared/replica/bounded_queue.h"
#include "shared/replica/client_options.h"
#include "shared/replica/content_download.h"
#include "shared/replica/link_timing.h"
#include "shared/replica/open_verbs.h"
#include "shared/replica/requests.h"
#include "shared/replica/route.h"
#include "shared/wire/framing.h"

namespace troupe::replica {

// The latest, for a Predictor to draw before the server has seen it.
struct JumpRequest {
  uint64_t seq = 0;
  bool refused = false;
  Tick tick = no_tick;  // in which the server ran it, once that is known
};

// The inside of a Client. client.cpp has what its user calls, client_state.cpp what the server
// does.
struct ClientState {
  // All that ends with a connection.
  struct Connection {
    PacketReader reader{max_server_packet_bytes};
    ContentDownload download;
    Bytes outgoing;
    std::string token;  // that it logged in with
    int64_t opened_ms = 0;
    int64_t heard_ms = 0;
    int64_t pinged_ms = 0;
    std::optional<int64_t> asked_ms;  // the first ping since it last heard anything
    bool admitted = false;
    bool welcomed = false;
    bool has_sheet = false;
    bool has_snapshot = false;
    bool resync_asked = false;
    bool ended = false;  // and the transport has yet to be closed
    uint64_t first_playing_ping = 0;
    std::optional<datagram::Lane> lane;
  };

  explicit ClientState(ClientOptions given);

  bool is_live() const { return connection && !connection->ended; }
  ClientStatus status() const;
  void send(const ClientMessage& message);
  void send_wishes();
  void send_join();
  void send_requests();
  uint64_t send_ping();
  // Ends the connection, if there is one, and either plans the next or closes for good.
  void end(std::optional<Refusal> why, bool retry);
  void hang_up();
  void log_in_again();
  void answer(AccountAnswer::Kind kind, std::optional<Refusal> refusal);

  // A refusal means that the server has broken the protocol.
  Result<> on_packet(const Packet& packet);
  Result<> on_frame(std::span<const uint8_t> payload);
  void on_numbered_frame(std::span<const uint8_t> payload);
  Result<> on(const msg::Unknown& message);
  Result<> on(msg::Admitted& message);
  Result<> on(msg::Roster& message);
  Result<> on(msg::DeleteAnswer& message);
  Result<> on(msg::JoinRefused& message);
  Result<> on(const msg::ContentChunk& message);
  Result<> on(const msg::Welcome& message);
  Result<> on(const SheetUpdate& message);
  Result<> on(Reply& message);
  Result<> on(Notice& message);
  Result<> on(TradeView& message);
  Result<> on(const ChestUpdate& message);
  Result<> on(ZoneView& message);
  Result<> on(const msg::Pong& message);
  Result<> on(msg::Closed& message);
  Result<> on(msg::OtherNodes& message);
  Result<> on(const msg::DatagramKey& message);
  void on_playing();
  void raise(std::optional<Notice> notice);

  ClientOptions options;  // its pack is the newest held, and its name the character wanted
  std::optional<Connection> connection;
  int64_t now_ms = 0;
  bool closed = false;
  std::optional<int64_t> retry_at_ms;  // nothing before the first attempt
  std::optional<Refusal> close_refusal;
  BackOff back_off;
  Route route;
  bool is_redirected = false;   // until it connects
  bool was_handed_off = false;  // so that whatever has no reply yet can be sent to the next node
  LinkTiming timing;
  uint64_t answered_ping = 0;

  std::string account;
  bool needs_token = false;
  bool has_refreshed = false;  // since it was last admitted
  std::string link_token;      // until the link has its answer
  bool is_relinking = false;
  std::string deleting;
  BoundedQueue<AccountAnswer> account_answers{max_queued_notices};
  bool roster_wanted = false;
  std::optional<std::vector<msg::RosterEntry>> roster;
  std::optional<Refusal> join_refusal;
  bool created = false;
  std::optional<uint64_t> boot_id;
  uint64_t next_notice = 0;  // by the server's count, so that a resume loses none

  Requests requests;
  OpenVerbs verbs;
  uint64_t forgotten_through = 0;  // the last seq that went to a server which has since forgotten
  JumpRequest jump;
  std::optional<Input> draft;
  bool draft_sent = false;
  std::optional<Pack> pack;  // that the replica's indices are into
  Replica view;
  Sheet sheet;
  Tick sheet_tick = 0;
  uint64_t sheet_revision = 0;
  TradeView trade;
  ChestView chest;
  uint64_t chest_revision = 0;
  ZoneView zone;
  BoundedQueue<Notice> notices{max_queued_notices};
  ClientCounters counters;
};

}  // namespace troupe::replica
