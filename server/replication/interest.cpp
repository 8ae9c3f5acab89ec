#include "server/replication/interest.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "shared/core/geometry.h"

namespace troupe::replication {
namespace {

// One who has moved further is also noted where it was.
constexpr int64_t longest_step_mm = 1000;

}  // namespace

void InterestMap::begin(int32_t view_radius_mm) {
  ++pass_;
  placed_ = 0;
  stirs_.clear();
  ties_.clear();
  grid_stale_ = std::exchange(radius_mm_, view_radius_mm) != view_radius_mm;
}

InterestMap::Placed InterestMap::index_for(EntityId entity) {
  if (placed_ == last_order_.size()) last_order_.push_back(0);
  uint32_t& index = last_order_[placed_++];
  if (holds(index, entity)) return {index, false};
  const auto [entry, is_new] = index_by_entity_.try_emplace(entity.value);
  if (is_new) {
    if (free_.empty()) {
      free_.push_back(static_cast<uint32_t>(markers_.size()));
      markers_.emplace_back();
    }
    entry->second = free_.back();
    free_.pop_back();
  }
  index = entry->second;
  return {index, is_new};
}

InterestMap::Placed InterestMap::place(EntityId entity, const Vec3& position, bool hidden) {
  TROUPE_ASSERT(entity);
  const Placed placed = index_for(entity);
  Marker& marker = markers_[placed.index];
  TROUPE_ASSERT(marker.last_pass != pass_);  // or one entity was given twice
  const Marker was = std::exchange(
      marker,
      {.x = position.x, .z = position.z, .entity = entity, .last_pass = pass_, .hidden = hidden});
  const int64_t step_squared = ground_distance_squared(position, {was.x, 0, was.z});
  const bool has_moved = placed.is_new || step_squared > 0;
  grid_stale_ |= has_moved;
  if (has_moved || was.hidden != hidden) stir(placed.index);
  if (!placed.is_new && step_squared > longest_step_mm * longest_step_mm)
    stirs_.add({was.x, was.z, placed.index});
  return placed;
}

void InterestMap::stir(uint32_t index) {
  Marker& marker = markers_[index];
  if (!marker.stirred) stirs_.add({marker.x, marker.z, index});
  marker.stirred = true;
}

void InterestMap::set_change(uint32_t index, BitRange record) {
  TROUPE_ASSERT(record.count != 0);  // `review` takes an empty record for no change
  markers_[index].change = record;
  stir(index);
}

void InterestMap::release_absent() {
  for (uint32_t index = 0; index < markers_.size(); ++index) {
    Marker& marker = markers_[index];
    if (!marker.entity || marker.last_pass == pass_) continue;
    index_by_entity_.erase(marker.entity.value);
    stirs_.add({marker.x, marker.z, index});
    marker = {};
    free_.push_back(index);
  }
  grid_stale_ = true;
}

void InterestMap::finish() {
  if (placed_ != index_by_entity_.size()) release_absent();
  TROUPE_ASSERT(placed_ + free_.size() == markers_.size());
  next_tied_.resize(ties_.empty() ? 0 : markers_.size());
  std::iota(next_tied_.begin(), next_tied_.end(), 0);
  for (const auto& [index, other] : ties_)
    std::swap(next_tied_[index], next_tied_[index_by_entity_.at(other.value)]);
  stirs_.build(radius_mm_);
  if (!grid_stale_) return;
  grid_.clear();
  for (uint32_t index = 0; index < markers_.size(); ++index) {
    const Marker& marker = markers_[index];
    if (marker.entity) grid_.add({marker.x, marker.z, index});
  }
  grid_.build(radius_mm_);
}

bool InterestMap::has_stirred_near(const Vec3& viewpoint) const {
  const int64_t reach_mm = int64_t{radius_mm_} + leave_margin_mm + longest_step_mm;
  const auto is_near = [&](const GridPoint& point) {
    return ground_distance_squared(viewpoint, {point.x, 0, point.z}) <= reach_mm * reach_mm;
  };
  bool found = false;
  stirs_.visit_near(viewpoint.x, viewpoint.z, reach_mm, [&](std::span<const GridPoint> points) {
    found = found || std::ranges::any_of(points, is_near);
  });
  return found;
}

void InterestMap::reindex(InterestSet& set) const {
  for (const EntityId entity : std::exchange(set, {}).entities) {
    const auto found = index_by_entity_.find(entity.value);
    if (found != index_by_entity_.end()) add(found->second, set);
  }
}

void InterestMap::add(uint32_t index, InterestSet& set) const {
  set.indices.push_back(index);
  set.entities.push_back(markers_[index].entity);
}

void InterestMap::add_tied(InterestSet& set) {
  if (next_tied_.empty()) return;
  ++pass_;
  for (const uint32_t index : set.indices) markers_[index].last_pass = pass_;
  for (size_t slot = 0; slot < set.indices.size() && set.indices.size() < max_in_view; ++slot) {
    const uint32_t next = next_tied_[set.indices[slot]];
    if (markers_[next].last_pass == pass_) continue;
    markers_[next].last_pass = pass_;
    add(next, set);
  }
}

int64_t InterestMap::review(const Vec3& viewpoint, InterestSet& set, Edit& edit) {
  TROUPE_ASSERT(set.indices.size() == set.entities.size());
  ++pass_;
  const int64_t leave_mm = int64_t{radius_mm_} + leave_margin_mm;
  uint32_t kept = 0;
  int64_t farthest_squared = 0;
  for (uint32_t slot = 0; slot < set.indices.size(); ++slot) {
    Marker& marker = markers_[set.indices[slot]];
    const int64_t squared = ground_distance_squared(viewpoint, {marker.x, 0, marker.z});
    if (!marker.entity || squared > leave_mm * leave_mm || (marker.hidden && slot > 0)) {
      edit.left.push_back(slot);
      continue;
    }
    farthest_squared = std::max(farthest_squared, squared);
    marker.last_pass = pass_;
    if (marker.change.count != 0) edit.changed.push_back({slot, marker.change});
    if (kept != slot) {
      set.indices[kept] = set.indices[slot];
      set.entities[kept] = marker.entity;
    }
    ++kept;
  }
  set.indices.resize(kept);
  set.entities.resize(kept);
  return std::max<int64_t>(leave_mm - square_root(farthest_squared) - 1, 0);
}

std::span<const InterestMap::Newcomer> InterestMap::newcomers(const Vec3& viewpoint, bool is_still,
                                                              const InterestSet& set, size_t most) {
  TROUPE_ASSERT(set.indices.size() <= grid_.size());
  if (is_all(set)) return {};
  newcomers_.clear();
  const int64_t radius_squared = int64_t{radius_mm_} * radius_mm_;
  const auto look_at = [&](std::span<const GridPoint> points) {
    for (const GridPoint& point : points) {
      // Written as one comparison, which is rarely true and so is predicted well.
      const Marker& marker = markers_[point.index];
      const int64_t unseen = marker.last_pass == pass_ ? 0 : 1;
      const int64_t squared = ground_distance_squared(viewpoint, {point.x, 0, point.z});
      if (squared < unseen * (radius_squared + 1) && marker.shows_at(point))
        newcomers_.push_back({squared, point.index});
    }
  };
  (is_still ? stirs_ : grid_).visit_near(viewpoint.x, viewpoint.z, radius_mm_, look_at);
  const auto end = newcomers_.begin() + static_cast<ptrdiff_t>(std::min(most, newcomers_.size()));
  std::nth_element(newcomers_.begin(), end, newcomers_.end());
  std::sort(newcomers_.begin(), end);
  return {newcomers_.begin(), end};
}

}  // namespace troupe::replication
