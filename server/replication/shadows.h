#pragma once

#include <optional>
#include <span>
#include <vector>

#include "server/replication/interest.h"
#include "server/replication/replicator.h"

// Each entity as its viewers last knew it. Comparing with that finds every change, so the world
// need not report any.
namespace troupe::replication {

// What the records of one tick are written with.
struct Encoding {
  const Content* content = nullptr;
  Tick tick = no_tick;
  bool follows_last_tick = false;  // if not, everyone gets a snapshot and no change is needed
  BitWriter records;
};

class CharacterShadows {
 public:
  void update(std::span<const Performer> performers, Encoding& encoding);

  InterestMap& map() { return map_; }
  const Performer& performer(uint32_t index) const { return shadows_[index].performer; }
  // Each is worked out at most once a tick, when the first viewer needs it.
  BitRange entry(uint32_t index, Encoding& encoding);
  uint64_t hash(uint32_t index);

 private:
  struct Shadow {
    Performer performer;
    BitRange entry;
    std::optional<uint64_t> hash;
    PublicState state;
  };

  InterestMap map_;
  std::vector<Shadow> shadows_;
};

class ThingShadows {
 public:
  void update(std::span<const PlacedThing> things, Encoding& encoding);

  InterestMap& map() { return map_; }
  BitRange entry(uint32_t index, Encoding& encoding);
  uint64_t hash(uint32_t index) const { return shadows_[index].hash; }

 private:
  struct Shadow {
    Thing thing;
    BitRange entry;
    uint64_t hash = 0;
  };

  InterestMap map_;
  std::vector<Shadow> shadows_;
};

}  // namespace troupe::replication
