#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "server/engine/engine.h"

namespace troupe {

Clocks system_clocks();
// Not the time that passes, or a player would pay for the moments when another process ran.
int64_t thread_cpu_us();

// Gives an engine its ticks, and attends to it between them whenever another thread has news.
class WorldLoop {
 public:
  // From any thread.
  std::function<void()> waker();

  // Asks after each tick.
  void run_until(Engine& engine, const std::function<bool()>& is_done);

 private:
  using Clock = std::chrono::steady_clock;

  // Gives false once that time has come.
  bool wait_for_news(Clock::time_point until);

  std::mutex mutex_;
  std::condition_variable woken_;
  bool has_news_ = false;
};

}  // namespace troupe
