#include "shared/text/state_json.h"

#include <algorithm>

#include "shared/core/utf8.h"
#include "shared/presence/figure.h"
#include "shared/text/json_field.h"
#include "shared/text/json_units.h"

namespace troupe {
namespace {

using Json = nlohmann::ordered_json;
using json_field::Field;
using json_field::max_whole;
using json_units::decimal;

constexpr auto stances = std::to_array<std::string_view>({"stand", "crouch", "prone"});
constexpr auto phases = std::to_array<std::string_view>({"main", "enter", "exit"});
constexpr auto action_kinds =
    std::to_array<std::string_view>({"none", "emote", "verb", "land", "hit", "pick_up"});

// In tenths where that is exact, else in thousandths, which always is.
Json degrees(int32_t angle) {
  const Milli tenths = to_millidegrees(angle);
  if (angle_from_millidegrees(tenths) == static_cast<Angle>(angle)) return decimal(tenths);
  return decimal(divide_half_up(int64_t{angle} * 360'000, full_turn));
}

void write_figure(const Content& content, const Figure& figure, Json& json) {
  const BodyDef& body = content.bodies[figure.body];
  const Figure plain = bare_figure(content, {.body = body.key});
  json["body"] = body.key;
  if (figure.state != plain.state) json["state"] = body.states[figure.state].key;
  for (size_t index = 0; index < body.choices.size(); ++index) {
    const Choice& choice = body.choices.rows[index];
    if (figure.options[index] == plain.options[index]) continue;
    json["looks"][choice.key] = choice.options[figure.options[index]].key;
  }
  for (size_t index = 0; index < body.parts.size(); ++index) {
    if (figure.colors[index] == plain.colors[index]) continue;
    json["colors"][body.parts.rows[index].key] = figure.colors[index];
  }
  if (figure.scale != plain.scale) json["scale"] = decimal(figure.scale);
  for (const WornPiece& piece : figure.worn) {
    Json worn = {{"item", content.items[piece.item].key}, {"slot", content.slots[piece.slot].key}};
    if (piece.condition != 0) worn["condition"] = content.rules.conditions[piece.condition];
    if (piece.dyed) worn["dye"] = piece.dye;
    json["worn"].push_back(std::move(worn));
  }
}

void write_motion(const Motion& motion, Json& json) {
  if (motion.position != Vec3{}) json["position"] = json_units::metres(motion.position);
  if (motion.heading != 0) json["heading"] = degrees(motion.heading);
  if (motion.speed_mm_s != 0) json["speed"] = decimal(motion.speed_mm_s);
  if (motion.climb_mm_s != 0) json["climb"] = decimal(motion.climb_mm_s);
  if (motion.yaw != 0) json["yaw"] = degrees(motion.yaw);
  if (motion.target_yaw != motion.yaw) json["target_yaw"] = degrees(motion.target_yaw);
}

Json action_json(const Content& content, const Action& action) {
  Json json;
  json["kind"] = action_kinds.at(static_cast<size_t>(action.kind));
  if (action.kind == ActionKind::emote) json["key"] = content.emotes[{action.key}].key;
  if (action.kind == ActionKind::verb) json["key"] = content.verbs[{action.key}].key;
  if (action.phase != Phase::main) json["phase"] = phases.at(static_cast<size_t>(action.phase));
  if (action.start != no_tick) json["start"] = action.start;
  if (action.end != no_tick) json["end"] = action.end;
  return json;
}

void write_pose(const Content& content, const Pose& pose, Json& json) {
  const auto stance = [&](const char* field, Stance value) {
    if (value != Stance::stand) json[field] = stances.at(static_cast<size_t>(value));
  };
  const auto tick = [&](const char* field, Tick value) {
    if (value != no_tick) json[field] = value;
  };
  const auto fixture = [&](const char* field, EntityId entity) {
    if (const FixtureDef* def = content.fixture(entity)) {
      json[field] = {{"zone", content.zones[def->zone].key}, {"key", def->key}};
    }
  };
  stance("stance", pose.stance);
  stance("previous_stance", pose.previous_stance);
  tick("stance_tick", pose.stance_tick);
  fixture("carrying", pose.carrying);
  fixture("seat", pose.seat);
  if (pose.head != 0) json["head"] = degrees(pose.head);
  if (pose.head_yaw != 0) json["head_yaw"] = degrees(pose.head_yaw);
  if (pose.swimming) json["swimming"] = true;
  if (pose.guard) json["guard"] = true;
  tick("jump_tick", pose.jump_tick);
  tick("death_tick", pose.death_tick);
  if (pose.action.kind != ActionKind::none) json["action"] = action_json(content, pose.action);
}

void read_piece(const Content& content, const Field& json, Figure& figure) {
  json.required().allow_only({"item", "slot", "condition", "dye"});
  const Ref<ItemDef> item = json["item"].row_of(content.items);
  const Ref<SlotDef> slot = json["slot"].row_of(content.slots);
  if (!item || !slot) return;
  const BodyDef& body = content.bodies[figure.body];
  const BodySlot* own = body.find_slot(slot);
  if (content.items[item].find_look(figure.body) == nullptr) {
    return json["item"].fail("has no look for the body " + body.key);
  }
  if (own == nullptr) return json["slot"].fail("is no slot of the body " + body.key);
  if (std::count_if(figure.worn.begin(), figure.worn.end(),
                    [&](const WornPiece& piece) { return piece.slot == slot; }) >= own->capacity) {
    return json["slot"].fail(fmt::format("is full: it holds {}", own->capacity));
  }
  wear(figure, {.slot = slot,
                .item = item,
                .dyed = static_cast<bool>(json["dye"]),
                .dye = json["dye"].channels(undyed),
                .condition = json["condition"].among(content.rules.conditions)});
}

Figure read_figure(const Content& content, const Field& json) {
  const Ref<BodyDef> ref = json["body"].row_of(content.bodies);
  if (!ref) return {};
  const BodyDef& body = content.bodies[ref];
  Figure figure = bare_figure(content, {.body = body.key});
  if (json["state"]) figure.state = json["state"].row_of(body.states);
  json["looks"].allow_fields([&](std::string_view key) { return body.choices.get(key); });
  for (size_t index = 0; index < body.choices.size(); ++index) {
    const Choice& choice = body.choices.rows[index];
    figure.options[index] = json["looks"][choice.key].among(
        choice.options, [](const ChoiceOption& option) { return std::string_view(option.key); });
  }
  json["colors"].allow_fields([&](std::string_view key) {
    const BodyPart* part = body.parts.get(key);
    return part != nullptr && part->colorable;
  });
  for (size_t index = 0; index < body.parts.size(); ++index) {
    const BodyPart& part = body.parts.rows[index];
    figure.colors[index] = json["colors"][part.key].channels(part.color);
  }
  figure.scale = json["scale"].milli(body.min_scale, body.max_scale, figure.scale);
  for (const Field& piece : json["worn"].list(0, max_drawn_pieces)) {
    read_piece(content, piece, figure);
  }
  return figure;
}

Motion read_motion(const Field& json) {
  std::array<int32_t, 3> position{};
  size_t axis = 0;
  for (const Field& coordinate : json["position"].list(3, 3)) {
    position.at(axis++) = coordinate.required().milli(-max_coordinate_mm, max_coordinate_mm);
  }
  return {
      .position = {position[0], position[1], position[2]},
      .heading = json["heading"].angle(),
      .speed_mm_s = json["speed"].milli(0, max_speed_mm_s),
      .climb_mm_s = json["climb"].milli(-max_speed_mm_s, max_speed_mm_s),
      .yaw = json["yaw"].angle(),
      .target_yaw = json[json["target_yaw"] ? "target_yaw" : "yaw"].angle(),
  };
}

EntityId read_fixture(const Content& content, const Field& json, FixtureKind kind) {
  if (!json) return {};
  json.allow_only({"zone", "key"});
  const Ref<ZoneDef> zone = json["zone"].row_of(content.zones);
  const std::string key = json["key"].required().text();
  const EntityId entity = content.find_fixture(zone, key);
  if (!entity || content.fixture(entity)->kind != kind) {
    json["key"].fail(fmt::format("is \"{}\", which is no {} of that zone", printable(key),
                                 kind == FixtureKind::seat ? "seat" : "prop"));
  }
  return entity;
}

Action read_action(const Content& content, const Field& json) {
  if (!json) return {};
  json.allow_only({"kind", "key", "phase", "start", "end"});
  Action action{.kind = static_cast<ActionKind>(json["kind"].required().among(action_kinds))};
  if (action.kind == ActionKind::none) return {};
  if (action.kind == ActionKind::emote) {
    action.key = json["key"].row_of(content.emotes).index;
  } else if (action.kind == ActionKind::verb) {
    action.key = json["key"].row_of(content.verbs).index;
  } else if (json["key"]) {
    json["key"].fail("is only for an emote or a verb");
  }
  action.phase = static_cast<Phase>(json["phase"].among(phases));
  action.start = json["start"].required().tick();
  action.end = json["end"].whole(action.start, max_whole, no_tick);
  return action;
}

Pose read_pose(const Content& content, const Field& json) {
  return {
      .stance = static_cast<Stance>(json["stance"].among(stances)),
      .previous_stance = static_cast<Stance>(json["previous_stance"].among(stances)),
      .stance_tick = json["stance_tick"].tick(),
      .carrying = read_fixture(content, json["carrying"], FixtureKind::prop),
      .seat = read_fixture(content, json["seat"], FixtureKind::seat),
      .head = static_cast<SignedAngle>(json["head"].angle()),
      .head_yaw = static_cast<SignedAngle>(json["head_yaw"].angle()),
      .swimming = json["swimming"].flag(),
      .guard = json["guard"].flag(),
      .jump_tick = json["jump_tick"].tick(),
      .death_tick = json["death_tick"].tick(),
      .action = read_action(content, json["action"]),
  };
}

}  // namespace

Json state_json(const Content& content, const PublicState& state) {
  Json json = Json::object();
  if (!state.name.empty()) json["name"] = state.name;
  if (state.entity) json["entity"] = state.entity.value;
  if (state.corpse) json["corpse"] = true;
  write_figure(content, state.figure, json);
  write_motion(state.motion, json);
  write_pose(content, state.pose, json);
  if (state.event_seq != 0) json["event_seq"] = state.event_seq;
  return json;
}

Result<PublicState> state_from_json(const Content& content, const Json& json) {
  std::string fault;
  const Field root(&json, "state", fault);
  root.required().allow_only(
      {"name",      "entity",     "corpse",     "body",     "state",           "looks",
       "colors",    "scale",      "worn",       "position", "heading",         "speed",
       "climb",     "yaw",        "target_yaw", "stance",   "previous_stance", "stance_tick",
       "carrying",  "seat",       "head",       "head_yaw", "swimming",        "guard",
       "jump_tick", "death_tick", "action",     "event_seq"});
  PublicState state{
      .entity = {static_cast<uint64_t>(root["entity"].whole(0, max_whole))},
      .name = root["name"].text(),
      .corpse = root["corpse"].flag(),
      .figure = read_figure(content, root),
      .motion = read_motion(root),
      .pose = read_pose(content, root),
      .event_seq = static_cast<uint32_t>(root["event_seq"].whole(0, UINT32_MAX)),
  };
  if (!fault.empty()) return refuse(Error::bad_request, "{}", fault);
  return state;
}

}  // namespace troupe
