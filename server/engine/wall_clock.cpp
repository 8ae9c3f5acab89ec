#include "server/engine/wall_clock.h"

#include <algorithm>
#include <cstdlib>

#include "server/engine/log.h"

namespace troupe {
namespace {

// Less than this is a clock being kept in step.
constexpr int64_t least_jump_ms = 1000;

}  // namespace

WallClock::WallClock(const Clocks& system, int64_t saved_ms)
    : started_ms_(system.steady_ms), offset_ms_(system.wall_ms - system.steady_ms) {
  if (saved_ms > 0) saved_offset_ms_ = saved_ms - system.steady_ms;
}

Clocks WallClock::read(const Clocks& system) {
  const int64_t steady_ms = system.steady_ms;
  const int64_t offset_ms = system.wall_ms - steady_ms;
  const auto is_in_doubt = [&] {
    return saved_offset_ms_ && steady_ms - started_ms_ < settle_ms &&
           std::abs(offset_ms_ - *saved_offset_ms_) > settle_ms;
  };
  const bool is_same_jump = jump_ && std::abs(offset_ms - jump_->offset_ms) < least_jump_ms;
  if (is_in_doubt() || std::abs(offset_ms - offset_ms_) < least_jump_ms ||
      (is_same_jump && steady_ms >= jump_->believed_at_ms)) {
    offset_ms_ = offset_ms;
    jump_.reset();
  } else if (!is_same_jump) {
    jump_ = {offset_ms, steady_ms + settle_ms};
    log(Severity::warning,
        "the system's clock has jumped by {} s, and is followed if that holds for {} s",
        (offset_ms - offset_ms_) / 1000, settle_ms / 1000);
  }

  if (!is_in_doubt()) return {steady_ms, steady_ms + offset_ms_};
  return {steady_ms, steady_ms + std::max(offset_ms_, *saved_offset_ms_),
          steady_ms + *saved_offset_ms_};
}

}  // namespace troupe
