#include "shared/text/state_json.h"

#include <algorithm>
#include <set>

#include "shared/core/utf8.h"
#include "shared/presence/fields.h"
#include "shared/presence/figure.h"
#include "shared/sheet/properties.h"
#include "shared/text/json_field.h"
#include "shared/text/json_units.h"

namespace troupe {
namespace {

using json_field::Field;
using json_field::Json;
using json_field::max_whole;
using json_units::decimal;

constexpr auto action_kinds =
    std::to_array<std::string_view>({"none", "emote", "verb", "land", "hit", "pick_up"});

// Each kind of field as JSON. Null leaves the field out.
struct StateWriter {
  const Content& content;
  const BodyDef& body;

  static Json write(kinds::Entity, EntityId entity) { return entity.value; }
  static Json write(kinds::Text, const std::string& text) { return text; }
  static Json write(kinds::Flag, bool flag) { return flag; }
  static Json write(kinds::Counter, uint32_t count) { return count; }
  static Json write(kinds::Instant, Tick tick) { return tick; }
  static Json write(kinds::Position, const Vec3& position) { return json_units::metres(position); }
  static Json write(kinds::Speed, int32_t speed_mm_s) { return decimal(speed_mm_s); }
  static Json write(kinds::Scale, Milli scale) { return decimal(scale); }
  static Json write(kinds::OneOf kind, auto value) {
    return kind.names[static_cast<size_t>(value)];
  }
  static Json write(kinds::Tilt, SignedAngle angle) { return write(kinds::Bearing{}, angle); }
  Json write(kinds::Body, Ref<BodyDef>) const { return body.key; }
  Json write(kinds::BodyState, Ref<BodyState> state) const { return body.states[state].key; }

