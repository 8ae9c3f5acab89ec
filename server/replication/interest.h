#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "server/replication/grid.h"
#include "shared/frames/frame.h"

// Interest management: which of a zone's entities each viewer sees.
//
// A viewer's set is walked in most ticks, so it holds small indices into one dense array. An index
// needs no generation. It is freed only after all of a tick's entities have been placed, so every
// viewer served in that tick finds it free and drops it before it can be given out again. A viewer
// that missed a tick, or comes from another zone, finds its indices anew from its entities.
namespace troupe::replication {

// How far past the view radius an entity stays in view, so that one at the edge does not flicker.
inline constexpr int32_t leave_margin_mm = 1000;

// The characters, or the things, that one viewer has in view. Both lists are by slot.
struct InterestSet {
  std::vector<uint32_t> indices;   // into the InterestMap that served it last
  std::vector<EntityId> entities;  // kept apart, since most ticks do not read them
};

using Edit = ListEdit<BitRange, BitRange>;

// Where a zone's entities of one kind are. It gives each a small index, which holds for as long as
// the entity is placed in every update.
class InterestMap {
 public:
  struct Placed {
    uint32_t index = 0;
    bool is_new = false;
  };
  struct Newcomer {
    int64_t distance_squared = 0;
    uint32_t index = 0;

    auto operator<=>(const Newcomer&) const = default;
  };

  // An update is `begin`, `place` for every entity, then `finish`.
  void begin(int32_t view_radius_mm);
  // Nobody sees a hidden one, but for a viewer in whose set it is the first.
  Placed place(EntityId entity, const Vec3& position, bool hidden);
  // The record that those who already see it need this tick.
  void set_change(uint32_t index, BitRange record);
  // Whoever sees either sees both. They must have been given one position.
  void tie(uint32_t index, EntityId other) { ties_.emplace_back(index, other); }
  void finish();

  // Whether anything stirred in the last update: came, went, moved or changed.
  bool has_stirred() const { return stirs_.size() > 0; }
  // The same, for what a viewer here may have had in view, or has in sight now.
  bool has_stirred_near(const Vec3& viewpoint) const;
  bool holds(uint32_t index, EntityId entity) const {
    return index < markers_.size() && markers_[index].entity == entity;
  }

  // Finds the set's indices from its entities, and drops the entities that are not here.
  void reindex(InterestSet& set) const;
  // Drops from the set what is gone or out of sight, and notes that and the changes in `edit`.
  // Gives how far the viewpoint can move before any of the rest would be out of sight.
  int64_t review(const Vec3& viewpoint, InterestSet& set, Edit& edit);
  // Right after `review` of the same set: up to `most` in sight but not in it, nearest first.
  // If the set lacked nothing after the update before, from the same viewpoint, `is_still` says
  // to look only at what has stirred.
  std::span<const Newcomer> newcomers(const Vec3& viewpoint, bool is_still, const InterestSet& set,
                                      size_t most);
  bool is_all(const InterestSet& set) const { return set.indices.size() == grid_.size(); }
  void add(uint32_t index, InterestSet& set) const;
  // After the newcomers have been added: adds whatever is tied to something in the set.
  void add_tied(InterestSet& set);
  Vec3 position(uint32_t index) const { return {markers_[index].x, 0, markers_[index].z}; }

 private:
  // All that `review` reads, in half a cache line.
  struct Marker {
    int32_t x = 0;
    int32_t z = 0;
    EntityId entity;  // none while the index is free
    BitRange change;
    uint64_t last_pass : 62 = 0;  // the last update that placed it, or review that kept it
    bool hidden : 1 = false;
    bool stirred : 1 = false;

    bool shows_at(const GridPoint& point) const {
      return entity && !hidden && x == point.x && z == point.z;
    }
  };

  Placed index_for(EntityId entity);
  void stir(uint32_t index);
  void release_absent();

  std::vector<Marker> markers_;
  std::vector<uint32_t> free_;
  std::unordered_map<uint64_t, uint32_t> index_by_entity_;
  // Entities mostly come in the order of the update before, which spares a look-up for each.
  std::vector<uint32_t> last_order_;
  size_t placed_ = 0;
  uint64_t pass_ : 62 = 0;  // counts updates and reviews
  int32_t radius_mm_ = 0;
  bool grid_stale_ = false;
  Grid grid_;
  // Where each that stirred is now, and where it was if it has gone or jumped.
  Grid stirs_;
  std::vector<Newcomer> newcomers_;
  std::vector<std::pair<uint32_t, EntityId>> ties_;
  std::vector<uint32_t> next_tied_;  // by index: rings of those that are tied, or empty for none
};

}  // namespace troupe::replication
