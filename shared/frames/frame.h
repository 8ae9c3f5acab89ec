#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "shared/frames/character_record.h"
#include "shared/presence/movement.h"

// The bit-packed tick frame, as docs/frames.md defines it.
//
// Both ends keep a list of the characters in view and one of the things, in the order they entered.
// A slot is a place in such a list as it was before the frame.
namespace troupe {

// The server skips no more empty frames in a row than this.
inline constexpr Tick max_silent_ticks = 5;

// What a decoder accepts.
inline constexpr Tick max_frame_gap_ticks = 64;
inline constexpr size_t max_in_view = 16'384;  // characters, and again things
inline constexpr size_t max_frame_events = size_t{1} << 20;

// What a viewer knows besides the two lists.
struct FrameHead {
  Tick tick = no_tick;
  Ref<ZoneDef> zone;
  EntityId self;
  uint8_t epoch = 0;
  Tick last_input_tick = no_tick;
  // The viewer's own. It comes with the motion that it changes, where a sheet waits for the disk.
  Milli speed_percent = usual_speed_percent;

  bool operator==(const FrameHead&) const = default;
};

enum class FrameKind : uint8_t {
  delta,
  snapshot,           // both lists start empty
  seamless_snapshot,  // the same, and the ticks since the last frame were silent
};

template <class Record>
struct Slotted {
  uint32_t slot = 0;
  Record record;
};

// What a frame does to one list. Slots rise.
template <class Change, class Entry>
struct ListEdit {
  std::vector<Slotted<Change>> changed;
  std::vector<uint32_t> left;
  std::vector<Entry> entered;

  bool empty() const { return changed.empty() && left.empty() && entered.empty(); }
  void clear() {
    changed.clear();
    left.clear();
    entered.clear();
  }
};

template <class CharacterEdit, class ThingEdit>
struct BasicFrame {
  FrameKind kind = FrameKind::delta;
  FrameHead head;
  CharacterEdit characters;
  ThingEdit things;
  std::optional<uint32_t> hash;  // of the state that the frame leaves
};

// A frame whose records are already encoded, so that all viewers can share them.
using FrameDraft = BasicFrame<ListEdit<BitRange, BitRange>, ListEdit<BitRange, BitRange>>;

void write_character_entry(const Content& content, Tick tick, const PublicState& state,
                           std::span<const ActionEvent> events, BitWriter& out);
// A thing that changes is sent whole, as when it enters.
void write_thing(const Content& content, const Thing& thing, BitWriter& out);

// `before` is the head of the viewer's last frame, and `records` holds the draft's ranges.
void encode_frame(const Content& content, const FrameHead& before, const FrameDraft& draft,
                  const BitWriter& records, BitWriter& out);

inline bool is_snapshot(std::span<const uint8_t> payload) {
  return !payload.empty() && (payload.front() & 1) != 0;
}

struct CharacterEntry {
  PublicState state;
  std::vector<ActionEvent> events;
};

using Frame = BasicFrame<ListEdit<CharacterUpdate, CharacterEntry>, ListEdit<Thing, Thing>>;

// What the last frame left. Without a tick, only a snapshot can be read.
struct FrameBase {
  FrameHead head;
  std::span<const PublicState* const> characters;  // by slot
  size_t thing_count = 0;
};

// Takes a packet's payload from a peer that is not trusted. Every index that comes back is in the
// content, and every slot in its list.
Result<Frame> decode_frame(const Content& content, const FrameBase& base,
                           std::span<const uint8_t> payload);

}  // namespace troupe
