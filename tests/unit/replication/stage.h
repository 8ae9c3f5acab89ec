#pragma once

#include <deque>
#include <map>
#include <string>

#include "server/replication/replicator.h"
#include "shared/command/figure_of.h"
#include "shared/presence/figure.h"
#include "shared/presence/movement.h"
#include "shared/replica/replica.h"
#include "shared/wire/framing.h"
#include "tests/support/matchers.h"
#include "tests/support/village/village.h"

namespace troupe::test {

struct Actor {
  Ref<ZoneDef> zone;
  PublicState state;
  std::vector<ActionEvent> events;
  bool hidden = false;
};

struct Watcher {
  FrameRequest request;
  Viewer viewer;
  Replica replica;
  size_t bytes = 0;
  size_t last_packet_bytes = 0;  // 0 if the frame was skipped
};

// A world that a test edits by hand, and replicas that watch it through each zone's Replicator.
struct Stage {
  Tick tick = 100;
  Ref<ZoneDef> zone = pack().zones.find("world");
  Figure figure = figure_of(pack(), sheet_from("world"));
  std::map<uint64_t, Actor> actors;
  std::map<uint64_t, Thing> things;  // all in `zone`
  std::deque<Watcher> watchers;
  Pack loaded{.content = shared_pack()};
  std::map<uint16_t, Replicator> replicators;  // by zone
  uint64_t next_entity = first_dynamic_entity;

  Actor& add(const Vec3& position) {
    const uint64_t entity = next_entity++;
    return actors[entity] = {.zone = zone,
                             .state = {.entity = {entity},
                                       .name = "Player" + std::to_string(entity % 10'000),
                                       .figure = figure,
                                       .motion = {.position = position}}};
  }

  Watcher& watch(const Actor& actor, const ReplicaOptions& options = {}) {
    watchers.push_back({.request = {.self = actor.state.entity}, .replica = Replica(options)});
    watchers.back().replica.set_content(shared_pack());
    return watchers.back();
  }

  // For the tick that is about to be published.
  void emit(Actor& actor, EventKind kind, uint16_t key = no_index) const {
    actor.events.push_back({kind, key, ++actor.state.event_seq, tick + 1});
  }

  void move_all() {
    for (auto& entry : actors) advance(pack().rules, entry.second.state.motion);
  }

  // Like the server, it leaves alone a zone that nobody watches.
  Replicator& replicator_of(Ref<ZoneDef> watched) {
    Replicator& replicator = replicators[watched.index];
    if (replicator.tick() == tick) return replicator;
    std::vector<ReplicatedCharacter> characters;
    for (const auto& [entity, actor] : actors) {
      if (actor.zone == watched) characters.push_back({&actor.state, actor.events, actor.hidden});
    }
    std::vector<const Thing*> lying;
    for (const auto& [entity, thing] : things) {
      if (zone == watched) lying.push_back(&thing);
    }
    replicator.begin_tick(tick, loaded, watched, characters, lying);
    return replicator;
  }

  void publish() {
    ++tick;
    for (Watcher& watcher : watchers) {
      Bytes packet;
      Replicator& replicator = replicator_of(actors.at(watcher.request.self.value).zone);
      replicator.write_frame(watcher.viewer, watcher.request, packet);
      watcher.bytes += watcher.last_packet_bytes = packet.size();
      std::span<const uint8_t> input = packet;
      PacketReader reader(max_server_packet_bytes);
      if (const auto frame = must(reader.next(input))) must(watcher.replica.apply(frame->payload));
    }
    for (auto& entry : actors) entry.second.events.clear();
  }

  void run(int ticks) {
    for (int done = 0; done < ticks; ++done) {
      move_all();
      publish();
    }
  }
};

// Replaces whatever is in the item's slot.
inline void put_on(Figure& figure, std::string_view key) {
  const Ref<ItemDef> item = pack().items.find(key);
  const WornPiece piece{.slot = pack().items[item].slots.front(), .item = item};
  std::erase_if(figure.worn, [&](const WornPiece& worn) { return worn.slot == piece.slot; });
  wear(figure, piece);
}

}  // namespace troupe::test
