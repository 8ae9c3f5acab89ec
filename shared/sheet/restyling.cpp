#include "shared/sheet/restyling.h"

#include <algorithm>

#include "shared/core/utf8.h"

namespace troupe {
namespace {

Result<> check_option(const BodyDef& body, const std::string& key, const std::string& option) {
  const Choice* choice = body.choices.get(key);
  if (choice == nullptr) {
    return refuse(Error::bad_request, "The {} body has no choice \"{}\".", body.key,
                  printable(key));
  }
  std::string offered;
  for (const ChoiceOption& own : choice->options) {
    if (own.key == option) return {};
    offered += (offered.empty() ? "" : ", ") + own.key;
  }
  return refuse(Error::bad_request, "The choice {} has no option \"{}\"; it has {}.", key,
                printable(option), offered);
}

bool has_look_in(const ItemDef& def, Ref<BodyDef> body, Ref<SlotDef> slot) {
  return def.find_look(body) != nullptr &&
         std::find(def.slots.begin(), def.slots.end(), slot) != def.slots.end();
}

}  // namespace

Result<> choose_looks(const BodyDef& body, const LookChoices& chosen, Looks& looks) {
  for (const auto& [key, option] : chosen.choices) {
    TROUPE_TRY(check_option(body, key, option));
    looks.choices[key] = option;
  }
  for (const auto& [key, color] : chosen.colors) {
    const BodyPart* part = body.parts.get(key);
    if (part == nullptr || !part->colorable) {
      return refuse(Error::bad_request, "The {} body has no part \"{}\" that takes a colour.",
                    body.key, printable(key));
    }
    looks.colors[key] = color;
  }
  if (!chosen.scale) return {};
  if (*chosen.scale < body.min_scale || *chosen.scale > body.max_scale) {
    return refuse(Error::bad_request, "The scale of the {} body is from {} to {}; {} was given.",
                  body.key, format_milli(body.min_scale), format_milli(body.max_scale),
                  format_milli(*chosen.scale));
  }
  looks.scale = *chosen.scale;
  return {};
}

Result<> restyle(const Content& content, const LookChoices& chosen, Looks& looks) {
  if (!chosen.body.empty()) {
    const BodyDef* named = content.bodies.get(content.current_key(AliasKind::body, chosen.body));
    if (named == nullptr)
      return refuse(Error::not_found, "There is no body \"{}\".", printable(chosen.body));
    looks.body = named->key;
  }
  const BodyDef& body = content.bodies[content.body_or_default(looks.body)];
  if (!chosen.state.empty()) {
    if (!body.states.find(chosen.state)) {
      return refuse(Error::bad_request, "The {} body has no state \"{}\".", body.key,
                    printable(chosen.state));
    }
    looks.state = chosen.state;
  }
  return choose_looks(body, chosen, looks);
}

const ItemDef* drawn_as(const Content& content, const Item& item, Ref<BodyDef> body,
                        Ref<SlotDef> slot) {
  const ItemDef* own = content.items.get(item.key);
  if (own == nullptr || item.looks_like == hidden_look) return nullptr;
  const ItemDef* other = item.looks_like.empty() ? nullptr : content.items.get(item.looks_like);
  if (other != nullptr && has_look_in(*other, body, slot)) return other;
  return own->find_look(body) != nullptr ? own : nullptr;
}

Result<> check_looks_like(const Content& content, const Item& item, Ref<BodyDef> body,
                          std::string_view key) {
  const ItemDef* other = content.items.get(key);
  if (other == nullptr) return refuse(Error::not_found, "There is no item \"{}\".", printable(key));
  if (other->find_look(body) == nullptr) {
    return refuse(Error::wrong_body, "{} has no look for the {} body.", other->name,
                  content.bodies[body].key);
  }
  std::vector<Ref<SlotDef>> slots;
  if (const ItemDef* own = content.items.get(item.key)) slots = own->slots;
  if (item.location.worn()) slots = {content.slots.find(item.location.slot)};
  const auto suits = [&](Ref<SlotDef> slot) { return has_look_in(*other, body, slot); };
  if (std::any_of(slots.begin(), slots.end(), suits)) return {};
  return refuse(Error::wrong_slot, "{} is not worn where {} is.", other->name,
                item_name(content, item));
}

}  // namespace troupe
