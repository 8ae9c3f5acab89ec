#pragma once

#include <optional>
#include <span>
#include <vector>

#include "server/replication/interest.h"

// A baseline is an entity as its viewers last knew it. Comparing with that finds every change, so
// the world need not report any. The stream loses nothing, so all viewers share one baseline, and
// each change is encoded once for all of them.
namespace troupe {

// A character or corpse as it is at the end of a tick.
struct ReplicatedCharacter {
  const PublicState* state = nullptr;
  std::span<const ActionEvent> events;  // of this tick, in order
  bool hidden = false;                  // from all but itself
  const PublicState* mount = nullptr;   // that it rides
};

namespace replication {

// What the records of one tick are written with.
struct Encoding {
  const Content* content = nullptr;
  Tick tick = no_tick;
  int32_t view_radius_mm = 0;
  // The baselines are of the tick before, under the same content. If not, no change is encoded.
  bool follows_last_tick = false;
  BitWriter records;
};

// The baselines of a zone's characters (State is PublicState) or of its things.
template <class State>
struct Baselines {
  struct Row {
    std::span<const ActionEvent> events;
    // Each of these two is worked out when the first viewer needs it.
    BitRange entry;
    std::optional<uint64_t> hash;
    bool was_here = false;  // in the tick before, so that a change from then can be sent
    State state;
  };

  // Gives the entity's index, and readies its row for this tick.
  uint32_t place(EntityId entity, const Vec3& position, bool hidden, const Encoding& encoding);
  // The record for a viewer whose view it enters.
  BitRange entry(uint32_t index, Encoding& encoding);
  uint64_t sum_of_hashes(const InterestSet& set);

  InterestMap map;
  std::vector<Row> rows;  // by the map's index
};

// Each brings the baselines up to this tick, and encodes what has changed.
void update(Baselines<PublicState>& baselines, std::span<const ReplicatedCharacter> characters,
            Encoding& encoding);
void update(Baselines<Thing>& baselines, std::span<const Thing* const> things, Encoding& encoding);

}  // namespace replication
}  // namespace troupe
