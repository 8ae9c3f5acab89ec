// The world changes in memory at once, and the disk follows. A batch is sealed at the end of each
// tick, and after any work between two. Batches commit whole and in order, so after a crash the
// database is the world as it was at one of those moments.
//
// That order also makes one number enough to say what may be revealed. A reply can depend on any
// earlier change, another player's too, so it waits for the barrier: the batch that holds the
// newest change of all. Nothing needs to track what depends on what, and nothing is ever undone.
#pragma once

#include <deque>
#include <functional>
#include <utility>

#include "server/session/limits.h"
#include "server/store/store_queue.h"
#include "server/world/world.h"

namespace troupe {

class Batcher {
 public:
  Batcher(World& world, StoreQueue& queue, const Limits& limits);

  // Hears from the store, and runs the callbacks that were waiting.
  void catch_up();
  bool has_due_callback() const {
    return !waiting_.empty() && waiting_.front().first <= committed();
  }
  // While the disk is failing, changes gather in the open batch instead, so that an
  // outage of any length queues each character once, and not once a tick.
  void seal();

  // The batch that must be on disk before the world, as it is now, may be revealed.
  uint64_t barrier() const;
  uint64_t committed() const { return queue_.progress().committed; }
  const StoreProgress& progress() const { return queue_.progress(); }
  bool is_clean() const { return committed() >= barrier(); }

  // Gives `storage_unavailable` while the disk fails, and `rate_limited` while it is behind. Ask
  // before a change, since none can be taken back.
  Result<> check_accepting() const;
  // Counts a command of this tick towards that limit.
  void count_operation() { ++open_operations_; }

  // These go into the open batch, so they are stored with its other changes or not at all.
  void keep(KeptAnswer answer) { open_.answers.push_back(std::move(answer)); }
  void keep(Ban ban) { open_.bans.push_back(std::move(ban)); }
  void keep(StaffToken token) { open_.tokens.push_back(std::move(token)); }
  void keep(FormerName name) { open_.former_names.push_back(std::move(name)); }
  void keep(Restoration restoration) { open_.restorations.push_back(restoration); }
  void keep(Erasure erasure) { open_.erasures.push_back(std::move(erasure)); }
  void keep(Handover handover) { open_.handovers.push_back(std::move(handover)); }
  void keep(Letter letter) { open_.letters.push_back(std::move(letter)); }
  void keep(SharedPack pack) { open_.packs = {std::move(pack)}; }
  void discard_letter(uint64_t id) { open_.read_letters.push_back(id); }

  // Calls back in a later catch_up(), once all that has happened so far is on disk.
  void after_commit(std::function<void()> callback);

  // For queries and the directory. A query sees every sealed batch, but not the open one.
  StoreQueue& store() { return queue_; }

 private:
  bool has_open_changes() const;
  void reserve_ids();
  void watch_for_stall();

  World& world_;
  StoreQueue& queue_;
  const Limits& limits_;
  Batch open_;
  size_t open_operations_ = 0;
  uint64_t last_sealed_ = 0;
  bool reserving_ids_ = false;
  bool was_failing_ = false;
  // The store's count of steps, and when that last rose.
  uint64_t steps_ = 0;
  Tick stepped_tick_ = 0;
  int64_t stepped_ms_ = 0;
  // Each with its barrier. That never falls, so they are in order.
  std::deque<std::pair<uint64_t, std::function<void()>>> waiting_;
};

}  // namespace troupe
