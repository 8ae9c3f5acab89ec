#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "server/records/durations.h"
#include "server/store/store.h"

namespace troupe {

// As the world's thread last heard.
struct StoreProgress {
  uint64_t committed = 0;          // the number of the last batch on disk
  std::optional<Refusal> failure;  // set from a failed commit until a retry succeeds
  size_t waiting_operations = 0;   // the deeds, outcomes and answers of batches not yet on disk
  uint64_t wal_bytes = 0;
  Durations commits;
  uint64_t failed_commits = 0;
};

// Carries batches and reads to the store in order, and their results back in order, so that the
// world never waits for the disk. A failed batch is kept and retried; reads behind it are refused.
class StoreQueue {
 public:
  StoreQueue(Store& store, uint64_t last_batch);
  ~StoreQueue();
  StoreQueue(const StoreQueue&) = delete;
  StoreQueue& operator=(const StoreQueue&) = delete;

  // For the world's thread.
  void submit(Batch batch);
  // `read` runs once the batches submitted before it are on disk, and `done` inside a later poll().
  // When `done` runs, progress() counts no batch that was submitted after the read.
  template <class T>
  void ask(std::function<Result<T>(Store&)> read, std::function<void(Result<T>)> done) {
    enqueue([read = std::move(read), done = std::move(done)](const Result<Store*>& store) {
      Result<T> result = store ? read(**store) : Refused(store.error());
      return Completion([done, result = std::move(result)]() mutable { done(std::move(result)); });
    });
  }
  void poll();
  const StoreProgress& progress() const;

  // For the store's thread, or a simulator: one group commit, one read or one step of upkeep.
  // Gives false if nothing was due.
  bool work(int64_t now_ms);
  // Returns early when something is submitted or asked.
  void wait_for_work(int32_t timeout_ms);
  // Ends the present or the next wait_for_work(), from any thread.
  void wake();

 private:
  using Completion = std::function<void()>;
  using Read = std::function<Completion(const Result<Store*>&)>;
  void enqueue(Read read);

  struct State;
  std::unique_ptr<State> state_;
};

// Runs a queue's work on a thread of its own for as long as it lives. It stops after the step in
// progress, so to save everything wait for progress().committed first.
class StoreThread {
 public:
  explicit StoreThread(StoreQueue& queue);
  ~StoreThread();
  StoreThread(const StoreThread&) = delete;
  StoreThread& operator=(const StoreThread&) = delete;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace troupe
