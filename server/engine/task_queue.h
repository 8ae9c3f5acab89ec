#pragma once

#include <array>
#include <deque>
#include <functional>
#include <mutex>

#include "server/engine/batcher.h"
#include "server/engine/meter.h"

namespace troupe {

// Work for the world's thread from outside the game, such as HTTP requests. It has a Share of its
// own, so a backend cannot hold up the players, nor they it.
class TaskQueue {
 public:
  using Task = std::function<void()>;
  enum class Kind : uint8_t {
    probe,   // so cheap that it never waits, and so tells the truth about a busy server
    plain,   // waits for time
    change,  // waits for the disk too, since it may write much
  };

  TaskQueue(const World& world, const Batcher& batcher, const CpuClock& cpu_clock);

  // From any thread. Gives false, and drops the task, if too many of its kind are waiting.
  bool post(Kind kind, Task task);
  void begin_tick() { share_.begin_tick(); }
  // Those of one kind run in order. One that is posted meanwhile waits for the next call.
  void run(bool stopping);

 private:
  std::deque<Task>& line(Kind kind) { return lines_.at(static_cast<size_t>(kind)); }
  void run_next(Kind kind);

  const World& world_;
  const Batcher& batcher_;
  const CpuClock& cpu_clock_;
  Share share_;
  Kind first_ = Kind::plain;

  std::mutex mutex_;
  std::array<std::deque<Task>, 3> lines_;
};

}  // namespace troupe
