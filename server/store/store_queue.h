// The world never waits for the disk. It leaves work here, and is woken for the results.
//
// Writes go one at a time, but a commit takes the waiting batches from behind any directory calls
// too, so nothing splits a group and a slow disk costs one flush for many ticks. That is safe
// because no batch depends on a call until the world has had the call's result.
//
// A write that fails is kept and retried, with whoever waits for it, because it may already be on
// disk. Meanwhile other callers are refused, which bounds the queue. Only the calls that were
// already behind a failing call wait with it, so that requests which arrive together fare alike.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "server/records/durations.h"
#include "server/store/store.h"

namespace troupe {

// As the world's thread last heard.
struct StoreProgress {
  uint64_t committed = 0;          // the number of the last batch on disk
  std::optional<Refusal> failure;  // from a failed or hung write until one succeeds
  bool halted = false;             // the failure cannot pass, and nothing more will be written
  size_t waiting_operations = 0;   // the deeds, outcomes and answers of batches not yet on disk
  uint64_t wal_bytes = 0;
  Durations commits;
  uint64_t failed_commits = 0;
};

class StoreQueue {
 public:
  // Either thread calls `wake` when poll() has something new.
  StoreQueue(
      Writer& writer, Queries& queries, std::function<void()> wake = [] {})
      : writer_(writer), queries_(queries), wake_(std::move(wake)) {}

  // For the world's thread. Each `done` runs inside a later poll().
  void submit(Batch batch);
  // `query` sees one snapshot, which has every batch submitted before it, and perhaps later ones.
  template <class T>
  void ask(const std::function<Result<T>(Queries&)>& query, std::function<void(Result<T>)> done) {
    const auto result = std::make_shared<Result<T>>();
    push(reads_, Read{submitted_, [this, query, result] { *result = query(queries_); },
                      deliver(result, std::move(done))});
  }
  // Calls and releases keep their order. If `done` gets a refusal, nothing was claimed.
  template <class T>
  void call(const std::function<Written<T>(Writer&)>& request,
            std::function<void(Result<T>)> done) {
    const auto result = std::make_shared<Result<T>>();
    const auto keep = [result](T value) { *result = std::move(value); };
    push(writes_, Call{[this, request, keep] { return request(writer_).map(keep); },
                       deliver(result, std::move(done)), progress_.failure.has_value()});
  }
  // Never refused, only delayed, so that an outage leaves no claim stuck.
  void release(std::vector<Claim> claims);
  void poll();
  // Rises while the writing side is alive, even with nothing to write.
  uint64_t steps() const { return steps_; }
  // A stall counts as a failure, until it is over.
  void set_stalled(std::optional<Refusal> why);
  // Nothing is pruned by any later time than this.
  void set_expiry_time(int64_t expiry_ms) { expiry_ms_ = expiry_ms; }
  const StoreProgress& progress() const { return progress_; }

  // For what follows the database without waiting for a tick. `watcher` runs on the reading side,
  // in one snapshot, after each write and each wake_watcher(). Any thread may call these.
  void watch(std::function<void(Queries&)> watcher);
  void wake_watcher();

  // Does the two below on a thread each, until the queue is destroyed. They stop after the step in
  // progress, so to save everything wait for progress().committed first.
  void start_threads();
  // One group commit, directory call or step of upkeep; one query. False if nothing was due.
  bool write(int64_t now_ms);
  bool read();

 private:
  using Done = std::function<void(const Result<>&)>;
  struct Read {
    uint64_t after_batch = 0;
    std::function<void()> run;
    Done done;
  };
  struct Call {
    std::function<Written<>()> run;
    Done done;          // null for a release
    bool late = false;  // made when a failure was already known
  };
  using Write = std::variant<Batch, Call>;

  template <class T>
  static Done deliver(const std::shared_ptr<Result<T>>& result,
                      std::function<void(Result<T>)> done) {
    return [result, done = std::move(done)](const Result<>& ran) {
      done(ran ? std::move(*result) : Refused(ran.error()));
    };
  }
  template <class List>
  void push(List& list, typename List::value_type entry) {
    std::unique_lock lock(mutex_);
    list.push_back(std::move(entry));
    lock.unlock();
    (std::is_same_v<List, decltype(reads_)> ? reader_wakeup_ : writer_wakeup_).notify_one();
  }
  void complete(std::function<void()> completion);
  bool has_due_read() const { return !reads_.empty() && reads_.front().after_batch <= committed_; }
  bool has_due_watcher() const { return watcher_is_due_ && watcher_; }
  bool take_write();
  Written<> commit_group();
  Written<> make_call();

  Writer& writer_;
  Queries& queries_;
  std::function<void()> wake_;

  // The world's thread only.
  StoreProgress progress_;
  uint64_t submitted_ = 0;
  bool retrying_a_call_ = false;  // and not a batch, while there is a failure
  bool stalled_ = false;          // and that is the failure

  std::atomic<uint64_t> steps_ = 0;
  std::atomic<int64_t> expiry_ms_ = INT64_MAX;

  // Under the mutex.
  std::mutex mutex_;
  std::condition_variable_any writer_wakeup_;
  std::condition_variable_any reader_wakeup_;
  std::deque<Write> writes_;
  std::deque<Read> reads_;
  uint64_t committed_ = 0;
  std::function<void(Queries&)> watcher_;
  bool watcher_is_due_ = false;
  bool watcher_ran_last_ = false;
  // Progress travels in the same line as the results of calls, which keeps the two in order.
  std::vector<std::function<void()>> completions_;

  // The writing thread only. The group or the call in hand is kept until it is settled.
  std::vector<Batch> group_;
  std::optional<Call> call_;
  std::optional<int64_t> failed_ms_;
  std::optional<int64_t> upkeep_ms_;
  bool halted_ = false;

  // Last, so that they end before all that they use.
  std::jthread writing_thread_;
  std::jthread reading_thread_;
};

}  // namespace troupe
