#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shared/frames/frame.h"
#include "shared/replica/bounded_queue.h"
#include "shared/replica/history.h"
#include "shared/replica/view_list.h"

namespace troupe {

// An action event, with its names looked up while the content that it came with still held.
struct SeenEvent {
  EntityId entity;
  std::string who;
  std::string kind;  // such as "emote"
  std::string key;   // such as "yes"; may be empty
  ActionEvent event;
  std::string target;  // the name of the event's target, if that is in view

  bool operator==(const SeenEvent&) const = default;
};

enum class ViewChangeKind : uint8_t {
  entered,  // a character or corpse
  left,
  redrawn,  // its appearance key changed
  thing_entered,
  thing_left,
  thing_changed,
};

// What a renderer must act on. A snapshot reports only how it differs from the view before it.
struct ViewChange {
  ViewChangeKind kind = ViewChangeKind::entered;
  EntityId entity;
  Tick tick = 0;
  // For `redrawn`: the keys of what is drawn differently. With both empty, redraw all of it.
  std::vector<std::string> regions;
  std::vector<std::string> slots;

  bool operator==(const ViewChange&) const = default;
};

// A load bot sets all three to 0.
struct ReplicaOptions {
  Tick history_ticks = 10 * Tick{ticks_per_second};
  // Past these, the oldest that has not been taken is dropped and counted.
  size_t max_events = 65'536;
  size_t max_changes = 65'536;
};

struct ReplicaCounters {
  uint64_t frames = 0;
  uint64_t snapshots = 0;
  uint64_t hashes_checked = 0;
  uint64_t mismatches = 0;
  uint64_t events = 0;
  uint64_t events_dropped = 0;
  uint64_t changes_dropped = 0;
};

// A client's exact copy of what its character can see. Pointers and spans that it gives hold until
// the next `apply`.
class Replica {
 public:
  explicit Replica(const ReplicaOptions& options = {});

  // The next frame must be a snapshot. The content takes over with it, so the view always matches
  // `content()`; the history of another content is then forgotten.
  void set_content(std::shared_ptr<const Content> content);
  // Null until it is set.
  const std::shared_ptr<const Content>& content() const { return content_; }

  // Takes the payload of a frame packet, from a server that is not trusted. After a refusal the
  // replica can still be read, and takes nothing but a snapshot.
  Result<> apply(std::span<const uint8_t> payload);
  // Whether a snapshot has come, and no hash has failed and no frame been refused since.
  bool in_sync() const { return takes_deltas_ && !mismatched_; }

  // Every tick up to this one is confirmed. It is no_tick before the first snapshot.
  Tick tick() const { return head_.tick; }
  Ref<ZoneDef> zone() const { return head_.zone; }
  EntityId self() const { return head_.self; }
  // What an Input must carry. It changes when the server moves the character by force.
  uint8_t epoch() const { return head_.epoch; }
  // The tick named by the last input that the server applied, or no_tick.
  Tick last_input_tick() const { return head_.last_input_tick; }
  // Of every speed of the client's own character, in thousandths: 100,000 is as the rules have it.
  Milli speed_percent() const { return head_.speed_percent; }

  // Characters and corpses at the confirmed tick, the client's own included, by rising entity.
  std::span<const PublicState* const> characters() const { return characters_.by_entity(); }
  // Null if it is not in view. A name is matched exactly, and never finds a corpse.
  const PublicState* find(EntityId entity) const { return characters_.find(entity); }
  // Creatures share names. Each of these gives the nearest that matches, and a dead one only if no
  // other does. Neither gives a corpse.
  const PublicState* find(std::string_view name) const;
  const PublicState* nearest(const std::function<bool(const PublicState&)>& matches) const;
  // By rising entity.
  std::span<const Thing* const> things() const { return things_.by_entity(); }

  // The first tick that the history answers for.
  Tick oldest_tick() const { return history_.oldest_tick(); }
  // Nothing if the tick is not confirmed, is too old, or it was not in view then.
  std::optional<PublicState> state_at(EntityId entity, Tick tick) const;
  // The same without the name and figure, so it never allocates.
  std::optional<Moment> moment_at(EntityId entity, Tick tick) const;
  // All who were in view at that tick, by rising entity.
  std::vector<PublicState> characters_at(Tick tick) const;

  // Each gives what has come since it was last called, oldest first.
  std::vector<SeenEvent> take_events() { return events_.take(); }
  std::vector<ViewChange> take_changes() { return changes_.take(); }

  const ReplicaCounters& counters() const { return counters_; }

 private:
  Result<> check(const Frame& frame) const;
  void notify(ViewChange change, EntityId entity);
  void notify_redraw(const Content& old_content, const Figure& old, const PublicState& now);
  void hear(const PublicState& who, std::span<const ActionEvent> heard);
  void queue_heard();
  std::vector<PublicState> receive_entries(std::vector<CharacterEntry>& entries);
  void step_characters(Tick ticks, std::span<const Slotted<CharacterUpdate>> changed);
  void apply_delta(Frame& frame);
  void end_history_before(const Frame& snapshot);
  void notify_differences(const Content& old_content, const replica::ViewList<PublicState>& old);
  void notify_differences(const replica::ViewList<Thing>& old);
  void apply_snapshot(Frame& frame);
  void carry_riders();
  void carry_at(Tick at, const Pose& pose, Motion& motion) const;
  void check_hash(uint32_t expected);

  std::shared_ptr<const Content> content_;
  std::shared_ptr<const Content> next_content_;
  FrameHead head_;
  bool takes_deltas_ = false;  // the lists are as the server has them, slot for slot
  bool mismatched_ = false;
  replica::ViewList<PublicState> characters_;
  replica::ViewList<Thing> things_;
  replica::History history_;
  std::vector<SeenEvent> heard_;  // in the frame being applied
  replica::BoundedQueue<SeenEvent> events_;
  replica::BoundedQueue<ViewChange> changes_;
  ReplicaCounters counters_;
};

}  // namespace troupe
