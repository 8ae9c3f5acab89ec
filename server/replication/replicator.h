#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "shared/presence/events.h"

namespace troupe {

// A character or corpse as it is at the end of a tick.
struct Performer {
  Ref<ZoneDef> zone;
  const PublicState* state = nullptr;
  std::span<const ActionEvent> events;  // of this tick, in order
};

struct PlacedThing {
  Ref<ZoneDef> zone;
  const Thing* thing = nullptr;
};

struct FrameRequest {
  EntityId self;  // one of this tick's performers
  uint8_t epoch = 0;
  Tick last_input_tick = no_tick;  // the tick named by the last input applied
  bool force = false;              // write a frame even if it is empty
  bool congested = false;          // hold back newcomers to the view
};

// What one client's replica holds. A new one starts with a snapshot.
class Viewer {
 public:
  Viewer();
  ~Viewer();
  Viewer(Viewer&&) noexcept;
  Viewer& operator=(Viewer&&) noexcept;

  // The next frame is a snapshot. It loses no event of those already in view.
  void restart();
  // In this order, some time before `write_frame`.
  void prefetch_state() const;
  void prefetch_view() const;

 private:
  friend class Replicator;
  struct State;
  std::unique_ptr<State> state_;
};

// Turns the world's public state into each viewer's frames, encoding each change once.
class Replicator {
 public:
  explicit Replicator(std::shared_ptr<const Content> content);
  ~Replicator();

  // From the next tick on. Every viewer then gets a snapshot.
  void set_content(std::shared_ptr<const Content> content);

  // Once a tick, in any order. What they point to stays as it is until the frames are written.
  void begin_tick(Tick tick, std::span<const Performer> performers,
                  std::span<const PlacedThing> things);

  // Once a tick for every viewer. Appends a whole packet, or nothing if the frame can be skipped.
  void write_frame(Viewer& viewer, const FrameRequest& request, Bytes& out);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace troupe
