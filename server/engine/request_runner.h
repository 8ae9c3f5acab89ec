#pragma once

#include <variant>

#include "server/engine/session.h"
#include "server/engine/statistics.h"

namespace troupe {

// Gives each of a client's requests exactly one reply.
class RequestRunner {
 public:
  RequestRunner(World& world, Batcher& batcher, Statistics& statistics)
      : world_(world), batcher_(batcher), statistics_(statistics) {}

  // Runs it, unless it has run before. Gives what it cost beyond its time and its ledger rows.
  Cost run(Session& session, const msg::Request& request);
  // One that has run before keeps its answer, or the client would think that it had not.
  void turn_away(Session& session, const msg::Request& request, Refusal why);

 private:
  // Gives whether it had one.
  bool repeat_answer(Play& play, const msg::Request& request) const;

  World& world_;
  Batcher& batcher_;
  Statistics& statistics_;
};

}  // namespace troupe
