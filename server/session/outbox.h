#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "server/session/limits.h"
#include "shared/wire/messages.h"

namespace troupe {

// All that waits to go to one client, in the order it must arrive.
class Outbox {
 public:
  // Where to append a packet that goes next, after any content under way.
  Bytes& stream();
  void send(const ServerMessage& message);

  // For whatever reveals stored state: it joins the stream once that batch is on disk.
  void hold(uint64_t batch, const ServerMessage& message);
  void release(uint64_t committed_batch);
  void drop_held() { held_.clear(); }
  bool is_holding() const { return !held_.empty(); }

  // Goes in chunks as the connection takes them. It is shared, not copied.
  void send_content(const Pack& pack);

  // Appends this tick's one write. `backlog_bytes` is what the connection has not yet sent.
  void take(size_t backlog_bytes, Bytes& write);
  // Appends only what no content is holding up, for a connection about to close.
  void take_rest(Bytes& write);

  // Gives `too_slow` for a client with too much unsent, or too far behind. Call it once a tick.
  std::optional<Refusal> check_pace(const Limits& limits, size_t backlog_bytes, int64_t now_ms);

  // Whether more would only wait.
  bool is_congested(size_t backlog_bytes) const;

 private:
  struct Held {
    uint64_t batch = 0;
    Bytes packets;
  };
  struct Transfer {
    Pack pack;
    size_t offset = 0;
    Bytes after;
  };
  // How much had been written when a backlog was seen, and when.
  struct Mark {
    uint64_t written_bytes = 0;
    int64_t at_ms = 0;
  };

  void pump_content(size_t backlog_bytes);

  Bytes ready_;
  std::vector<Transfer> transfers_;
  std::vector<Held> held_;
  uint64_t written_bytes_ = 0;
  std::optional<Mark> behind_since_;
};

}  // namespace troupe
