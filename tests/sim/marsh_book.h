#pragma once

#include <map>
#include <set>

#include "tests/sim/disk_watcher.h"
#include "tests/sim/run.h"

namespace troupe::sim::marsh {

// Holds what the disk stores of quests, timers and whims to what players were told.
class Book final : public DiskWatcher {
 public:
  explicit Book(Run& run) : run_(run) {}

  // Gives its token. One that is `doomed` is written to fail.
  int64_t new_whim(bool doomed);
  void on_whim_answered(int64_t token, const Reply& reply);
  void on_whim_heard(const std::string& name, int64_t token);
  // A creature is not stored, so it may be seen before its whim is.
  void on_whim_seen(const std::string& name, int64_t token);
  void on_quest_done(const std::string& name);

  void on_commit(std::span<const Batch> batches) override;

  bool has_timers_to_come() const { return swords_owed_ > 0 || !echoes_owed_.empty(); }

 private:
  void on_deed(const Deed& deed);
  void on_change(const Deed& deed, const SheetChange& change);

  Run& run_;
  int64_t last_token_ = 0;
  std::set<int64_t> doomed_;
  std::set<int64_t> refused_;
  std::set<int64_t> stored_;
  std::set<int64_t> echoes_owed_;
  std::set<std::string> quests_paid_;
  std::set<std::string> quests_answered_;
  int64_t swords_owed_ = 0;
};

}  // namespace troupe::sim::marsh
