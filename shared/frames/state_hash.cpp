#include "shared/frames/state_hash.h"

#include <concepts>
#include <type_traits>

#include "shared/core/hash.h"
#include "shared/frames/field_coder.h"

namespace troupe {
namespace {

// A number is hashed at the width of its type. A struct is taken apart by a structured binding,
// which stops compiling when it gains a member.
struct StateHasher {
  Fnv1a hash;

  void add(std::integral auto number) { hash.number(static_cast<uint64_t>(number), sizeof number); }
  template <class Enum, class Number = std::underlying_type_t<Enum>>
  void add(Enum value) {
    add(static_cast<Number>(value));
  }
  template <class T>
  void add(const std::vector<T>& values) {
    for (const T& value : values) add(value);
  }
  void add(EntityId entity) { add(entity.value); }
  template <class Def>
  void add(Ref<Def> ref) {
    add(ref.index);
  }
  void add(const std::string& text) { hash.text(text); }
  void add(const Color& color) { hash.bytes(color); }
  void add(const Vec3& position) { add_each(position.x, position.y, position.z); }
  void add(const WornPiece& piece) {
    const auto& [slot, item, dyed, dye, condition] = piece;
    add_each(slot, item, condition, dyed);
    if (dyed) add(dye);
  }
  void add(const PublicProperty& entry) {
    const auto& [type, number, text] = entry.value;
    add_each(entry.piece, entry.property, number, text);
  }
  void add(const Action& action) {
    const auto [kind, key, phase, start, end] =
        action.kind <= last_known_action_kind ? action : Action{};
    add_each(kind, key, phase, start, end);
  }

  // An extension counts only while it is set, which leaves the hash of version 1 as it was.
  template <class T>
  void add_extension(uint8_t number, const std::vector<T>& list) {
    if (!list.empty()) add_each(number, static_cast<uint16_t>(list.size()), list);
  }
  void add_extension(uint8_t number, const Riding& riding) {
    if (riding) add_each(number, riding.mount, riding.body, riding.seat);
  }
  void add_extension(uint8_t number, const std::optional<Milli>& value) {
    if (value) add_each(number, *value);
  }

  template <class... T>
  uint64_t add_each(const T&... values) {
    (add(values), ...);
    return hash.value();
  }

  void operator()(PublicField, auto /*kind*/, const auto& value) { add(value); }
  void operator()(PublicField, kinds::Scale, const Milli& scale) { hash.number(scale, 4); }
  void operator()(PublicField, kinds::Worn, const std::vector<WornPiece>& worn) {
    add_each(static_cast<uint8_t>(worn.size()), worn);
  }
};

}  // namespace

// Each ends with the entity: FNV mixes its last bytes least, and two changes there could cancel
// in the sum.
uint64_t hash_of(const PublicState& character) {
  StateHasher hasher;
  for_each_field<part::version_1 & ~part::entity>(hasher, character);
  const auto add_extension = [&](PublicField field, auto /*kind*/, const auto& value) {
    const int number = std::countr_zero(field.part / part::extension(0));
    hasher.add_extension(static_cast<uint8_t>(number), value);
  };
  for_each_field<part::extensions>(add_extension, character);
  return hasher.add_each(character.entity);
}

uint64_t hash_of(const Thing& thing) {
  const auto& [entity, position, item, key, count] = thing;
  return StateHasher().add_each(key, item.value, count, position, entity);
}

uint32_t view_hash(const FrameHead& head, uint64_t sum) {
  const auto& [tick, zone, self, epoch, last_input_tick, speed_percent] = head;
  StateHasher hasher;
  if (speed_percent != usual_speed_percent) hasher.add(speed_percent);
  const uint64_t hash = hasher.add_each(sum, tick, zone, self, epoch, last_input_tick);
  return static_cast<uint32_t>(hash ^ hash >> 32);
}

}  // namespace troupe
