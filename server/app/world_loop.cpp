#include "server/app/world_loop.h"

#include <ctime>

namespace troupe {
namespace {

// A shorter stall is made up for with quick ticks. After a longer one the rest is let go.
constexpr std::chrono::milliseconds most_catch_up{2000};

template <class Clock>
int64_t now_ms() {
  return Clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

}  // namespace

Clocks system_clocks() {
  return {now_ms<std::chrono::steady_clock>(), now_ms<std::chrono::system_clock>()};
}

int64_t thread_cpu_us() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return used.tv_sec * 1'000'000 + used.tv_nsec / 1000;
}

std::function<void()> WorldLoop::waker() {
  return [this] {
    std::unique_lock lock(mutex_);
    if (std::exchange(has_news_, true)) return;
    lock.unlock();
    woken_.notify_one();
  };
}

bool WorldLoop::wait_for_news(Clock::time_point until) {
  std::unique_lock lock(mutex_);
  woken_.wait_until(lock, until, [this] { return has_news_; });
  has_news_ = false;
  return Clock::now() < until;
}

void WorldLoop::run_until(Engine& engine, const std::function<bool()>& is_done) {
  for (Clock::time_point due = Clock::now(); !is_done();) {
    const int64_t cpu_before_us = thread_cpu_us();
    while (wait_for_news(due)) engine.attend(system_clocks());
    const Clock::time_point started = Clock::now();
    engine.tick(system_clocks());
    engine.statistics().tick_cpu.add(thread_cpu_us() - cpu_before_us);
    engine.statistics().ticks.add((Clock::now() - started) / std::chrono::microseconds(1));
    due = std::max(due + std::chrono::milliseconds(tick_ms), Clock::now() - most_catch_up);
  }
}

}  // namespace troupe
