#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "server/engine/sessions.h"

namespace troupe {

// Fills each outbox at the end of a tick: the frame at once, and what reveals stored state once it
// is on disk. Content, snapshots and whole sheets are dear, and a reload or a restart needs them
// for everyone at once, so each tick has a budget for them and the rest wait.
class Publisher {
 public:
  Publisher(World& world, Batcher& batcher, Fairness& fairness, Pack pack, uint64_t boot_id);

  const Pack& pack() const { return pack_; }
  void set_pack(Pack pack);
  // Players download it while they play on under the one in force.
  const std::optional<Pack>& next_pack() const { return next_pack_; }
  void set_next_pack(std::optional<Pack> pack) { next_pack_ = std::move(pack); }
  // Whether what they lack of it can go in one tick.
  bool has_sent_next_pack(Sessions& sessions) const;

  void publish(Sessions& sessions);

 private:
  Replicator& replicator_of(const Zone& zone);
  void publish(Session& session);
  // Gives whether the client has the pack in force.
  bool send_content(Session& session);
  void hold_private(Session& session);
  // Gives whether it was written.
  bool write_frame(Session& session);

  World& world_;
  Batcher& batcher_;
  Fairness& fairness_;
  Pack pack_;
  std::optional<Pack> next_pack_;
  uint64_t boot_id_;
  // Beside the zones and not in them, since the world knows nothing of the wire.
  std::map<ZoneId, Replicator> replicators_;
  // This tick's.
  size_t content_bytes_each_ = 0;
  int64_t state_bytes_left_ = 0;
  // Kept only for their memory.
  std::vector<ReplicatedCharacter> characters_;
  std::vector<const Thing*> things_;
};

}  // namespace troupe
