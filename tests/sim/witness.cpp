#include "tests/sim/witness.h"

#include <algorithm>

#include "shared/core/geometry.h"
#include "shared/derive/activity.h"
#include "shared/derive/appearance.h"

namespace troupe::sim {

const PublicState* Scene::find(EntityId entity) const {
  for (const auto& [state, zone] : characters) {
    if (state.entity == entity) return &state;
  }
  return nullptr;
}

// Whether new content came into force in a tick for which no frame was sent.
bool Witness::has_missed_a_reload(Tick tick) const {
  for (Tick between = last_tick_ + 1; last_tick_ != no_tick && between < tick; ++between) {
    if (scene(between).content != scene(last_tick_).content) return true;
  }
  return false;
}

void Witness::on_frame(Replica& replica, bool link_has_choked) {
  // No frame can be made for one who cannot be sent the content in force. It then starts afresh.
  if (link_has_choked && has_missed_a_reload(replica.tick())) {
    run_.count("seen: frames withheld for a download");
    last_seqs_.clear();
  }
  if (replica.counters().mismatches > 0) run_.fail("state hash", "{} has a wrong hash", name_);
  if (replica.tick() <= last_tick_) run_.fail("same state", "time went back for {}", name_);
  for (const PublicState* seen : replica.characters()) check_state(replica, *seen);
  if (run_.has_failed()) return;
  check_events(replica, replica.take_events());
  last_tick_ = replica.tick();
  last_seqs_.clear();
  for (const PublicState* seen : replica.characters()) last_seqs_[seen->entity] = seen->event_seq;
}

void Witness::check_state(const Replica& replica, const PublicState& seen) {
  const Tick tick = replica.tick();
  const PublicState* truth = scene(tick).find(seen.entity);
  if (truth == nullptr || *truth != seen) {
    run_.fail("same state", "{} sees {} wrongly at tick {}", name_, seen.name, tick);
    return;
  }
  if (last_seqs_.contains(seen.entity)) check_silent_ticks(replica, seen.entity);
  // With equal states and the very same content, the pure functions cannot differ.
  const Content& mine = *replica.content();
  const Content& theirs = *scene(tick).content;
  if (&mine == &theirs) return;
  run_.count("seen: derivations from downloaded content");
  if (appearance(mine, seen.figure).key != appearance(theirs, truth->figure).key ||
      activity(mine, seen, tick) != activity(theirs, *truth, tick)) {
    run_.fail("same look", "{} derives {} wrongly at tick {}", name_, seen.name, tick);
  }
}

void Witness::check_silent_ticks(const Replica& replica, EntityId entity) {
  for (Tick tick = std::max(last_tick_ + 1, replica.oldest_tick()); tick < replica.tick(); ++tick) {
    const std::optional<PublicState> seen = replica.state_at(entity, tick);
    const PublicState* truth = scene(tick).find(entity);
    if (seen && (truth == nullptr || *truth != *seen))
      run_.fail("same state", "{} fills in {} wrongly at tick {}", name_, seen->name, tick);
  }
}

void Witness::check_events(const Replica& replica, const std::vector<SeenEvent>& heard) {
  size_t checked = 0;
  for (const PublicState* seen : replica.characters()) {
    std::vector<SeenEvent> own;
    std::copy_if(heard.begin(), heard.end(), std::back_inserter(own),
                 [&](const SeenEvent& event) { return event.entity == seen->entity; });
    check_events_of(*seen, replica.tick(), own);
    checked += own.size();
  }
  if (checked != heard.size()) run_.fail("events", "{} heard someone out of view", name_);
  if (checked > 0) run_.count("seen: events", checked);
}

// One who stays in view gets all since the last frame; a newcomer brings this tick's alone.
void Witness::check_events_of(const PublicState& seen, Tick tick,
                              std::span<const SeenEvent> heard) {
  const auto known = last_seqs_.find(seen.entity);
  const PublicState* before = scene(tick - 1).find(seen.entity);
  uint32_t seq = before != nullptr ? before->event_seq : 0;
  if (known != last_seqs_.end()) seq = known->second;
  if (seq + heard.size() != seen.event_seq) {
    run_.fail("events", "{} got {} of the {} events of {} at tick {}", name_, heard.size(),
              seen.event_seq - seq, seen.name, tick);
  }
  if (heard.size() > 1) run_.count("seen: several events in a tick");
  for (const SeenEvent& event : heard) {
    const std::string words = fmt::format("{} {} at {}", event.kind, event.key, event.event.tick);
    const std::string& first =
        chronicle_->events.try_emplace({seen.entity, ++seq}, words).first->second;
    if (event.event.seq != seq || words != first) {
      run_.fail("events", "{} heard {} of {} as number {}; number {} is {}", name_, words,
                seen.name, event.event.seq, seq, first);
    }
  }
}

void Witness::check_sees_everyone_near(const Replica& replica) {
  const Vec3& here = replica.find(replica.self())->motion.position;
  const int32_t radius_mm = replica.content()->zones[replica.zone()].view_radius_mm;
  const std::vector<Scene::Actor>& all = scene(replica.tick()).characters;
  const auto self = std::ranges::find(all, replica.self(),
                                      [](const Scene::Actor& actor) { return actor.state.entity; });
  for (const auto& [other, zone] : all) {
    if (zone == self->zone && distance_mm(here, other.motion.position) < radius_mm &&
        replica.find(other.entity) == nullptr)
      run_.fail("same state", "{} does not see {}, who is near", name_, other.name);
  }
}

}  // namespace troupe::sim
