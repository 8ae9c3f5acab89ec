#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "server/world/zone.h"
#include "shared/replica/replica.h"
#include "tests/sim/run.h"

namespace troupe::sim {

// The public state of everyone at the end of one of the server's ticks.
struct Scene {
  struct Actor {
    PublicState state;
    ZoneId zone;
  };
  std::shared_ptr<const Content> content;
  std::vector<Actor> characters;

  // Null if it is not there.
  const PublicState* find(EntityId entity) const;
};

// What happened in one life of the server. Owners and observers are all held to it, and so to
// each other.
struct Chronicle {
  std::vector<Scene> scenes{1};  // by tick
  // By entity and number: each event's kind and key, as the first to hear of it had them.
  std::map<std::pair<EntityId, uint32_t>, std::string> events;
};

// Checks what one connection's frames make of a replica.
class Witness {
 public:
  Witness(Run& run, std::string name, std::shared_ptr<Chronicle> chronicle)
      : run_(run), name_(std::move(name)), chronicle_(std::move(chronicle)) {}

  void on_frame(Replica& replica, bool link_has_choked);
  // For a quiet moment, when no newcomer can be waiting for room in a frame.
  void check_sees_everyone_near(const Replica& replica);

 private:
  bool has_missed_a_reload(Tick tick) const;
  void check_events(const Replica& replica, const std::vector<SeenEvent>& heard);
  void check_events_of(const PublicState& seen, Tick tick, std::span<const SeenEvent> heard);
  void check_state(const Replica& replica, const PublicState& seen);
  void check_silent_ticks(const Replica& replica, EntityId entity);
  const Scene& scene(Tick tick) const { return chronicle_->scenes.at(tick); }

  Run& run_;
  std::string name_;
  std::shared_ptr<Chronicle> chronicle_;
  Tick last_tick_ = no_tick;
  std::map<EntityId, uint32_t> last_seqs_;  // of those in view at that tick
};

}  // namespace troupe::sim
