#pragma once

#include <list>

#include "server/engine/batcher.h"

namespace troupe {

// Has the store take one step of its sweep after another, between commits, until it is done.
class Sweeper {
 public:
  Sweeper(const World& world, Batcher& batcher, bool is_needed);

  // For an erasure that is on disk. A sweep reads the whole database, so one that nobody waits for
  // is put off, to serve many.
  void ask(bool is_urgent);
  bool is_pending() const { return due_ms_.has_value(); }
  // Calls back with true once no urgent sweep is left, or with false after 5 s.
  void after_sweep(std::function<void(bool)> callback);

  void tick();

 private:
  const World& world_;
  Batcher& batcher_;
  std::optional<int64_t> due_ms_;  // by the steady clock
  bool is_urgent_ = false;
  bool is_stepping_ = false;
  std::list<std::pair<int64_t, std::function<void(bool)>>> waiting_;  // each until its time
};

}  // namespace troupe
