#include "server/engine/sweeper.h"

#include "server/engine/log.h"

namespace troupe {
namespace {

constexpr int64_t unhurried_ms = 600'000;
constexpr int64_t sweep_again_ms = 10'000;
constexpr int64_t sweep_patience_ms = 5000;

}  // namespace

Sweeper::Sweeper(const World& world, Batcher& batcher, bool is_needed)
    : world_(world), batcher_(batcher) {
  if (is_needed) ask(true);
}

void Sweeper::ask(bool is_urgent) {
  is_urgent_ |= is_urgent;
  due_ms_ =
      std::min(due_ms_.value_or(INT64_MAX), world_.now.steady_ms + (is_urgent ? 0 : unhurried_ms));
}

void Sweeper::after_sweep(std::function<void(bool)> callback) {
  waiting_.emplace_back(world_.now.steady_ms + sweep_patience_ms, std::move(callback));
}

void Sweeper::tick() {
  const int64_t now_ms = world_.now.steady_ms;
  for (; !waiting_.empty() && (!is_urgent_ || waiting_.front().first <= now_ms);
       waiting_.pop_front())
    waiting_.front().second(!is_urgent_);
  if (!due_ms_ || now_ms < *due_ms_ || batcher_.progress().failure ||
      std::exchange(is_stepping_, true))
    return;
  // Its failure is only a result, or every commit would wait for its retry.
  batcher_.store().call<Result<bool>>(
      [](Writer& writer) { return Written<Result<bool>>(tl::in_place, writer.sweep()); },
      [this](const Result<Result<bool>>& step) {
        is_stepping_ = false;
        if (!step) return;
        if (!*step) {
          log(Severity::error, "{}", step->error().message);
          due_ms_ = world_.now.steady_ms + sweep_again_ms;
        } else if (**step) {
          log(Severity::info, "all that was erased has left the database's files");
          due_ms_.reset();
          is_urgent_ = false;
        }
      });
}

}  // namespace troupe
