#include "server/replication/interest.h"

#include <algorithm>

#include "shared/core/geometry.h"

namespace troupe::replication {

void InterestMap::begin() {
  ++round_;
  placed_ = 0;
  stirred_ = false;
}

InterestMap::Placed InterestMap::index_for(EntityId entity) {
  if (placed_ == last_order_.size()) last_order_.push_back(0);
  uint32_t& index = last_order_[placed_++];
  if (index < tenants_.size() && tenants_[index].entity == entity) return {index, false};
  const auto [entry, is_new] = index_by_entity_.try_emplace(entity.value);
  if (is_new) {
    if (free_.empty()) {
      free_.push_back(static_cast<uint32_t>(markers_.size()));
      markers_.emplace_back();
      tenants_.emplace_back();
    }
    entry->second = free_.back();
    free_.pop_back();
  }
  index = entry->second;
  return {index, is_new};
}

InterestMap::Placed InterestMap::place(EntityId entity, Ref<ZoneDef> zone, const Vec3& position) {
  TROUPE_ASSERT(entity && zone);
  const Placed placed = index_for(entity);
  TROUPE_ASSERT(tenants_[placed.index].placed_in_round != round_);
  tenants_[placed.index] = {entity, round_};
  Marker& marker = markers_[placed.index];
  grids_stale_ |= marker.zone != zone || marker.x != position.x || marker.z != position.z;
  marker.x = position.x;
  marker.z = position.z;
  marker.zone = zone;
  marker.change = {};
  return placed;
}

void InterestMap::set_change(uint32_t index, BitRange record) {
  markers_[index].change = record;
  stirred_ = true;
}

void InterestMap::release_absent() {
  for (uint32_t index = 0; index < tenants_.size(); ++index) {
    Tenant& tenant = tenants_[index];
    if (!tenant.entity || tenant.placed_in_round == round_) continue;
    index_by_entity_.erase(tenant.entity.value);
    tenant = {};
    markers_[index] = {.generation = markers_[index].generation + 1};
    free_.push_back(index);
  }
  grids_stale_ = true;
}

void InterestMap::finish(const Content& content) {
  if (placed_ != index_by_entity_.size()) release_absent();
  if (!grids_stale_) return;
  grids_stale_ = false;
  stirred_ = true;
  grids_.resize(content.zones.size());
  for (Grid& grid : grids_) grid.clear();
  for (uint32_t index = 0; index < markers_.size(); ++index) {
    const Marker& marker = markers_[index];
    if (!marker.zone) continue;
    TROUPE_ASSERT(content.zones.contains(marker.zone));
    grids_[marker.zone.index].add({marker.x, marker.z, index});
  }
  for (size_t zone = 0; zone < grids_.size(); ++zone) {
    grids_[zone].build(content.zones.rows[zone].view_radius_mm);
  }
}

Handle InterestMap::handle_of(EntityId entity) const {
  const auto found = index_by_entity_.find(entity.value);
  TROUPE_ASSERT(found != index_by_entity_.end());
  return handle_at(found->second);
}

bool InterestMap::is_current(Handle handle, EntityId entity) const {
  return handle.index < tenants_.size() && tenants_[handle.index].entity == entity &&
         markers_[handle.index].generation == handle.generation;
}

void InterestMap::review(const Eye& eye, std::vector<Handle>& view, Edit& edit) {
  const uint64_t review = ++review_;
  const int64_t leave_mm = int64_t{eye.radius_mm} + leave_margin_mm;
  size_t kept = 0;
  for (uint32_t slot = 0; slot < view.size(); ++slot) {
    const Handle handle = view[slot];
    Marker& marker = markers_[handle.index];
    if (marker.generation != handle.generation || marker.zone != eye.zone ||
        ground_distance_squared(eye.position, {marker.x, 0, marker.z}) > leave_mm * leave_mm) {
      edit.left.push_back(slot);
      continue;
    }
    marker.seen_in_review = review;
    if (marker.change.count != 0) edit.changed.push_back({slot, marker.change});
    view[kept++] = handle;
  }
  view.resize(kept);
}

std::span<const uint32_t> InterestMap::newcomers(const Eye& eye, size_t in_view, size_t most) {
  const Grid& grid = grids_[eye.zone.index];
  if (in_view == grid.size()) return {};  // it sees the whole zone
  by_distance_.clear();
  const int64_t radius_squared = int64_t{eye.radius_mm} * eye.radius_mm;
  const auto look_at = [&](std::span<const GridPoint> points) {
    for (const GridPoint& point : points) {
      // Written as one comparison, which is rarely true and so is predicted well.
      const int64_t unseen = markers_[point.index].seen_in_review == review_ ? 0 : 1;
      const int64_t squared = ground_distance_squared(eye.position, {point.x, 0, point.z});
      if (squared < unseen * (radius_squared + 1)) by_distance_.emplace_back(squared, point.index);
    }
  };
  grid.visit_near(eye.position.x, eye.position.z, eye.radius_mm, look_at);
  const auto end =
      by_distance_.begin() + static_cast<ptrdiff_t>(std::min(most, by_distance_.size()));
  std::nth_element(by_distance_.begin(), end, by_distance_.end());
  std::sort(by_distance_.begin(), end);
  nearest_.clear();
  for (auto entry = by_distance_.begin(); entry != end; ++entry) nearest_.push_back(entry->second);
  return nearest_;
}

}  // namespace troupe::replication
