#include "server/store/store_queue.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "shared/core/thread_name.h"

namespace troupe {
namespace {

constexpr int64_t retry_interval_ms = 250;
constexpr int64_t upkeep_interval_ms = 1000;
constexpr std::chrono::milliseconds idle_wait{50};
// A group ends with the batch that reaches either bound, so no reply waits behind a long commit.
constexpr size_t max_group_batches = 64;
constexpr size_t max_group_records = 4096;

size_t operations_in(const Batch& batch) {
  size_t count = batch.deeds.size() + batch.answers.size();
  for (const CharacterRecord& record : batch.characters) count += record.outcomes.size();
  return count;
}

size_t records_in(const Batch& batch) {
  size_t count = batch.characters.size() + batch.other_records();
  for (const Deed& deed : batch.deeds) count += deed.items.size() + deed.sheets.size();
  return count;
}

Refusal refusal_for(const WriteFailure& failure) {
  return {Error::storage_unavailable, failure.message};
}

// A clock that was set back must not put off what is due.
bool has_passed(int64_t interval_ms, int64_t since_ms, int64_t now_ms) {
  return now_ms < since_ms || now_ms - since_ms >= interval_ms;
}

int64_t wall_clock_ms() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

}  // namespace

void StoreQueue::submit(Batch batch) {
  TROUPE_ASSERT(batch.number == submitted_ + 1);
  submitted_ = batch.number;
  progress_.waiting_operations += operations_in(batch);
  push(writes_, std::move(batch));
}

void StoreQueue::release(std::vector<Claim> claims) {
  push(writes_, Call{[this, claims = std::move(claims)] { return writer_.release(claims); }});
}

void StoreQueue::complete(std::function<void()> completion) {
  std::unique_lock lock(mutex_);
  completions_.push_back(std::move(completion));
  lock.unlock();
  wake_();
}

void StoreQueue::set_stalled(std::optional<Refusal> why) {
  if (progress_.failure && !stalled_) return;
  stalled_ = why.has_value();
  progress_.failure = std::move(why);
}

void StoreQueue::poll() {
  std::unique_lock lock(mutex_);
  const auto ready = std::exchange(completions_, {});
  lock.unlock();
  for (const auto& completion : ready) completion();
  if (!progress_.failure) return;

  // None of these has begun, so refusing one leaves nothing to undo.
  std::vector<Done> refused;
  lock.lock();
  for (Read& read : std::exchange(reads_, {})) refused.push_back(std::move(read.done));
  for (Write& write : std::exchange(writes_, {})) {
    Call* call = std::get_if<Call>(&write);
    if (call != nullptr && call->done && (call->late || !retrying_a_call_)) {
      refused.push_back(std::move(call->done));
    } else {
      writes_.push_back(std::move(write));
    }
  }
  lock.unlock();
  for (const Done& done : refused) done(Refused(*progress_.failure));
}

void StoreQueue::watch(std::function<void(Queries&)> watcher) {
  const std::lock_guard lock(mutex_);
  watcher_ = std::move(watcher);
}

void StoreQueue::wake_watcher() {
  const std::lock_guard lock(mutex_);
  watcher_is_due_ = true;
  if (watcher_) reader_wakeup_.notify_one();
}

bool StoreQueue::read() {
  std::unique_lock lock(mutex_);
  // The watcher and the queries take turns, so that neither starves the other.
  watcher_ran_last_ = has_due_watcher() && !(watcher_ran_last_ && has_due_read());
  if (watcher_ran_last_) {
    watcher_is_due_ = false;
    const auto watcher = watcher_;
    lock.unlock();
    std::ignore = queries_.in_snapshot([&] { watcher(queries_); });
    return true;
  }
  if (!has_due_read()) return false;
  Read next = std::move(reads_.front());
  reads_.pop_front();
  lock.unlock();
  complete(std::bind_front(std::move(next.done), queries_.in_snapshot(next.run)));
  return true;
}

bool StoreQueue::take_write() {
  TROUPE_ASSERT(group_.empty() && !call_);
  const std::lock_guard lock(mutex_);
  if (writes_.empty()) return false;
  if (Call* call = std::get_if<Call>(&writes_.front())) {
    call_ = std::move(*call);
    writes_.pop_front();
    return true;
  }
  size_t records = 0;
  for (Write& write : std::exchange(writes_, {})) {
    Batch* batch = std::get_if<Batch>(&write);
    if (batch != nullptr && group_.size() < max_group_batches && records < max_group_records) {
      records += records_in(*batch);
      group_.push_back(std::move(*batch));
    } else {
      writes_.push_back(std::move(write));
    }
  }
  return true;
}

Written<> StoreQueue::commit_group() {
  // This clock feeds a metric and decides nothing, so a simulator stays deterministic.
  const auto started = std::chrono::steady_clock::now();
  if (Written<> stored = writer_.commit(group_); !stored) return stored;
  const int64_t took_us =
      (std::chrono::steady_clock::now() - started) / std::chrono::microseconds(1);
  size_t operations = 0;
  for (const Batch& batch : group_) operations += operations_in(batch);
  const uint64_t last = std::exchange(group_, {}).back().number;
  complete([this, operations, took_us, last] {
    TROUPE_ASSERT(progress_.committed < last && last <= submitted_ && !progress_.halted);
    TROUPE_ASSERT(operations <= progress_.waiting_operations);
    progress_.commits.add(took_us);
    progress_.committed = last;
    progress_.waiting_operations -= operations;
    progress_.failure.reset();
  });
  const std::lock_guard lock(mutex_);
  committed_ = last;
  if (has_due_read()) reader_wakeup_.notify_one();
  return {};
}

// A rejected call, such as the claim of a damaged character, is its caller's trouble alone: unlike
// a batch, it is not something that the world has already built upon.
Written<> StoreQueue::make_call() {
  Written<> made = call_->run();
  if (!made && made.error().kind == WriteFailure::Kind::retry) return made;
  const bool fenced = !made && made.error().kind == WriteFailure::Kind::fenced;
  complete([this, done = std::move(call_->done), made, fenced] {
    if (!fenced) progress_.failure.reset();
    if (done) done(made.map_error(refusal_for));
  });
  call_.reset();
  return fenced ? made : Written<>();
}

bool StoreQueue::write(int64_t now_ms) {
  ++steps_;
  if (halted_) return false;
  if (!upkeep_ms_) upkeep_ms_ = now_ms;
  if (has_passed(upkeep_interval_ms, *upkeep_ms_, now_ms)) {
    upkeep_ms_.reset();  // counted from its end, or slow upkeep would leave no turn for writes
    // Upkeep that fails loses nothing, and is tried again in a second.
    const Result<uint64_t> wal_bytes = writer_.maintain(std::min<int64_t>(now_ms, expiry_ms_));
    if (wal_bytes) {
      complete([this, bytes = *wal_bytes] { progress_.wal_bytes = bytes; });
    } else if (wal_bytes.error().code == Error::not_found && !failed_ms_) {
      release({});  // a write that fails makes even an idle server say so
    }
    return true;
  }
  const bool due = failed_ms_ ? has_passed(retry_interval_ms, *failed_ms_, now_ms) : take_write();
  if (!due) return false;
  const Written<> written = call_ ? make_call() : commit_group();
  failed_ms_ = written ? std::nullopt : std::optional(now_ms);
  if (written) {
    wake_watcher();
    return true;
  }
  // Later batches build on a rejected one, so it cannot be skipped, and none of them can be stored.
  halted_ = written.error().kind != WriteFailure::Kind::retry;
  complete([this, failure = refusal_for(written.error()), halted = halted_,
            in_call = call_.has_value()] {
    retrying_a_call_ = in_call;
    stalled_ = false;
    progress_.failure = failure;
    progress_.halted = halted;
    ++progress_.failed_commits;
  });
  return true;
}

void StoreQueue::start_threads() {
  expiry_ms_ = 0;  // until the world has looked at the clock
  writing_thread_ = std::jthread([this](const std::stop_token& stop) {
    name_this_thread("store-write");

    while (!stop.stop_requested()) {
      if (write(wall_clock_ms())) continue;
      std::unique_lock lock(mutex_);
      writer_wakeup_.wait_for(lock, stop, idle_wait,
                              [this] { return !failed_ms_ && !writes_.empty(); });
    }
  });
  reading_thread_ = std::jthread([this](const std::stop_token& stop) {
    name_this_thread("store-read");

    while (!stop.stop_requested()) {
      if (read()) continue;
      std::unique_lock lock(mutex_);
      reader_wakeup_.wait(lock, stop, [this] { return has_due_read() || has_due_watcher(); });
    }
  });
}

}  // namespace troupe
