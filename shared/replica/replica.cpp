// A frame comes from a peer that is not trusted, and is applied whole or not at all. So it passes
// three stages: the decoder checks it against the content, `check` against the entities in view,
// and only then does anything change. The last stage cannot fail, and asserts what the first two
// have established.
#include "shared/replica/replica.h"

#include <algorithm>
#include <utility>

#include "shared/core/geometry.h"
#include "shared/frames/state_hash.h"
#include "shared/presence/movement.h"
#include "shared/replica/redraw.h"

namespace troupe {
namespace {

using replica::ViewList;

EntityId entity_of(const CharacterEntry& entry) {
  return entry.state.entity;
}
EntityId entity_of(const Thing& thing) {
  return thing.entity;
}

template <class Entry, class T>
bool are_all_new(const std::vector<Entry>& entered, const ViewList<T>& list, FrameKind kind) {
  std::vector<uint64_t> entities;
  for (const Entry& entry : entered) {
    if (kind == FrameKind::delta && list.find(entity_of(entry)) != nullptr) return false;
    entities.push_back(entity_of(entry).value);
  }
  std::sort(entities.begin(), entities.end());
  return std::adjacent_find(entities.begin(), entities.end()) == entities.end();
}

// After a server restart, one entity number may be somebody else.
bool is_same_person(const PublicState& a, const PublicState* b) {
  return b != nullptr && a.name == b->name && a.corpse == b->corpse;
}

}  // namespace

Replica::Replica(const ReplicaOptions& options)
    : history_(options.history_ticks), events_(options.max_events), changes_(options.max_changes) {}

// What the decoder cannot know: whether the frame fits the entities in view.
Result<> Replica::check(const Frame& frame) const {
  const auto& entered = frame.characters.entered;
  const auto& left = frame.characters.left;
  const bool self_is_first = frame.kind == FrameKind::delta
                                 ? left.empty() || left.front() != 0
                                 : !entered.empty() && entity_of(entered[0]) == frame.head.self;
  if (!self_is_first) return refuse(Error::bad_request, "A frame leaves out its own character.");
  if (!are_all_new(entered, characters_, frame.kind) ||
      !are_all_new(frame.things.entered, things_, frame.kind)) {
    return refuse(Error::bad_request, "A frame brings an entity into view twice.");
  }
  for (const Slotted<Thing>& change : frame.things.changed) {
    if (things_.by_slot()[change.slot]->entity == change.record.entity) continue;
    return refuse(Error::bad_request, "A frame turns the thing in slot {} into another.",
                  change.slot);
  }
  return {};
}

void Replica::notify(ViewChange change, EntityId entity) {
  if (!changes_.wanted()) return;
  change.entity = entity;
  change.tick = head_.tick;
  changes_.push(std::move(change), counters_.changes_dropped);
}

void Replica::notify_redraw(const Content& old_content, const Figure& old, const PublicState& now) {
  if (!changes_.wanted()) return;
  if (auto change = replica::redraw_between(old_content, old, *content_, now.figure)) {
    notify(std::move(*change), now.entity);
  }
}

void Replica::hear(const PublicState& who, std::span<const ActionEvent> heard) {
  counters_.events += heard.size();
  if (!events_.wanted()) return;
  for (const ActionEvent& event : heard) {
    heard_.push_back({.entity = who.entity,
                      .who = who.name,
                      .kind = std::string(event_kind_name(*content_, event)),
                      .key = std::string(event_key_name(*content_, event)),
                      .event = event});
  }
}

// Once the whole frame is applied, since an event's target may enter the view with it.
void Replica::queue_heard() {
  for (SeenEvent& seen : heard_) {
    if (const PublicState* target = find(seen.event.target)) seen.target = target->name;
    events_.push(std::move(seen), counters_.events_dropped);
  }
  heard_.clear();
}

std::vector<PublicState> Replica::receive_entries(std::vector<CharacterEntry>& entries) {
  std::vector<PublicState> states;
  for (CharacterEntry& entry : entries) {
    history_.record(head_.tick, entry.state, part::all);
    hear(entry.state, entry.events);
    states.push_back(std::move(entry.state));
  }
  return states;
}

void Replica::step_characters(Tick ticks, std::span<const Slotted<CharacterUpdate>> changed) {
  for (uint32_t slot = 0; slot < characters_.size(); ++slot) {
    PublicState& state = characters_[slot];
    if (changed.empty() || changed.front().slot != slot) {
      for (Tick step = 0; step < ticks; ++step) advance(content_->rules, state.motion);
      continue;
    }
    const CharacterUpdate& record = changed.front().record;
    changed = changed.subspan(1);
    std::optional<Figure> old_figure;
    if ((record.parts & part::figure) != 0 && changes_.wanted()) old_figure = state.figure;
    apply_record(record, state);
    if (old_figure) notify_redraw(*content_, *old_figure, state);
    history_.record(head_.tick, state, record.parts);
    hear(state, record.events);
  }
  TROUPE_ASSERT(changed.empty());  // the decoder gives rising slots that are in the list
}

void Replica::apply_delta(Frame& frame) {
  const Tick ticks = frame.head.tick - head_.tick;
  TROUPE_ASSERT(takes_deltas_ && !next_content_);
  TROUPE_ASSERT(ticks >= 1 && ticks <= max_frame_gap_ticks);
  head_ = frame.head;
  step_characters(ticks, frame.characters.changed);
  for (const uint32_t slot : frame.characters.left) {
    history_.record_absence(head_.tick, characters_[slot].entity);
    notify({ViewChangeKind::left}, characters_[slot].entity);
  }
  for (const CharacterEntry& entry : frame.characters.entered) {
    notify({ViewChangeKind::entered}, entry.state.entity);
  }
  characters_.edit(frame.characters.left, receive_entries(frame.characters.entered));

  for (Slotted<Thing>& change : frame.things.changed) {
    notify({ViewChangeKind::thing_changed}, change.record.entity);
    things_[change.slot] = std::move(change.record);
  }
  for (const uint32_t slot : frame.things.left) {
    notify({ViewChangeKind::thing_left}, things_[slot].entity);
  }
  for (const Thing& thing : frame.things.entered) {
    notify({ViewChangeKind::thing_entered}, thing.entity);
  }
  things_.edit(frame.things.left, std::move(frame.things.entered));
}

// Nobody is known to have been in view during ticks that this replica missed. All of the history
// goes if its indices are into other content, or if the server has restarted at an earlier tick.
void Replica::end_history_before(const Frame& snapshot) {
  const Tick gap = snapshot.head.tick - head_.tick;
  if (next_content_ || gap <= 0) {
    history_.clear();
    return;
  }
  const bool seamless =
      snapshot.kind == FrameKind::seamless_snapshot && takes_deltas_ && gap <= max_frame_gap_ticks;
  for (const PublicState* state : characters_.by_slot()) {
    history_.record_absence(seamless ? snapshot.head.tick : head_.tick + 1, state->entity);
  }
}

void Replica::notify_differences(const Content& old_content, const ViewList<PublicState>& old) {
  for (const PublicState* state : old.by_slot()) {
    if (is_same_person(*state, characters_.find(state->entity))) continue;
    notify({ViewChangeKind::left}, state->entity);
  }
  for (const PublicState* state : characters_.by_slot()) {
    if (const PublicState* known = old.find(state->entity); is_same_person(*state, known)) {
      notify_redraw(old_content, known->figure, *state);
    } else {
      notify({ViewChangeKind::entered}, state->entity);
    }
  }
}

void Replica::notify_differences(const ViewList<Thing>& old) {
  for (const Thing* thing : old.by_slot()) {
    if (things_.find(thing->entity) == nullptr) notify({ViewChangeKind::thing_left}, thing->entity);
  }
  for (const Thing* thing : things_.by_slot()) {
    const Thing* known = old.find(thing->entity);
    if (known == nullptr) {
      notify({ViewChangeKind::thing_entered}, thing->entity);
    } else if (*known != *thing) {
      notify({ViewChangeKind::thing_changed}, thing->entity);
    }
  }
}

void Replica::apply_snapshot(Frame& frame) {
  end_history_before(frame);
  const std::shared_ptr<const Content> old_content = content_;
  if (next_content_) content_ = std::exchange(next_content_, nullptr);
  head_ = frame.head;
  takes_deltas_ = true;
  mismatched_ = false;
  ++counters_.snapshots;
  const ViewList<PublicState> old_characters = std::exchange(characters_, {});
  const ViewList<Thing> old_things = std::exchange(things_, {});
  characters_.edit({}, receive_entries(frame.characters.entered));
  things_.edit({}, std::move(frame.things.entered));
  notify_differences(*old_content, old_characters);
  notify_differences(old_things);
}

void Replica::carry_riders() {
  for (uint32_t slot = 0; slot < characters_.size(); ++slot) {
    PublicState& rider = characters_[slot];
    if (const PublicState* mount = rider.pose.riding ? find(rider.pose.riding.mount) : nullptr)
      rider.motion = carried_by(mount->motion, rider.pose.riding.def(*content_));
  }
}

// The history holds what was sent, which for a rider is no motion.
void Replica::carry_at(Tick at, const Pose& pose, Motion& motion) const {
  if (!pose.riding) return;
  if (const std::optional<Moment> mount =
          history_.moment_at(content_->rules, pose.riding.mount, at))
    motion = carried_by(mount->motion, pose.riding.def(*content_));
}

// A wrong state stays wrong until the next snapshot, so it is counted once.
void Replica::check_hash(uint32_t expected) {
  if (mismatched_) return;
  uint64_t sum = 0;
  for (const PublicState* state : characters_.by_slot()) sum += hash_of(*state);
  for (const Thing* thing : things_.by_slot()) sum += hash_of(*thing);
  ++counters_.hashes_checked;
  mismatched_ = view_hash(head_, sum) != expected;
  if (mismatched_) ++counters_.mismatches;
}

Result<> Replica::apply(std::span<const uint8_t> payload) {
  // After a refusal the server's lists have moved on without ours, so only a snapshot will do.
  const bool took_deltas = std::exchange(takes_deltas_, false);
  if (!content_) return refuse(Error::bad_request, "A frame came before the content.");
  const FrameBase base{took_deltas ? head_ : FrameHead{}, characters_.by_slot(), things_.size()};
  Result<Frame> frame = decode_frame(next_content_ ? *next_content_ : *content_, base, payload);
  TROUPE_TRY(frame);
  TROUPE_TRY(check(*frame));
  takes_deltas_ = took_deltas;
  if (frame->kind == FrameKind::delta) {
    apply_delta(*frame);
  } else {
    apply_snapshot(*frame);
  }
  if (content_->has_mounts) carry_riders();
  queue_heard();
  // Prediction and the C API read the client's own character without a check.
  TROUPE_ASSERT(characters_.size() > 0 && characters_[0].entity == head_.self);
  history_.confirm(content_->rules, head_.tick);
  if (frame->hash) check_hash(*frame->hash);
  ++counters_.frames;
  return {};
}

void Replica::set_content(std::shared_ptr<const Content> content) {
  if (tick() == no_tick) content_ = content;
  next_content_ = content == content_ ? nullptr : std::move(content);
  takes_deltas_ = false;
}

const PublicState* Replica::find(std::string_view name) const {
  return nearest([&](const PublicState& state) { return state.name == name; });
}

const PublicState* Replica::nearest(const std::function<bool(const PublicState&)>& matches) const {
  const auto rank = [&](const PublicState& state) {
    return std::pair(state.pose.dead(),
                     ground_distance_squared(find(self())->motion.position, state.motion.position));
  };
  const PublicState* best = nullptr;
  for (const PublicState* state : characters()) {
    if (!state->corpse && matches(*state) && (best == nullptr || rank(*state) < rank(*best)))
      best = state;
  }
  return best;
}

std::optional<PublicState> Replica::state_at(EntityId entity, Tick at) const {
  if (at == tick()) {
    const PublicState* state = find(entity);
    return state == nullptr ? std::nullopt : std::optional(*state);
  }
  if (!content()) return std::nullopt;
  std::optional<PublicState> state = history_.state_at(content()->rules, entity, at);
  if (state) carry_at(at, state->pose, state->motion);
  return state;
}

std::optional<Moment> Replica::moment_at(EntityId entity, Tick at) const {
  if (at == tick()) {
    const PublicState* state = find(entity);
    return state == nullptr ? std::nullopt : std::optional(Moment{state->motion, state->pose});
  }
  if (!content()) return std::nullopt;
  std::optional<Moment> moment = history_.moment_at(content()->rules, entity, at);
  if (moment) carry_at(at, moment->pose, moment->motion);
  return moment;
}

std::vector<PublicState> Replica::characters_at(Tick at) const {
  std::vector<PublicState> states;
  if (at != tick() && content()) {
    states = history_.characters_at(content()->rules, at);
    for (PublicState& state : states) carry_at(at, state.pose, state.motion);
    return states;
  }
  for (const PublicState* state : characters()) states.push_back(*state);
  return states;
}

}  // namespace troupe
