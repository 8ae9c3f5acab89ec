#include "shared/text/look_json.h"

#include "shared/sheet/properties.h"
#include "shared/text/json_units.h"

namespace troupe {
namespace {

using Json = nlohmann::ordered_json;
using json_units::decimal;
using json_units::metres;

Json text_or_null(std::string_view text) {
  return text.empty() ? Json() : Json(text);
}

std::string_view posture_name(std::string_view posture) {
  return posture.empty() ? "upright" : posture;
}

// From 0 up to but not including 360.
Json bearing(Angle angle) {
  return decimal(to_millidegrees(angle) % 360'000);
}

Json tilt(SignedAngle angle) {
  return decimal(to_millidegrees(angle));
}

Json fixture_key(const Content& content, EntityId entity) {
  const FixtureDef* fixture = content.fixture(entity);
  return fixture != nullptr ? Json(fixture->key) : Json();
}

Json shown_state(const Content& content, const PublicState& state) {
  const Pose& pose = state.pose;
  return {
      {"position", metres(state.motion.position)},
      {"yaw", bearing(state.motion.yaw)},
      {"stance", name_of(pose.stance)},
      {"carrying", static_cast<bool>(pose.carrying)},
      {"seat", pose.riding ? Json(pose.riding.def(content).key) : fixture_key(content, pose.seat)},
      {"head", tilt(pose.head)},
      {"head_yaw", tilt(pose.head_yaw)},
      {"speed", decimal(state.motion.speed_mm_s)},
      {"heading", bearing(state.motion.heading)},
      {"swimming", pose.swimming},
      {"guard", pose.guard},
      {"airborne", pose.airborne()},
      {"dead", pose.dead()},
      {"corpse", state.corpse},
  };
}

// With their defaults.
Properties public_properties(const Content& content, PropertyOwner on,
                             std::span<const PublicProperty> set, size_t piece = 0) {
  Properties values;
  for (const PublicProperty& entry : set) {
    if (entry.piece == piece) values[content.properties[entry.property].key] = entry.value;
  }
  return readable_properties(content, on, Audience::everyone, values);
}

void add_status(const Content& content, const Status& status, Json& json) {
  Json& vitals = json["vitals"] = Json::object();
  for (size_t index = 0; index < status.vitals.size(); ++index)
    vitals[content.vitals[content.public_vitals[index]].key] = status.vitals[index];
  Json& effects = json["effects"] = Json::array();
  for (const Ref<EffectDef> effect : status.effects) effects.push_back(content.effects[effect].key);
  Json& tags = json["tags"] = Json::array();
  for (const Ref<TagDef> tag : status.tags) tags.push_back(content.tags[tag].key);
  json["properties"] = json_units::properties(
      public_properties(content, PropertyOwner::character, status.properties));
  if (status.speed_percent) json["speed_percent"] = decimal(*status.speed_percent);
}

// Like pieces in one slot are drawn in the order in which they are worn, so each entry of a list
// takes the first such piece that no earlier entry has.
void add_piece_properties(const Content& content, const PublicState& state, Json& appearance) {
  const std::vector<WornPiece>& worn = state.figure.worn;
  const auto describe = [&](Json& drawn, std::vector<bool>& taken) {
    for (size_t piece = 0; piece < worn.size() && drawn.contains("item"); ++piece) {
      if (taken[piece] || drawn["item"] != content.items[worn[piece].item].key ||
          (drawn.contains("slot") && drawn["slot"] != content.slots[worn[piece].slot].key))
        continue;
      taken[piece] = true;
      const Properties shown =
          public_properties(content, PropertyOwner::item, state.status.piece_properties, piece);
      if (!shown.empty()) drawn["properties"] = json_units::properties(shown);
      return;
    }
  };
  const auto describe_each = [&](Json& list) {
    std::vector<bool> taken(worn.size());
    for (Json& drawn : list) describe(drawn, taken);
  };
  describe_each(appearance["attachments"]);
  for (Json& layers : appearance["textures"]) describe_each(layers);
  // One piece can fill several regions.
  for (Json& region : appearance["regions"]) {
    std::vector<bool> taken(worn.size());
    describe(region, taken);
  }
}

Json region_json(const Content& content, const Appearance& look, const RegionLook& drawn) {
  Json json;
  if (drawn.fill == RegionFill::bare) {
    json["bare"] = drawn.asset;
  } else if (drawn.fill == RegionFill::choice) {
    const ChosenLook& chosen = look.looks[drawn.region->choice.index];
    json[chosen.choice->key] = chosen.option->key;
  } else if (drawn.fill == RegionFill::item) {
    json["item"] = drawn.item->key;
    json["part"] = drawn.asset;
    json["palette"] = drawn.palette;
    json["dye"] = drawn.dye;
    if (drawn.condition != content.rules.conditions.front()) json["condition"] = drawn.condition;
  }
  return json;
}

Json rotation_json(const std::array<int32_t, 4>& millionths) {
  Json rotation;
  for (const int32_t part : millionths) rotation.push_back(decimal(part, 1'000'000));
  return rotation;
}

Json stowed_json(const StowSocket& socket) {
  return {{"socket", socket.key},
          {"bone", socket.bone},
          {"origin", metres(socket.origin)},
          {"rotation", rotation_json(socket.rotation_millionths)}};
}

Json seconds_or_null(Tick ticks) {
  return ticks != no_tick ? decimal(ticks, ticks_per_second) : Json();
}

Json upper_json(const Content& content, const UpperLayer& upper) {
  if (!upper.state) return {};
  return {{"state", content.states[upper.state].key},
          {"clip", text_or_null(upper.clip)},
          {"loop", upper.loop},
          {"elapsed", seconds_or_null(upper.elapsed_ticks)},
          {"played", content.states[upper.played].key},
          {"length", seconds_or_null(upper.length_ticks)},
          {"fade", decimal(upper.fade_ms)}};
}

Json attachment_json(const Content& content, const Attachment& piece) {
  const Socket* socket = piece.socket;
  return {
      {"slot", content.slots[piece.slot].key},
      {"item", piece.item->key},
      {"fit", decimal(piece.fit)},
      {"loose", piece.loose},
      {"problem", text_or_null(name_of(piece.problem))},
      {"mesh", piece.look->asset},
      {"socket", socket != nullptr ? Json(socket->key) : Json()},
      {"bone", socket != nullptr ? Json(socket->bone) : Json()},
      {"origin", socket != nullptr ? metres(piece.origin) : Json()},
      {"rotation", socket != nullptr ? rotation_json(socket->rotation_millionths) : Json()},
      {"condition", piece.condition},
      {"dye", piece.dye},
      {"stowed", socket != nullptr && socket->stowed ? stowed_json(*socket->stowed) : Json()},
  };
}

Json textures_json(const Content& content, const Appearance& look) {
  Json parts = Json::object();
  for (const BodyPart& part : look.body->parts) {
    Json& textures = parts[part.key] = Json::array();
    for (const WornTexture& texture : look.textures) {
      if (!texture.covers(look.body->parts.ref_of(part))) continue;
      textures.push_back({
          {"slot", content.slots[texture.layer->slot].key},
          {"item", texture.item->key},
          {"texture", texture.look->asset},
          {"condition", texture.condition},
          {"dye", texture.dye},
      });
    }
  }
  return parts;
}

}  // namespace

Json appearance_json(const Content& content, const Appearance& appearance) {
  const BodyDef& body = *appearance.body;
  Json looks = Json::object();
  Json meshes = Json::object();
  for (const ChosenLook& chosen : appearance.looks) {
    looks[chosen.choice->key] = chosen.option->key;
    if (chosen.visible && !chosen.option->mesh.empty()) {
      meshes[chosen.choice->key] = chosen.option->mesh;
    }
  }
  Json colors = Json::object();
  for (size_t part = 0; part < appearance.colors.size(); ++part) {
    colors[body.parts.rows[part].key] = appearance.colors[part];
  }
  Json regions = Json::object();
  for (const RegionLook& drawn : appearance.regions) {
    regions[drawn.region->key] = region_json(content, appearance, drawn);
  }
  Json hidden = Json::array();
  for (const ItemDef* item : appearance.hidden) hidden.push_back(item->key);
  Json attachments = Json::array();
  for (const Attachment& piece : appearance.attachments) {
    attachments.push_back(attachment_json(content, piece));
  }
  return {
      {"key", fmt::format("{:016x}", appearance.key)},
      {"body", body.key},
      {"state", appearance.state != nullptr ? Json(appearance.state->key) : Json()},
      {"posture", posture_name(appearance.posture)},
      {"looks", std::move(looks)},
      {"look_meshes", std::move(meshes)},
      {"colors", std::move(colors)},
      {"scale", decimal(appearance.scale)},
      {"collider_height", decimal(appearance.collider_height_mm)},
      {"regions", std::move(regions)},
      {"hidden", std::move(hidden)},
      {"attachments", std::move(attachments)},
      {"textures", textures_json(content, appearance)},
  };
}

Json activity_json(const Content& content, const Activity& activity) {
  return {
      {"state", content.states[activity.state].key},
      {"clip", text_or_null(activity.clip)},
      {"rate", decimal(activity.rate)},
      {"loop", activity.loop},
      {"elapsed", seconds_or_null(activity.elapsed_ticks)},
      {"played", content.states[activity.played].key},
      {"crossfade", decimal(activity.crossfade_ms)},
      {"posture", posture_name(activity.posture)},
      {"head", tilt(activity.head)},
      {"head_yaw", tilt(activity.head_yaw)},
      {"facing", facing_names.at(static_cast<size_t>(activity.facing))},
      {"length", seconds_or_null(activity.length_ticks)},
      {"fade", decimal(activity.fade_ms)},
      {"upper", upper_json(content, activity.upper)},
      {"stowed", activity.stowed},
  };
}

Json look_json(const Content& content, const PublicState& state, Tick tick) {
  Json json = {
      {"name", state.name},
      {"state", shown_state(content, state)},
      {"appearance", appearance_json(content, appearance(content, state.figure))},
      {"activity", activity_json(content, activity(content, state, tick))},
  };
  if (content.least_protocol >= 2) {
    add_status(content, state.status, json["state"]);
    add_piece_properties(content, state, json["appearance"]);
  }
  if (const Riding& riding = state.pose.riding) {
    json["state"]["mount"] = {{"entity", std::to_string(riding.mount.value)},
                              {"body", content.bodies[riding.body].key},
                              {"steers", riding.def(content).steers}};
  }
  return json;
}

Json event_json(const Content& content, std::string_view who, const ActionEvent& event,
                std::string_view target) {
  Json json = {
      {"who", who},
      {"kind", event_kind_name(content, event)},
      {"key", text_or_null(event_key_name(content, event))},
      {"seq", event.seq},
      {"tick", event.tick},
  };
  add_event_details(event, target, json);
  return json;
}

void add_event_details(const ActionEvent& event, std::string_view target, Json& json) {
  if (event.target) json["target"] = text_or_null(target);
  if (event.kind == EventKind::hit) json["amount"] = event.amount;
}

}  // namespace troupe
