#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "server/session/limits.h"
#include "shared/wire/messages.h"

namespace troupe {

// All that waits to go to one client, in the order it must arrive.
//
// Content and large sheets are *bulk*. Their size is not the client's fault, so they count against
// no limit of bytes, and the client need only keep taking them. That is bounded because their
// senders add no more while some is on its way.
class Outbox {
 public:
  // Before the rest of a tick's calls, with what the connection has not yet sent.
  void set_backlog(size_t bytes) { backlog_bytes_ = bytes; }

  // Where to append a packet that goes next.
  Bytes& stream() { return ready_; }
  void send(const ServerMessage& message);
  void send_bulk(const ServerMessage& message);

  // For whatever reveals stored state: it joins the stream once that batch is on disk. A large
  // message is bulk. Gives its bytes.
  size_t hold(uint64_t batch, const ServerMessage& message);
  void release(uint64_t committed_batch);
  void drop_held() { held_.clear(); }
  bool is_holding() const { return !held_.empty(); }

  // Appends this tick's one write.
  void take(Bytes& write);

  // Gives `too_slow` for a client with too much unsent, or too far behind. Call it once a tick.
  std::optional<Refusal> check_pace(const Limits& limits, int64_t now_ms);

  // Those of the stream that have not left the server.
  size_t unsent_bytes() const { return backlog_bytes_ + ready_.size(); }
  bool has_backlog() const { return backlog_bytes_ > 0; }
  // Whether more would only wait.
  bool is_congested() const;
  // Whether a large message is held, or has far to go.
  bool is_delivering_bulk() const;

 private:
  struct Held {
    uint64_t batch = 0;
    Bytes packets;
    bool has_bulk = false;
  };
  // How far the stream must have been delivered, and since when that has been owed.
  struct Mark {
    int64_t position = 0;
    int64_t at_ms = 0;
  };

  // Positions count the stream's bytes from its start.
  int64_t delivered() const { return written_ - static_cast<int64_t>(backlog_bytes_); }
  int64_t end() const { return written_ + std::ssize(ready_); }

  Bytes ready_;
  std::vector<Held> held_;
  size_t backlog_bytes_ = 0;
  int64_t written_ = 0;
  int64_t bulk_end_ = INT32_MIN;  // below any `delivered`, which TLS's own bytes can make negative
  std::optional<Mark> behind_since_;
  bool is_catching_up_ = false;  // on bulk, or on what has queued behind it
};

}  // namespace troupe
