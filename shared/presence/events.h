#pragma once

#include <cstdint>
#include <string_view>

#include "shared/presence/state.h"

namespace troupe {

// The numbers are on the wire.
enum class EventKind : uint8_t {
  jump = 0,
  land = 1,
  emote = 2,     // key: the emote
  stance = 3,    // key: the new Stance
  seat = 4,      // key: the fixture's index
  unseat = 5,    // key: the fixture's index
  interact = 6,  // key: the index of the fixture lifted or put down
  gather = 7,    // key: the verb, for this and the next six
  craft = 8,
  use = 9,
  cast = 10,
  attack = 11,
  block = 12,
  perform = 13,
  hit = 14,
  die = 15,
  revive = 16,
};
inline constexpr size_t event_kind_count = 17;

struct ActionEvent {
  EventKind kind = EventKind::jump;
  uint16_t key = no_index;
  uint32_t seq = 0;  // per character, one more than the last
  Tick tick = 0;
  EntityId target;     // the other character of an attack, a cast or a hit
  int32_t amount = 0;  // of a hit

  bool operator==(const ActionEvent&) const = default;
};

// How many keys the kind has in this content; 0 if it takes none.
size_t event_key_count(const Content& content, EventKind kind);

// A `perform` is named by its verb's event, such as "climb".
std::string_view event_kind_name(const Content& content, const ActionEvent& event);
// Empty if it has no key.
std::string_view event_key_name(const Content& content, const ActionEvent& event);

std::string_view name_of(Stance stance);

}  // namespace troupe
