#pragma once

#include <cstdint>

#include "server/session/outbox.h"

namespace troupe {

// How far one client has got with a pack. It holds no copy, and keeps no pack alive: asked for
// another, it starts again, which makes the client drop what it had.
class ContentTransfer {
 public:
  // The most that is on its way at once.
  static constexpr size_t window_bytes = size_t{64} << 10;

  size_t bytes_left(const Pack& pack) const;

  // For a client that can be sent no frame without it. Gives whether it now has it all.
  bool send(const Pack& pack, size_t most_bytes, Outbox& outbox);

  // For a client that plays on under other content. The last byte would put this in force, so it is
  // kept back. The rest goes only while the link is clear, so that frames do not queue behind it.
  void send_ahead(const Pack& pack, size_t most_bytes, Outbox& outbox);

 private:
  void send_chunks(const Pack& pack, size_t bytes, Outbox& outbox);

  uint64_t hash_ = 0;
  size_t offset_ = 0;
  size_t ahead_bytes_ = 0;  // what the link has been taking in a tick
};

}  // namespace troupe
