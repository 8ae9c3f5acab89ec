// The half of compiled content that says how things are drawn: animation, bodies and item looks.
// The overloads are static because argument-dependent lookup skips an anonymous namespace.
#include "shared/wire/content_reader.h"

namespace troupe::flat {

// Of one body's slots, or its sockets. Linking compares each of the one with each of the other.
constexpr size_t max_body_rows = 1024;

void read(ContentReader& in, const proto::StateDef& from, StateDef& to) {
  in.key(TROUPE_FIELD(key));
  to.loop = from.loop();
}

static void read(ContentReader& in, const proto::StateClip& from, StateClip& to) {
  in.text(TROUPE_FIELD(clip));
  in.ref_or_none(TROUPE_FIELD(fallback));
  in.speed(TROUPE_FIELD(native_mm_s));
}

void read(ContentReader& in, const proto::AnimationSet& from, AnimationSet& to) {
  in.key(TROUPE_FIELD(key));
  list(in, TROUPE_FIELD(by_state));
  in.require(to.by_state.size() == size_of(in.root().states()), "by_state",
             "does not have one entry for each state");
}

void read(ContentReader& in, const proto::SlotDef& from, SlotDef& to) {
  in.key(TROUPE_FIELD(key));
}

static void read(ContentReader& in, const proto::BodySlot& from, BodySlot& to) {
  in.ref(TROUPE_FIELD(slot));
  in.number(TROUPE_FIELD(capacity), 1, 255);
}

static void read(ContentReader& in, const proto::ChoiceOption& from, ChoiceOption& to) {
  in.key(TROUPE_FIELD(key));
  in.text(TROUPE_FIELD(mesh));
}

static void read(ContentReader& in, const proto::Choice& from, Choice& to) {
  in.key(TROUPE_FIELD(key));
  list(in, TROUPE_FIELD(options), max_options);
  in.require(!to.options.empty(), "options", "is empty");
  std::vector<std::string> keys;
  keys.reserve(to.options.size());
  for (const ChoiceOption& option : to.options) keys.push_back(option.key);
  in.distinct("options", std::move(keys));
}

static void read(ContentReader& in, const proto::Region& from, Region& to) {
  in.key(TROUPE_FIELD(key));
  in.refs(TROUPE_FIELD(slots), max_body_rows);
  in.distinct("slots", to.slots);
  in.ref_or_none(TROUPE_FIELD(choice));
  in.text(TROUPE_FIELD(bare));
  in.ref_or_none(TROUPE_FIELD(beside));
  in.text(TROUPE_FIELD(bare_beside_clothed));
}

static void read(ContentReader& in, const proto::Nudge& from, Nudge& to) {
  in.text(TROUPE_FIELD(kind));
  in.vec3(TROUPE_FIELD(offset));
}

static void read(ContentReader& in, const proto::Socket& from, Socket& to) {
  in.key(TROUPE_FIELD(key));
  in.ref(TROUPE_FIELD(slot));
  in.text(TROUPE_FIELD(bone));
  in.text(TROUPE_FIELD(kind));
  to.hand = from.hand();
  in.length(TROUPE_FIELD(measure_mm));
  in.vec3(TROUPE_FIELD(origin));
  if (const proto::Quaternion* turn = from.rotation_millionths()) {
    to.rotation_millionths = {turn->w(), turn->x(), turn->y(), turn->z()};
  }
  list(in, TROUPE_FIELD(nudges));
}

static void read(ContentReader& in, const proto::BodyState& from, BodyState& to) {
  in.key(TROUPE_FIELD(key));
  in.refs(TROUPE_FIELD(loose_slots));
  in.text(TROUPE_FIELD(posture));
}

static void read(ContentReader& in, const proto::BodyPart& from, BodyPart& to) {
  in.key(TROUPE_FIELD(key));
  in.text(TROUPE_FIELD(bone));
  to.colorable = from.colorable();
  in.color(TROUPE_FIELD(color));
}

static void read(ContentReader& in, const proto::TextureLayer& from, TextureLayer& to) {
  in.ref(TROUPE_FIELD(slot));
  in.refs(TROUPE_FIELD(parts), max_body_parts);
  in.distinct("parts", to.parts);
}

void read(ContentReader& in, const proto::BodyDef& from, BodyDef& to) {
  in.enter_body(from);
  in.key(TROUPE_FIELD(key));
  in.text(TROUPE_FIELD(name));
  in.text(TROUPE_FIELD(skeleton));
  in.ref(TROUPE_FIELD(animation_set));
  in.length(TROUPE_FIELD(height_mm));
  in.number(TROUPE_FIELD(min_scale), 1, max_amount);
  in.number(TROUPE_FIELD(max_scale), to.min_scale, max_amount);
  in.amount(TROUPE_FIELD(fit));
  in.ticks(TROUPE_FIELD(strike_ticks));
  list(in, TROUPE_FIELD(slots), max_body_rows);
  in.sorted("slots", to.slots, [](BodySlot a, BodySlot b) { return a.slot < b.slot; });
  in.table(TROUPE_FIELD(regions), max_regions);
  in.table(TROUPE_FIELD(sockets), max_body_rows);
  in.table(TROUPE_FIELD(choices), max_choices);
  in.table(TROUPE_FIELD(states), max_options);
  in.ref_or_none(TROUPE_FIELD(default_state));
  in.require(to.default_state || to.states.rows.empty(), "default_state", "is missing");
  in.table(TROUPE_FIELD(parts), max_body_parts);
  list(in, TROUPE_FIELD(texture_layers), max_texture_layers);
}

static void read(ContentReader& in, const proto::FitTest& from, FitTest& to) {
  in.ref(TROUPE_FIELD(socket));
  to.passed = from.passed();
}

void read(ContentReader& in, const proto::ItemLook& from, ItemLook& to) {
  in.ref(TROUPE_FIELD(body));
  if (!to.body) return;
  in.enter_body(*in.root().bodies()->Get(to.body.index));
  in.choice(TROUPE_FIELD(kind));
  in.text(TROUPE_FIELD(asset));
  to.palette = from.palette();
  in.color(TROUPE_FIELD(dye));
  in.text(TROUPE_FIELD(piece_kind));
  in.ref_or_none(TROUPE_FIELD(socket));
  in.length(TROUPE_FIELD(drawn_for_mm));
  to.built = from.built();
  to.held = from.held();
  list(in, TROUPE_FIELD(tests));
}

}  // namespace troupe::flat
