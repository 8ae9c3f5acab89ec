#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "server/replication/baselines.h"
#include "shared/core/prefetch.h"

namespace troupe {

struct FrameRequest {
  EntityId self;  // one of the zone's characters in this tick
  uint8_t epoch = 0;
  Tick last_input_tick = no_tick;  // the tick named by the last input applied
  bool force = false;              // write a frame even if it is empty
  bool congested = false;          // hold back newcomers to the view
  Milli speed_percent = usual_speed_percent;
};

// What one client's replica holds. A new one starts with a snapshot.
//
// No Replicator keeps a list of its viewers, and no Viewer points to one. So either may be moved
// or destroyed between ticks, and a viewer changes zone by being handed to another Replicator.
class Viewer {
 public:
  // The next frame is a snapshot. It loses no event of those already in view.
  void restart() { restarted_ = true; }
  size_t characters_in_view() const { return characters_.indices.size(); }
  // Some time before `write_frame`.
  void prefetch_view() const { prefetch_elements(characters_.indices); }

 private:
  friend class Replicator;

  FrameHead sent_;         // of the last frame
  Tick served_ = no_tick;  // later than that frame, if those since were skipped
  uint64_t content_hash_ = 0;
  bool restarted_ = false;
  Tick hashed_second_ = 0;
  // A view that lacks nothing holds until something stirs, or the viewer leaves this circle.
  struct Settled {
    Vec3 centre;
    int64_t radius_mm = 0;
  };
  struct View : replication::InterestSet {
    std::optional<Settled> settled;
  };
  View characters_;  // the viewer's own is first
  View things_;
  std::optional<uint64_t> things_hash_;  // until the view changes
};

// Turns one zone's public state into its viewers' frames, encoding each change once.
class Replicator {
 public:
  // Before the first `write_frame` of a tick, with all of the zone's entities in any order. The
  // pack and the events stay as they are until the frames are written.
  //
  // Leave it out in a tick when nobody is watching: whoever comes next needs a snapshot anyway, so
  // an unwatched zone costs nothing. After a change of pack every viewer gets a snapshot.
  void begin_tick(Tick tick, const Pack& pack, Ref<ZoneDef> zone,
                  std::span<const ReplicatedCharacter> characters,
                  std::span<const Thing* const> things);
  // Of the last `begin_tick`.
  Tick tick() const { return encoding_.tick; }

  // Once a tick for every viewer. Appends a whole packet, or nothing if the frame can be skipped.
  void write_frame(Viewer& viewer, const FrameRequest& request, Bytes& out);

 private:
  FrameKind kind_for(const Viewer& viewer, EntityId self) const;
  void adopt(Viewer& viewer, EntityId self) const;
  void draft_lists(Viewer& viewer, bool congested);
  template <class State>
  void draft_list(replication::Baselines<State>& baselines, const Vec3& viewpoint,
                  int64_t& budget_bits, Viewer::View& view, replication::Edit& edit);
  bool can_skip(const FrameHead& sent) const;

  Ref<ZoneDef> zone_;
  uint64_t content_hash_ = 0;
  replication::Encoding encoding_;
  replication::Baselines<PublicState> characters_;
  replication::Baselines<Thing> things_;
  // Of the frame being written, and kept only for their memory.
  FrameDraft draft_;
  BitWriter frame_;
};

}  // namespace troupe
