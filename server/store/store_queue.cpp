#include "server/store/store_queue.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <variant>
#include <vector>

namespace troupe {
namespace {

constexpr int64_t retry_interval_ms = 250;
constexpr int64_t upkeep_interval_ms = 1000;
constexpr int32_t idle_wait_ms = 50;
// A group ends with the batch that reaches either bound, so no reply waits behind a long commit.
constexpr size_t max_group_batches = 64;
constexpr size_t max_group_records = 4096;

size_t operations_in(const Batch& batch) {
  size_t count = batch.deeds.size() + batch.answers.size();
  for (const CharacterRecord& record : batch.characters) count += record.outcomes.size();
  return count;
}

size_t records_in(const Batch& batch) {
  size_t count = batch.characters.size() + batch.answers.size() + batch.bans.size();
  for (const Deed& deed : batch.deeds) count += deed.items.size() + deed.sheets.size();
  return count;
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

struct StoreQueue::State {
  using Job = std::variant<Batch, Read>;

  explicit State(Store& target) : store(target) {}

  void push(Job job) {
    const std::lock_guard lock(mutex);
    jobs.push_back(std::move(job));
    signal();
  }

  void signal() {
    woken = true;
    wakeup.notify_one();
  }

  // Progress travels in the same line as the results of reads, which keeps the two in order.
  void report(Completion completion) {
    const std::lock_guard lock(mutex);
    completions.push_back(std::move(completion));
  }

  // While a commit is failing, a read no longer waits for the batches ahead of it.
  Read take_read() {
    const std::lock_guard lock(mutex);
    for (auto job = jobs.begin(); job != jobs.end(); ++job) {
      if (Read* read = std::get_if<Read>(&*job)) {
        Read taken = std::move(*read);
        jobs.erase(job);
        return taken;
      }
      if (!failure) break;
    }
    return nullptr;
  }

  void take_group() {
    const std::lock_guard lock(mutex);
    size_t records = 0;
    while (!jobs.empty() && std::holds_alternative<Batch>(jobs.front()) &&
           group.size() < max_group_batches && records < max_group_records) {
      group.push_back(std::move(std::get<Batch>(jobs.front())));
      jobs.pop_front();
      records += records_in(group.back());
    }
  }

  void commit_group(int64_t now_ms) {
    attempted_ms = now_ms;
    // This clock feeds a metric and decides nothing, so a simulator stays deterministic.
    const auto started = std::chrono::steady_clock::now();
    if (const Result<> stored = store.commit(group); !stored) {
      failure = stored.error();
      report([this, refusal = stored.error()] {
        progress.failure = refusal;
        ++progress.failed_commits;
      });
      return;
    }
    const int64_t took_us =
        (std::chrono::steady_clock::now() - started) / std::chrono::microseconds(1);
    size_t operations = 0;
    for (const Batch& batch : group) operations += operations_in(batch);
    report([this, operations, took_us, number = group.back().number] {
      progress.commits.add(took_us);
      progress.committed = number;
      progress.waiting_operations -= operations;
      progress.failure.reset();
    });
    failure.reset();
    group.clear();
  }

  // Upkeep that fails loses nothing, and is tried again in a second.
  void keep_up(int64_t now_ms) {
    upkeep_ms = now_ms;
    if (const Result<uint64_t> wal_bytes = store.maintain(now_ms)) {
      report([this, bytes = *wal_bytes] { progress.wal_bytes = bytes; });
    }
  }

  // The world's thread only.
  StoreProgress progress;

  // Both threads, under the mutex.
  std::mutex mutex;
  std::condition_variable wakeup;
  bool woken = false;
  std::deque<Job> jobs;
  std::vector<Completion> completions;

  // The store's thread only.
  Store& store;
  std::vector<Batch> group;  // kept until it is on disk
  std::optional<Refusal> failure;
  int64_t attempted_ms = 0;
  std::optional<int64_t> upkeep_ms;
};

StoreQueue::StoreQueue(Store& store, uint64_t last_batch) : state_(std::make_unique<State>(store)) {
  state_->progress.committed = last_batch;
}

StoreQueue::~StoreQueue() = default;

void StoreQueue::submit(Batch batch) {
  state_->progress.waiting_operations += operations_in(batch);
  state_->push(std::move(batch));
}

void StoreQueue::enqueue(Read read) {
  state_->push(std::move(read));
}

void StoreQueue::poll() {
  std::vector<Completion> ready;
  {
    const std::lock_guard lock(state_->mutex);
    ready.swap(state_->completions);
  }
  for (const Completion& completion : ready) completion();
}

const StoreProgress& StoreQueue::progress() const {
  return state_->progress;
}

bool StoreQueue::work(int64_t now_ms) {
  State& state = *state_;
  if (!state.upkeep_ms) state.upkeep_ms = now_ms;
  if (has_passed(upkeep_interval_ms, *state.upkeep_ms, now_ms)) {
    state.keep_up(now_ms);
    return true;
  }
  if (const Read read = state.take_read()) {
    state.report(state.failure ? read(Refused(*state.failure)) : read(&state.store));
    return true;
  }
  if (state.failure && !has_passed(retry_interval_ms, state.attempted_ms, now_ms)) return false;
  if (state.group.empty()) state.take_group();
  if (state.group.empty()) return false;
  state.commit_group(now_ms);
  return true;
}

void StoreQueue::wait_for_work(int32_t timeout_ms) {
  std::unique_lock lock(state_->mutex);
  state_->wakeup.wait_for(lock, std::chrono::milliseconds(timeout_ms),
                          [this] { return state_->woken; });
  state_->woken = false;
}

void StoreQueue::wake() {
  const std::lock_guard lock(state_->mutex);
  state_->signal();
}

struct StoreThread::State {
  explicit State(StoreQueue& work) : queue(work), thread([this] { run(); }) {}

  void run() {
    while (!stopping) {
      if (!queue.work(wall_clock_ms())) queue.wait_for_work(idle_wait_ms);
    }
  }

  StoreQueue& queue;
  std::atomic<bool> stopping = false;
  std::thread thread;
};

StoreThread::StoreThread(StoreQueue& queue) : state_(std::make_unique<State>(queue)) {}

StoreThread::~StoreThread() {
  state_->stopping = true;
  state_->queue.wake();
  state_->thread.join();
}

}  // namespace troupe
