#include "server/json/character_json.h"

#include "shared/text/json_units.h"

namespace troupe {

using json_field::Json;

CharacterOutline::CharacterOutline(const World& world, const Character& character,
                                   const Place& place)
    : name(character.name()),
      handle(character.handle()),
      account(character.record.account),
      address(place.zone->address),
      position(place.position),
      tick(world.tick),
      npc(character.record.npc),
      resident(character.resident && !character.creature),
      creature(character.creature.has_value()),
      online(character.presence || character.creature || character.is_borrowed),
      hidden(character.record.hidden) {}

Json CharacterOutline::json() const {
  const auto text_or_null = [](const std::string& text) {
    return text.empty() ? Json() : Json(text);
  };
  return {{"name", name},
          {"handle", handle},
          {"account", text_or_null(account)},
          {"npc", npc},
          {"resident", resident},
          {"creature", creature},
          {"online", online},
          {"hidden", hidden},
          {"zone", key_in(address)},
          {"instance", text_or_null(instance_in(address))},
          {"position", json_units::metres(position)},
          {"tick", tick}};
}

Motion motion_at(const Character& character, const Place& place) {
  const Motion* own = character.presence ? &character.presence->state.motion : nullptr;
  if (own != nullptr && own->position == place.position && own->yaw == place.yaw) return *own;
  return {
      .position = place.position, .heading = place.yaw, .yaw = place.yaw, .target_yaw = place.yaw};
}

}  // namespace troupe
