#include "server/json/character_json.h"

#include "shared/text/json_units.h"

namespace troupe {

using json_field::Json;

Json character_outline_json(const World& world, const Character& character, const Place& place) {
  const auto text_or_null = [](const std::string& text) {
    return text.empty() ? Json() : Json(text);
  };
  Json json = Json::object();
  // The keys are distinct, so the object need not be searched for each.
  auto& fields = json.get_ref<Json::object_t&>();
  fields.reserve(16);
  fields.emplace_back("name", character.name());
  fields.emplace_back("handle", character.handle());
  fields.emplace_back("account", text_or_null(character.record.account));
  fields.emplace_back("npc", character.record.npc);
  fields.emplace_back("resident", character.resident && !character.creature);
  fields.emplace_back("creature", character.creature.has_value());
  fields.emplace_back("online", character.presence || character.creature);
  fields.emplace_back("hidden", character.record.hidden);
  fields.emplace_back("zone", key_in(place.zone->address));
  fields.emplace_back("instance", text_or_null(instance_in(place.zone->address)));
  fields.emplace_back("position", json_units::metres(place.position));
  fields.emplace_back("tick", world.tick);
  return json;
}

PublicState state_at(const Character& character, const Place& place) {
  PublicState state =
      character.presence ? character.presence->state : PublicState{.name = character.name()};
  if (!character.presence || state.motion.position != place.position ||
      state.motion.yaw != place.yaw)
    state.motion = {.position = place.position,
                    .heading = place.yaw,
                    .yaw = place.yaw,
                    .target_yaw = place.yaw};
  return state;
}

}  // namespace troupe
