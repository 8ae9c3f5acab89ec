#pragma once

#include <cstdint>
#include <limits>

#include "shared/content/limits.h"

// A struct that travels as FlatBuffers lists its members once, and that list drives the encoder,
// the decoder with its range checks, and the reading of plain TOML keys:
//
//   TROUPE_FIELDS(self.zone, field(self.regen_period_ticks, as::ticks(1), "regen_period"));
//
// The order is the schema's. shared/wire does not compile unless the list has every member of the
// struct, and every field of the schema under its own name.
//
// The list is C++, not attributes in the schema, so that it can name our types and constants and
// the build needs no generator of its own. It is a template, so a file that only includes the
// struct instantiates nothing.
#define TROUPE_FIELDS(...)                                               \
  static auto fields([[maybe_unused]] auto& self, const auto& visitor) { \
    using ::troupe::shape::field;                                        \
    return visitor(__VA_ARGS__);                                         \
  }                                                                      \
  static constexpr const char* field_list = #__VA_ARGS__

namespace troupe::shape {

// Finds a struct's list. Specialize it for a struct that cannot hold its own.
template <class T>
struct Of : T {};

// How an author writes the value. The member holds it in our own units: millimetres, ticks and so
// on.
enum class Unit : uint8_t {
  none,
  whole,
  thousandths,
  metres,
  metres_per_second,
  seconds,
  degrees,
  percents,  // a dye
  word,      // follows the rules for keys
  text,
  label,  // text for players to read
};

// The kind of definition that a key in a command stands for.
enum class Names : uint8_t { nothing, emote, slot, seat, prop, node, recipe, spell, verb };

// What a member may hold. With no rule, a number may be anything, a Vec3 is a position, a string is
// at most as long as a key, a list at most as long as a table, and a Ref must point to a row.
struct Rule {
  enum Flag : uint8_t {
    optional = 1,
    needed = 2,
    above_previous = 4,
    since_2 = 8,
    or_formula = 16
  };

  Unit unit = Unit::none;
  // Of a number, each axis of a vector, the bytes of a string or the entries of a list.
  int64_t least = 0;
  int64_t most = 0;
  int flags = 0;
  Names names = Names::nothing;

  constexpr bool has(Flag flag) const { return (flags & flag) != 0; }
  constexpr uint64_t most_or(size_t usual) const { return unit == Unit::none ? usual : most; }
  // Adds the flags of `other`.
  constexpr Rule operator|(const Rule& other) const {
    return {unit, least, most, flags | other.flags, names};
  }
};

// `Key` is void* for a member that no plain TOML key sets.
template <class T, class Key>
struct Field {
  T& value;
  Rule rule;
  Key key;
};

template <class T>
Field<T, void*> field(T& value, const Rule& rule) {
  return {value, rule, nullptr};
}
// A key written "group.key" is read only with its group: a sub-table, or one kind of row.
template <class T>
Field<T, const char*> field(T& value, const Rule& rule, const char* toml_key) {
  return {value, rule, toml_key};
}

}  // namespace troupe::shape

// The rules that field lists choose from.
namespace troupe::as {

using shape::Names, shape::Rule, shape::Unit;

inline constexpr Rule is;  // no rule beyond the type's own
// A Ref may be none, and a number 0, which is what a pack gets that leaves the key out.
inline constexpr Rule optional{.flags = Rule::optional};
// A pack must give the key, and an id may not be none.
inline constexpr Rule needed{.flags = Rule::needed};
// The upper end of a range: it may not be below the field before it.
inline constexpr Rule above_previous{.flags = Rule::above_previous};
// A pack that gives the key needs clients of protocol version 2.
inline constexpr Rule since_2{.flags = Rule::since_2};
// Two members share the key: this number, and a Formula that a pack may write in its place.
inline constexpr Rule or_formula{.flags = Rule::or_formula};

constexpr Rule whole(int64_t least, int64_t most = std::numeric_limits<int32_t>::max()) {
  return {Unit::whole, least, most};
}
constexpr Rule milli(Milli least, Milli most) {
  return {Unit::thousandths, least, most};
}
constexpr Rule length(int32_t least_mm, int32_t most_mm = max_coordinate_mm) {
  return {Unit::metres, least_mm, most_mm};
}
constexpr Rule speed(int32_t least_mm_s) {
  return {Unit::metres_per_second, least_mm_s, max_speed_mm_s};
}
constexpr Rule ticks(int32_t least) {
  return {Unit::seconds, least, max_duration_ticks};
}
constexpr Rule at_most(size_t entries_or_bytes) {
  return whole(0, static_cast<int64_t>(entries_or_bytes));
}
constexpr Rule key_of(Names names) {
  return {Unit::word, 0, max_key_bytes, 0, names};
}

inline constexpr Rule amount = milli(0, max_amount);
inline constexpr Rule signed_amount = milli(-max_amount, max_amount);
inline constexpr Rule count = whole(1, 1'000'000);
inline constexpr Rule count_or_zero = whole(0, count.most);
inline constexpr Rule balance = whole(0, max_exact);
inline constexpr Rule percent = whole(0, 100);
inline constexpr Rule signed_percent = whole(-max_percent, max_percent);
inline constexpr Rule coordinate = length(-max_coordinate_mm);
inline constexpr Rule angle{Unit::degrees, 0, full_turn - 1};
inline constexpr Rule dye{Unit::percents};
// A double holds every such tick exactly, and sums of them stay far inside 64 bits.
inline constexpr Rule tick = whole(0, Tick{1} << 53);

// Only the size of its buffer limits it.
inline constexpr Rule unbounded = whole(0, std::numeric_limits<int64_t>::max());
inline constexpr Rule text{Unit::text, 0, unbounded.most};
inline constexpr Rule label{Unit::label, 0, unbounded.most};
inline constexpr Rule word{Unit::word, 0, max_key_bytes};
inline constexpr Rule key{Unit::word, 1, max_key_bytes};
inline constexpr Rule character_name = at_most(256);

}  // namespace troupe::as
