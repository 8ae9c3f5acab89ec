#include "server/replication/replicator.h"

#include <algorithm>
#include <utility>

#include "shared/core/geometry.h"
#include "shared/frames/state_hash.h"
#include "shared/wire/framing.h"

namespace troupe {
namespace {

// What newcomers may add to one frame. The entry that crosses the line still goes.
constexpr int64_t newcomer_bits = int64_t{2048} * 8;
// Things get this much even while a crowd is arriving.
constexpr int64_t reserved_thing_bits = int64_t{256} * 8;
// More than fit the budget, so only this many need sorting.
constexpr size_t max_newcomers = 256;

}  // namespace

void Replicator::begin_tick(Tick tick, const Pack& pack, Ref<ZoneDef> zone,
                            std::span<const ReplicatedCharacter> characters,
                            std::span<const Thing* const> things) {
  TROUPE_ASSERT(tick > encoding_.tick);
  encoding_.follows_last_tick =
      tick == encoding_.tick + 1 && pack.hash == content_hash_ && zone == zone_;
  encoding_.content = pack.content.get();
  encoding_.tick = tick;
  encoding_.view_radius_mm = pack.content->zones[zone].view_radius_mm;
  encoding_.records.clear();
  zone_ = zone;
  content_hash_ = pack.hash;
  update(characters_, characters, encoding_);
  update(things_, things, encoding_);
}

// A character is in one zone at a time. So if the viewer was served in the last tick, and its
// character was here then, it was served from these baselines and can take a delta.
FrameKind Replicator::kind_for(const Viewer& viewer, EntityId self) const {
  const bool missed_nothing = viewer.served_ != no_tick && viewer.served_ + 1 == tick();
  if (!missed_nothing || viewer.content_hash_ != content_hash_) return FrameKind::snapshot;
  const uint32_t own = viewer.characters_.indices.front();
  const bool stayed = self == viewer.sent_.self && characters_.map.holds(own, self) &&
                      characters_.rows[own].was_here;
  return stayed && !viewer.restarted_ ? FrameKind::delta : FrameKind::seamless_snapshot;
}

// Readies a viewer for a snapshot. It keeps all that it saw and that is here now, such as those
// who came through the same door.
void Replicator::adopt(Viewer& viewer, EntityId self) const {
  std::vector<EntityId>& seen = viewer.characters_.entities;
  std::erase(seen, self);
  if (seen.size() == max_in_view) seen.pop_back();
  seen.insert(seen.begin(), self);
  characters_.map.reindex(viewer.characters_);
  things_.map.reindex(viewer.things_);
  TROUPE_ASSERT(!seen.empty() && seen.front() == self);  // or its character is not in this zone
  viewer.content_hash_ = content_hash_;
  viewer.restarted_ = false;
}

template <class State>
void Replicator::draft_list(replication::Baselines<State>& baselines, const Vec3& viewpoint,
                            int64_t& budget_bits, Viewer::View& view, replication::Edit& edit) {
  replication::InterestMap& map = baselines.map;
  bool is_still = false;
  if (view.settled && draft_.kind == FrameKind::delta) {
    auto& [centre, radius_mm] = *view.settled;
    const int64_t moved_squared = ground_distance_squared(viewpoint, centre);
    if (!map.has_stirred() && moved_squared <= radius_mm * radius_mm) return;
    is_still = moved_squared == 0;
    radius_mm = 0;
    if (is_still && !map.has_stirred_near(viewpoint)) return;
  }
  view.settled.reset();
  const int64_t slack_mm = map.review(viewpoint, view, edit);
  // With nothing left to enter, only leaving can change the view.
  const Viewer::Settled settled{viewpoint, map.is_all(view) ? slack_mm : 0};
  if (draft_.kind != FrameKind::delta) {
    // All who stay in view enter at once, or their events would be lost while they waited.
    edit.clear();
    for (const uint32_t index : view.indices) {
      edit.entered.push_back(baselines.entry(index, encoding_));
    }
  }
  if (budget_bits <= 0) return;
  const auto newcomers = map.newcomers(viewpoint, is_still, view, max_newcomers);
  for (const auto& newcomer : newcomers) {
    if (budget_bits <= 0 || view.indices.size() == max_in_view) return;
    map.add(newcomer.index, view);
    edit.entered.push_back(baselines.entry(newcomer.index, encoding_));
    budget_bits -= edit.entered.back().count;
  }
  if (newcomers.size() < max_newcomers) view.settled = settled;
}

void Replicator::draft_lists(Viewer& viewer, bool congested) {
  const Vec3 at = characters_.map.position(viewer.characters_.indices.front());
  draft_.characters.clear();
  draft_.things.clear();
  int64_t budget_bits = congested ? 0 : newcomer_bits;
  draft_list(characters_, at, budget_bits, viewer.characters_, draft_.characters);
  // Whatever the budget, since a rider's place is worked out from its mount's.
  const size_t untied = viewer.characters_.indices.size();
  characters_.map.add_tied(viewer.characters_);
  for (const uint32_t index : std::span(viewer.characters_.indices).subspan(untied))
    draft_.characters.entered.push_back(characters_.entry(index, encoding_));

  if (!congested) budget_bits = std::max(budget_bits, reserved_thing_bits);
  draft_list(things_, at, budget_bits, viewer.things_, draft_.things);
  if (draft_.kind != FrameKind::delta || !draft_.things.empty()) viewer.things_hash_.reset();
}

bool Replicator::can_skip(const FrameHead& sent) const {
  const FrameHead& head = draft_.head;
  return draft_.kind == FrameKind::delta && draft_.characters.empty() && draft_.things.empty() &&
         head.epoch == sent.epoch && head.last_input_tick == sent.last_input_tick &&
         head.speed_percent == sent.speed_percent && head.tick - sent.tick <= max_silent_ticks;
}

void Replicator::write_frame(Viewer& viewer, const FrameRequest& request, Bytes& out) {
  TROUPE_ASSERT(viewer.served_ < tick());  // or `begin_tick` was left out, or it was served twice
  draft_.head = {.tick = tick(),
                 .zone = zone_,
                 .self = request.self,
                 .epoch = request.epoch,
                 .last_input_tick = request.last_input_tick,
                 .speed_percent = request.speed_percent};
  draft_.kind = kind_for(viewer, request.self);
  if (draft_.kind != FrameKind::delta) adopt(viewer, request.self);
  viewer.served_ = tick();
  draft_lists(viewer, request.congested);
  if (!request.force && can_skip(viewer.sent_)) return;

  // Every viewer's second begins on the same tick, so on most ticks nobody is hashed.
  const Tick second = tick() / ticks_per_second;
  draft_.hash.reset();
  if (std::exchange(viewer.hashed_second_, second) != second) {
    if (!viewer.things_hash_) viewer.things_hash_ = things_.sum_of_hashes(viewer.things_);
    draft_.hash = view_hash(draft_.head,
                            characters_.sum_of_hashes(viewer.characters_) + *viewer.things_hash_);
  }
  frame_.clear();
  encode_frame(*encoding_.content, viewer.sent_, draft_, encoding_.records, frame_);
  append_packet(Channel::frame, frame_.bytes(), out);
  viewer.sent_ = draft_.head;
}

}  // namespace troupe
