#pragma once

#include <cstdint>
#include <optional>

#include "shared/replica/client.h"
#include "shared/replica/smooth_clock.h"

// Where to draw a character between two ticks. Times are the server's: tick T is at T * tick_ms.
namespace troupe {

// `from`, with its position, yaw and head `elapsed_ms` of the way to the next tick's. A teleport is
// not blended: it stays at `from` for the whole tick.
Moment blend(const Moment& from, const Moment& to, int32_t elapsed_ms);

// Nothing if it is not in view, now or then. Past the confirmed tick the motion goes on for half a
// second, which is exact while the server is silent because nothing has changed.
std::optional<Moment> interpolate(const Replica& replica, EntityId entity, int64_t time_ms);

// The time to draw the others at: far enough behind the server that the next tick has arrived.
class RenderClock {
 public:
  // Once a render frame.
  int64_t update(const Client& client, int64_t now_ms);

 private:
  SmoothClock clock_;
};

}  // namespace troupe
