#pragma once

#include <array>
#include <span>
#include <string_view>

#include "shared/core/member_count.h"
#include "shared/presence/state.h"

// The one list of what is replicated of a character. The frame codec, change detection, the state
// hash and the state's JSON all walk it, so a new field of a known kind is one row. Each of them
// has an overload for every kind that it meets, so a new kind does not compile until all have
// learnt it.
namespace troupe {

inline constexpr auto stance_names = std::to_array<std::string_view>({"stand", "crouch", "prone"});
inline constexpr auto phase_names = std::to_array<std::string_view>({"main", "enter", "exit"});

// The kinds of field. A C++ type says too little: a tick and a scale are both 64-bit numbers.
namespace kinds {
struct Entity {};
struct Text {};
struct Flag {};
struct Counter {};
struct Instant {};  // a tick, or no_tick
struct Position {};
struct Bearing {};
struct Tilt {};  // of the head
struct Speed {
  int32_t least_mm_s = 0;
};
struct OneOf {
  std::span<const std::string_view> names;  // of an enum's values
};
struct Fixture {
  FixtureKind kind;
};
struct Action {};
struct Ride {};
struct Percent {};  // in thousandths, or none
struct Body {};
// These are read against the figure's body, so they come after it.
struct BodyState {};
struct Options {};
struct Colors {};
struct Scale {};
struct Worn {};
struct Percents {};  // one for each public vital
template <class Def>
struct Rows {
  Table<Def> Content::* table;
};
struct Values {
  PropertyOwner on;
};
}  // namespace kinds

// A part is the fields that are sent together when any of them changes. This is a set of parts.
using Parts = uint64_t;

namespace part {
enum : Parts {
  entity = 1 << 0,
  motion = 1 << 1,
  head = 1 << 2,
  stance = 1 << 3,
  jump = 1 << 4,
  action = 1 << 5,
  looks = 1 << 6,
  worn = 1 << 7,
  head_yaw = 1 << 8,
  carrying = 1 << 9,
  seat = 1 << 10,
  flags = 1 << 11,
  death = 1 << 12,
  corpse = 1 << 13,
  name = 1 << 14,
  events = 1 << 15,
  figure = looks | worn,
  version_1 = (1 << 16) - 1,  // released, and so closed to new fields
  extensions = ~version_1,
  all = ~Parts{0},
};
inline constexpr uint64_t extension_count = 48;
// Where a new field goes. A client that does not know the number skips it.
constexpr Parts extension(uint64_t number) {
  return Parts{1} << 16 << number;
}
inline constexpr Parts vitals = extension(0);
inline constexpr Parts event_details = extension(1);  // no field: it goes with a record's events
inline constexpr Parts effects = extension(2);
inline constexpr Parts tags = extension(3);
inline constexpr Parts properties = extension(4);
inline constexpr Parts piece_properties = extension(5);
inline constexpr Parts riding = extension(6);
inline constexpr Parts speed_percent = extension(7);
}  // namespace part

struct PublicField {
  const char* name;  // in JSON
  Parts part;
};

// Calls `visit(field, kind, that member of each state...)` for every field of the wanted parts.
// The rows are in the order of the hash and of JSON.
template <Parts wanted = part::all, class Visit, class... State>
constexpr void for_each_field([[maybe_unused]] Visit&& visit, [[maybe_unused]] State&... state) {
#define TROUPE_ROW(member, name, kind, in) \
  if constexpr ((wanted & (in)) != 0) visit(PublicField{name, in}, kind, state.member...)
  TROUPE_ROW(name, "name", kinds::Text{}, part::name);
  TROUPE_ROW(entity, "entity", kinds::Entity{}, part::entity);
  TROUPE_ROW(corpse, "corpse", kinds::Flag{}, part::corpse);
  TROUPE_ROW(figure.body, "body", kinds::Body{}, part::looks);
  TROUPE_ROW(figure.state, "state", kinds::BodyState{}, part::looks);
  TROUPE_ROW(figure.options, "looks", kinds::Options{}, part::looks);
  TROUPE_ROW(figure.colors, "colors", kinds::Colors{}, part::looks);
  TROUPE_ROW(figure.scale, "scale", kinds::Scale{}, part::looks);
  TROUPE_ROW(figure.worn, "worn", kinds::Worn{}, part::worn);
  TROUPE_ROW(motion.position, "position", kinds::Position{}, part::motion);
  TROUPE_ROW(motion.heading, "heading", kinds::Bearing{}, part::motion);
  TROUPE_ROW(motion.speed_mm_s, "speed", kinds::Speed{0}, part::motion);
  TROUPE_ROW(motion.climb_mm_s, "climb", kinds::Speed{-max_speed_mm_s}, part::motion);
  TROUPE_ROW(motion.yaw, "yaw", kinds::Bearing{}, part::motion);
  TROUPE_ROW(motion.target_yaw, "target_yaw", kinds::Bearing{}, part::motion);
  TROUPE_ROW(pose.stance, "stance", kinds::OneOf{stance_names}, part::stance);
  TROUPE_ROW(pose.previous_stance, "previous_stance", kinds::OneOf{stance_names}, part::stance);
  TROUPE_ROW(pose.stance_tick, "stance_tick", kinds::Instant{}, part::stance);
  TROUPE_ROW(pose.carrying, "carrying", kinds::Fixture{FixtureKind::prop}, part::carrying);
  TROUPE_ROW(pose.seat, "seat", kinds::Fixture{FixtureKind::seat}, part::seat);
  TROUPE_ROW(pose.head, "head", kinds::Tilt{}, part::head);
  TROUPE_ROW(pose.head_yaw, "head_yaw", kinds::Tilt{}, part::head_yaw);
  TROUPE_ROW(pose.swimming, "swimming", kinds::Flag{}, part::flags);
  TROUPE_ROW(pose.guard, "guard", kinds::Flag{}, part::flags);
  TROUPE_ROW(pose.jump_tick, "jump_tick", kinds::Instant{}, part::jump);
  TROUPE_ROW(pose.death_tick, "death_tick", kinds::Instant{}, part::death);
  TROUPE_ROW(pose.action, "action", kinds::Action{}, part::action);
  TROUPE_ROW(event_seq, "event_seq", kinds::Counter{}, part::events);
  TROUPE_ROW(status.vitals, "vitals", kinds::Percents{}, part::vitals);
  TROUPE_ROW(status.effects, "effects", kinds::Rows<EffectDef>{&Content::effects}, part::effects);
  TROUPE_ROW(status.tags, "tags", kinds::Rows<TagDef>{&Content::tags}, part::tags);
  TROUPE_ROW(status.properties, "properties", kinds::Values{PropertyOwner::character},
             part::properties);
  TROUPE_ROW(status.piece_properties, "piece_properties", kinds::Values{PropertyOwner::item},
             part::piece_properties);
  TROUPE_ROW(pose.riding, "riding", kinds::Ride{}, part::riding);
  TROUPE_ROW(status.speed_percent, "speed_percent", kinds::Percent{}, part::speed_percent);
#undef TROUPE_ROW
}

constexpr size_t public_field_count() {
  size_t rows = 0;
  for_each_field([&](PublicField /*field*/, auto /*kind*/) { ++rows; });
  return rows;
}

// Four members of a PublicState are structs that the list spells out.
static_assert(public_field_count() == member_count<PublicState>() - 4 + member_count<Figure>() +
                                          member_count<Status>() + member_count<Motion>() +
                                          member_count<Pose>(),
              "Every member of the public state needs a row in for_each_field.");

}  // namespace troupe
