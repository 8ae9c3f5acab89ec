#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/engine/registry.h"
#include "server/replication/replicator.h"
#include "server/session/content_transfer.h"
#include "server/session/fairness.h"
#include "server/session/inbox.h"
#include "server/session/notice_log.h"
#include "server/session/outbox.h"
#include "server/session/replay.h"
#include "shared/net/transport.h"

namespace troupe {

// What the server owes one client of one character. It lasts from connection to connection.
struct Dialogue {
  Replay replay;
  NoticeLog notices;
};

// A connection's hold on a character.
struct Play {
  CharacterPtr character;
  std::shared_ptr<Dialogue> dialogue;
  bool created = false;
  // Welcome, and so every frame, waits for this batch.
  uint64_t welcome_after = 0;
  uint64_t first_notice = 0;
  bool welcomed = false;
  bool quitting = false;

  Viewer viewer;
  bool needs_snapshot = true;  // it can be sent no other frame
  bool owes_frame = false;     // for an answer to follow, so even an empty one
  bool wants_snapshot = false;
  Tick next_snapshot = 0;

  // The owner's news that has had to wait. See owner_news.h.
  std::optional<OwnerNews> untold =
      OwnerNews{.sheet = true, .whole_sheet = true, .trade = true, .zone = true};
  bool sheet_in_parts = false;
  Tick next_trade_view = 0;
  Tick next_chest_view = 0;

  // They go after a frame.
  std::vector<Reply> prompt_replies;
  std::vector<Reply> durable_replies;
  std::vector<uint64_t> ping_stamps;
};

// A message that has come, and has not yet been acted on.
struct Queued {
  Arrival arrival;
  int64_t came_ms = 0;
  std::optional<Tick> follows_input;  // the tick of the last input before it, once that is known
  bool creates = false;               // a Join whose name has been found free
  Tick not_before = 0;                // it has been tried, and waits for another node
};

struct Session {
  ConnectionId connection;
  Peer peer;
  Fairness::Payer payer;
  Inbox inbox;
  std::list<Queued> queue;
  Outbox outbox;
  std::string account;   // empty until it is admitted
  uint16_t version = 0;  // of the protocol, from then on
  bool follows_redirects = false;
  bool wants_datagrams = false;             // until they have been offered
  std::optional<int64_t> seeking_since_ms;  // the node for its join
  uint64_t content_hash = 0;
  ContentTransfer transfer;
  // Waiting for a token's check, or for the store. The first two hold up its other work.
  bool greeting = false;
  bool deleting = false;
  bool joining = false;
  bool listing = false;
  std::optional<Play> play;
  bool lacks_frame = false;  // that what is held must follow

  bool gone = false;  // the peer has closed
  std::optional<msg::Closed> closing;
  int64_t close_by_ms = 0;      // until then, a closing session may wait for the replies it is owed
  uint64_t redirect_after = 0;  // the batch that hands its character over
};

}  // namespace troupe