  // In tenths of a degree where that is exact, else in thousandths, which always is.
  static Json write(kinds::Bearing, int32_t angle) {
    const Milli tenths = to_millidegrees(angle);
    if (angle_from_millidegrees(tenths) == static_cast<Angle>(angle)) return decimal(tenths);
    return decimal(divide_half_up(int64_t{angle} * 360'000, full_turn));
  }

  Json write(kinds::Options, const std::vector<uint8_t>& options) const {
    Json json;
    for (size_t index = 0; index < options.size(); ++index) {
      const Choice& choice = body.choices.rows[index];
      if (options[index] != 0) json[choice.key] = choice.options[options[index]].key;
    }
    return json;
  }

  Json write(kinds::Colors, const std::vector<Color>& colors) const {
    Json json;
    for (size_t index = 0; index < colors.size(); ++index) {
      const BodyPart& part = body.parts.rows[index];
      if (colors[index] != part.color) json[part.key] = colors[index];
    }
    return json;
  }

  Json write(kinds::Worn, const std::vector<WornPiece>& worn) const {
    Json json;
    for (const auto& [slot, item, dyed, dye, condition] : worn) {
      Json piece = {{"item", content.items[item].key}, {"slot", content.slots[slot].key}};
      if (condition != 0) piece["condition"] = content.rules.conditions[condition];
      if (dyed) piece["dye"] = dye;
      json.push_back(std::move(piece));
    }
    return json;
  }

  Json write(kinds::Percents, const std::vector<uint8_t>& percents) const {
    Json json;
    for (size_t index = 0; index < percents.size(); ++index)
      json[content.vitals[content.public_vitals[index]].key] = percents[index];
    return json;
  }

  template <class Def>
  Json write(kinds::Rows<Def> kind, const std::vector<Ref<Def>>& refs) const {
    Json json;
    for (const Ref<Def> ref : refs) json.push_back((content.*kind.table)[ref].key);
    return json;
  }

  Json write(kinds::Values kind, const std::vector<PublicProperty>& values) const {
    Json json;
    for (const auto& [piece, property, value] : values) {
      Json& of_one = kind.on == PropertyOwner::item ? json[std::to_string(piece)] : json;
      of_one[content.properties[property].key] = json_units::property(value);
    }
    return json;
  }

  Json write(kinds::Fixture, EntityId entity) const {
    const FixtureDef* def = content.fixture(entity);
    if (def == nullptr) return nullptr;
    return {{"zone", content.zones[def->zone].key}, {"key", def->key}};
  }

  static Json write(kinds::Percent, const std::optional<Milli>& percent) {
    return percent ? decimal(*percent) : Json();
  }

  Json write(kinds::Ride, const Riding& riding) const {
    if (!riding) return nullptr;
    return {{"mount", riding.mount.value},
            {"body", content.bodies[riding.body].key},
            {"seat", riding.def(content).key}};
  }

  Json write(kinds::Action, const Action& action) const {
    const auto& [kind, key, phase, start, end] = action;
    if (kind == ActionKind::none) return nullptr;
    Json json = {{"kind", action_kinds.at(static_cast<size_t>(kind))}};
    if (kind == ActionKind::emote) json["key"] = content.emotes[{key}].key;
    if (kind == ActionKind::verb) json["key"] = content.verbs[{key}].key;
    if (phase != Phase::main) json["phase"] = phase_names.at(static_cast<size_t>(phase));
    if (start != no_tick) json["start"] = start;
    if (end != no_tick) json["end"] = end;
    return json;
  }
};

// Each kind of field from JSON that is present. The figure starts as the bare body.
struct StateReader {
  using In = const Field&;

  const Content& content;
  const BodyDef& body;
  Figure& figure;

  static void read(kinds::Entity, In json, EntityId& id) { id.value = json.whole(0, max_whole); }
  static void read(kinds::Text, In json, std::string& text) { text = json.text(); }
  static void read(kinds::Flag, In json, bool& flag) { flag = json.flag(); }
  static void read(kinds::Instant, In json, Tick& tick) { tick = json.tick(); }
  static void read(kinds::Bearing, In json, Angle& angle) { angle = json.angle(); }
  static void read(kinds::Body, In, Ref<BodyDef>&) {}  // it is read before the rest

  static void read(kinds::Counter, In json, uint32_t& count) {
    count = static_cast<uint32_t>(json.whole(0, UINT32_MAX));
  }
  static void read(kinds::Tilt, In json, SignedAngle& angle) {
    angle = static_cast<SignedAngle>(json.angle());
  }
  static void read(kinds::Speed kind, In json, int32_t& speed_mm_s) {
    speed_mm_s = json.milli(kind.least_mm_s, max_speed_mm_s);
  }
  template <class Enum>
  static void read(kinds::OneOf kind, In json, Enum& value) {
    value = static_cast<Enum>(json.among(kind.names));
  }
  void read(kinds::BodyState, In json, Ref<BodyState>& ref) const {
    ref = json.row_of(body.states);
  }
  void read(kinds::Scale, In json, Milli& scale) const {
    scale = json.milli(body.min_scale, body.max_scale);
  }

  static void read(kinds::Position, In json, Vec3& position) {
    const std::array axes = {&position.x, &position.y, &position.z};
    size_t axis = 0;
    for (const Field& coordinate : json.list(3, 3)) {
      *axes.at(axis++) = coordinate.required().milli(-max_coordinate_mm, max_coordinate_mm);
    }
  }

  void read(kinds::Options, In json, std::vector<uint8_t>& options) const {
    json.allow_fields([&](std::string_view key) { return body.choices.get(key); });
    for (size_t index = 0; index < options.size(); ++index) {
      const Choice& choice = body.choices.rows[index];
      options[index] = json[choice.key].among(
          choice.options, [](const ChoiceOption& option) { return std::string_view(option.key); });
    }
  }

  void read(kinds::Colors, In json, std::vector<Color>& colors) const {
    json.allow_fields([&](std::string_view key) {
      const BodyPart* part = body.parts.get(key);
      return part != nullptr && part->colorable;
    });
    for (size_t index = 0; index < colors.size(); ++index) {
      colors[index] = json[body.parts.rows[index].key].channels(colors[index]);
    }
  }

  void read(kinds::Worn, In json, std::vector<WornPiece>&) const {
    for (const Field& piece : json.list(0, max_drawn_pieces)) read_piece(piece);
  }

  void read_piece(In json) const {
    json.required().allow_only({"item", "slot", "condition", "dye"});
    const Ref<ItemDef> item = json["item"].row_of(content.items);
    const Ref<SlotDef> slot = json["slot"].row_of(content.slots);
    if (!item || !slot) return;
    const BodySlot* own = body.find_slot(slot);
    if (content.items[item].find_look(figure.body) == nullptr) {
      return json["item"].fail("has no look for the body " + body.key);
    }
    if (own == nullptr) return json["slot"].fail("is no slot of the body " + body.key);
    const auto in_slot = [&](const WornPiece& piece) { return piece.slot == slot; };
    if (std::count_if(figure.worn.begin(), figure.worn.end(), in_slot) >= own->capacity) {
      return json["slot"].fail(fmt::format("is full: it holds {}", own->capacity));
    }
    wear(figure, {.slot = slot,
                  .item = item,
                  .dyed = static_cast<bool>(json["dye"]),
                  .dye = json["dye"].channels(undyed),
                  .condition = json["condition"].among(content.rules.conditions)});
  }

  void read(kinds::Percents, In json, std::vector<uint8_t>& percents) const {
    json.allow_fields([&](std::string_view key) {
      const VitalDef* vital = content.vitals.get(key);
      return vital != nullptr && vital->is_public;
    });
    for (const Ref<VitalDef> vital : content.public_vitals)
      percents.push_back(static_cast<uint8_t>(json[content.vitals[vital].key].whole(0, 100, 100)));
  }

  template <class Def>
  void read(kinds::Rows<Def> kind, In json, std::vector<Ref<Def>>& refs) const {
    std::set<Ref<Def>> sorted;
    for (const Field& key : json.list(0, max_table_rows))
      sorted.insert(key.row_of(content.*kind.table));
    refs.assign(sorted.begin(), sorted.end());
  }

  // An item's are under the number of its piece.
  void read(kinds::Values kind, In json, std::vector<PublicProperty>& values) const {
    if (kind.on != PropertyOwner::item) return read_values(kind.on, json, 0, values);
    std::set<std::string> pieces;
    for (size_t piece = 0; piece < figure.worn.size(); ++piece) {
      read_values(kind.on, json[*pieces.insert(std::to_string(piece)).first],
                  static_cast<uint8_t>(piece), values);
    }
    json.allow_fields([&](const std::string& piece) { return pieces.contains(piece); });
  }

  void read_values(PropertyOwner on, In json, uint8_t piece,
                   std::vector<PublicProperty>& values) const {
    const auto is_shown = [&](const PropertyDef* def) {
      return def != nullptr && def->on == on && def->audience == Audience::everyone;
    };
    json.allow_fields([&](std::string_view key) { return is_shown(content.properties.get(key)); });
    for (const PropertyDef& def : content.properties) {
      const Field given = json[def.key];
      if (!given || !is_shown(&def)) continue;
      Properties checked;
      if (const Result<> fits = set_property(def, given.property_value(), checked); !fits)
        return given.fail("is not a value of that property");
      values.push_back({piece, content.properties.ref_of(def), checked.at(def.key)});
    }
  }

  void read(kinds::Fixture wanted, In json, EntityId& entity) const {
    json.allow_only({"zone", "key"});
    const Ref<ZoneDef> zone = json["zone"].row_of(content.zones);
    const std::string key = json["key"].required().text();
    entity = content.find_fixture(zone, key);
    if (entity && content.fixture(entity)->kind == wanted.kind) return;
    json["key"].fail(fmt::format("is \"{}\", which is no {} of that zone", printable(key),
                                 wanted.kind == FixtureKind::seat ? "seat" : "prop"));
  }

  static void read(kinds::Percent, In json, std::optional<Milli>& percent) {
    percent = json.milli(0, max_amount);
  }

  void read(kinds::Ride, In json, Riding& riding) const {
    json.allow_only({"mount", "body", "seat"});
    const Ref<BodyDef> of = json["body"].row_of(content.bodies);
    const Ref<BodySeat> seat = of ? json["seat"].row_of(content.bodies[of].seats) : Ref<BodySeat>{};
    const EntityId mount{static_cast<uint64_t>(json["mount"].required().whole(1, max_whole))};
    if (seat) riding = {mount, of, static_cast<uint8_t>(seat.index)};
  }

  void read(kinds::Action, In json, Action& action) const {
    json.allow_only({"kind", "key", "phase", "start", "end"});
    auto& [kind, key, phase, start, end] = action;
    read(kinds::OneOf{action_kinds}, json["kind"].required(), kind);
    if (kind == ActionKind::none) return;
    if (kind == ActionKind::emote) {
      key = json["key"].row_of(content.emotes).index;
    } else if (kind == ActionKind::verb) {
      key = json["key"].row_of(content.verbs).index;
    } else if (json["key"]) {
      json["key"].fail("is only for an emote or a verb");
    }
    read(kinds::OneOf{phase_names}, json["phase"], phase);
    start = json["start"].required().tick();
    end = json["end"].whole(start, max_whole, no_tick);
  }
};

bool is_public_field(std::string_view name) {
  bool known = false;
  for_each_field([&](PublicField field, auto /*kind*/) { known = known || name == field.name; });
  return known;
}

}  // namespace

Json state_json(const Content& content, const PublicState& state) {
  const StateWriter writer{content, content.bodies[state.figure.body]};
  // What a reader assumes of a field that is left out. It assumes no body.
  PublicState usual{.figure = bare_figure(content, {.body = writer.body.key}),
                    .motion = {.target_yaw = state.motion.yaw}};
  usual.figure.body = {};
  Json json;
  const auto write = [&](PublicField field, auto kind, const auto& assumed, const auto& value) {
    Json written = value == assumed ? Json() : writer.write(kind, value);
    if (!written.is_null()) json[field.name] = std::move(written);
  };
  for_each_field(write, usual, state);
  return json;
}

Result<PublicState> state_from_json(const Content& content, const Json& json) {
  std::string fault;
  const Field root(&json, "state", fault);
  root.required().allow_fields(is_public_field);
  const Ref<BodyDef> body = root["body"].row_of(content.bodies);
  if (!body) return refuse(Error::bad_request, "{}", fault);
  PublicState state{.figure = bare_figure(content, {.body = content.bodies[body].key})};
  const StateReader reader{content, content.bodies[body], state.figure};
  const auto read = [&](PublicField field, auto kind, auto& value) {
    if (const Field given = root[field.name]) reader.read(kind, given, value);
  };
  for_each_field(read, state);
  if (!root["target_yaw"]) state.motion.target_yaw = state.motion.yaw;
  if (!fault.empty()) return refuse(Error::bad_request, "{}", fault);
  return state;
}

}  // namespace troupe
