#pragma once

#include <vector>

#include "server/engine/logins.h"
#include "server/engine/meter.h"
#include "server/engine/request_runner.h"

namespace troupe {

// Decides when what clients have sent is acted on, and charges them for it. Ordinary spenders go
// first, in the order they connected, and then the heavy ones, lightest first (see fairness.h).
// Each one's requests and logins keep their order. Inputs and pings overtake those that must wait.
class Dispatch {
 public:
  Dispatch(World& world, Batcher& batcher, Sessions& sessions, Logins& logins, Fairness& fairness,
           const Limits& limits, const CpuClock& cpu_clock, Statistics& statistics);

  void run();
  // For what commands have led to later, such as a verb's result.
  void charge_for(std::span<const Deed> deeds);

 private:
  enum class Lane : uint8_t { ordinary, shared };

  // Acts on the first message in its queue, and gives whether that was allowed.
  bool step(Session& session, Lane lane);
  bool may_run(Session& session, Queued& queued, Lane lane);
  bool has_inputs_to_follow(Session& session, Queued& queued);
  void serve_heavy();
  void review_waiting(Session& session);
  std::optional<Refusal> why_not_wait(const Session& session, const Queued& queued,
                                      size_t ahead) const;

  void run_charged(Session& session, const Queued& queued);
  Cost run_work(Session& session, const Queued& queued);
  void run_free(Session& session, const Arrival& arrival);
  void turn_away(Session& session, const ClientMessage& message);

  World& world_;
  Batcher& batcher_;
  Sessions& sessions_;
  Logins& logins_;
  Fairness& fairness_;
  const Limits& limits_;
  const CpuClock& cpu_clock_;
  Statistics& statistics_;
  RequestRunner requests_;
  std::vector<Session*> waiting_;  // whose queues the ordinary lane has not emptied in this tick
};

}  // namespace troupe
