#include "server/engine/task_queue.h"

#include <utility>

namespace troupe {
namespace {

constexpr size_t max_waiting_tasks = 1024;
// 15 ms.
constexpr int64_t task_units_per_tick = 600;

}  // namespace

TaskQueue::TaskQueue(const World& world, const Batcher& batcher, const CpuClock& cpu_clock)
    : world_(world), batcher_(batcher), cpu_clock_(cpu_clock), share_(task_units_per_tick) {}

bool TaskQueue::post(Kind kind, Task task) {
  const std::lock_guard lock(mutex_);
  if (line(kind).size() >= max_waiting_tasks) return false;
  line(kind).push_back(std::move(task));
  return true;
}

void TaskQueue::run_next(Kind kind) {
  std::unique_lock lock(mutex_);
  const Task task = std::move(line(kind).front());
  line(kind).pop_front();
  lock.unlock();
  const Meter meter(world_, cpu_clock_);
  task();
  if (kind != Kind::probe) share_.spend(meter.cost(), batcher_.barrier());
}

void TaskQueue::run(bool stopping) {
  share_.on_commit(batcher_.committed());
  std::unique_lock lock(mutex_);
  size_t probes = line(Kind::probe).size();
  size_t plain = line(Kind::plain).size();
  size_t changes = line(Kind::change).size();
  lock.unlock();
  for (; probes > 0; --probes) run_next(Kind::probe);
  // A change that is going to be refused need not wait for room.
  const bool all_refused = stopping || !batcher_.check_accepting();
  // The two kinds take turns, so that a flood of either leaves the other half of the share.
  while (share_.has_time() || stopping) {
    const bool can_change = changes > 0 && (all_refused || share_.has_disk());
    if (plain == 0 && !can_change) break;
    const Kind kind =
        plain > 0 && (first_ == Kind::plain || !can_change) ? Kind::plain : Kind::change;
    first_ = kind == Kind::plain ? Kind::change : Kind::plain;
    --(kind == Kind::plain ? plain : changes);
    run_next(kind);
  }
}

}  // namespace troupe
