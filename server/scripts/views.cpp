#include "server/scripts/views.h"

#include "server/json/character_json.h"
#include "shared/command/figure_of.h"
#include "shared/text/json_units.h"
#include "shared/text/look_json.h"
#include "shared/text/sheet_json.h"

namespace troupe {
namespace {

using lua::Json;
using lua::Value;

constexpr auto character_fields = std::to_array<std::string_view>(
    {"sheet", "look", "id", "name", "handle", "account", "npc", "resident", "creature", "online",
     "hidden", "zone", "instance", "position", "tick"});
constexpr auto sheet_fields = std::to_array<std::string_view>(
    {"attributes", "items", "vitals", "properties", "currencies", "tags", "effects", "cooldowns",
     "name", "title", "body", "weight", "capacity", "overloaded", "speed_percent"});
constexpr auto attribute_fields =
    std::to_array<std::string_view>({"base", "effective", "modifiers"});
constexpr auto event_fields = std::to_array<std::string_view>({"item"});

// A character as one moment of a transaction had it.
struct Snapshot {
  std::shared_ptr<const Content> content;
  CharacterOutline outline;
  CharacterId id;  // none for a creature
  Sheet sheet;     // without its items, and the base values that the stats have
  std::shared_ptr<const Stats> stats;
  std::vector<SharedItem> items;
  Motion motion;
  Pose pose;
  // Each is made when it is first needed.
  Json outline_json;
  Json sheet_json;
  std::vector<std::string_view> attribute_keys;
};
using SharedSnapshot = std::shared_ptr<Snapshot>;

Value field_of(const Json& object, std::string_view key) {
  const auto found = object.find(key);
  return {found != object.end() ? *found : Json()};
}

Value attribute_value(const SharedSnapshot& of, const AttributeValue& attribute) {
  return {{}, attribute_fields, [of, &attribute](std::string_view key) {
            if (key == "modifiers") return field_of(attribute_json(attribute), key);
            return Value{json_units::decimal(key == "base" ? attribute.base : attribute.effective)};
          }};
}

Value attributes_value(const SharedSnapshot& of) {
  if (of->attribute_keys.empty()) {
    of->attribute_keys.reserve(of->content->attributes.size());
    for (const AttributeDef& def : of->content->attributes)
      of->attribute_keys.emplace_back(def.key);
  }
  return {{}, of->attribute_keys, [of](std::string_view key) {
            return attribute_value(of,
                                   of->stats->attributes[of->content->attributes.find(key).index]);
          }};
}

Value sheet_field(const SharedSnapshot& of, std::string_view key) {
  if (key == "attributes") return attributes_value(of);
  if (key == "items") {
    Json items = Json::array();
    for (const SharedItem& item : of->items)
      items.push_back(placed_item_json(*of->content, *of->stats, *item));
    return {std::move(items)};
  }
  if (of->sheet_json.is_null())
    of->sheet_json = sheet_outline_json(*of->content, of->sheet, *of->stats);
  return field_of(of->sheet_json, key);
}

Value look_value(const Snapshot& of) {
  Sheet outfit{.looks = of.sheet.looks};
  for (const SharedItem& item : of.items) {
    if (item->location.worn()) outfit.items.push_back(*item);
  }
  PublicState state{.name = of.outline.name, .motion = of.motion, .pose = of.pose};
  state.figure = figure_of(*of.content, outfit);
  Sheet settled = of.sheet;
  settle_vitals(*of.content, *of.stats, settled);
  state.status = status_of(*of.content, settled, *of.stats, outfit);
  return {look_json(*of.content, state, of.outline.tick)};
}

Value character_field(const SharedSnapshot& of, std::string_view key) {
  if (key == "look") return look_value(*of);
  if (key == "id") return {of->id ? Json(std::to_string(of->id.value)) : Json()};
  if (key == "sheet")
    return {{}, sheet_fields, [of](std::string_view part) { return sheet_field(of, part); }};
  if (of->outline_json.is_null()) of->outline_json = of->outline.json();
  return field_of(of->outline_json, key);
}

Json event_item_json(const Content& content, const Item& item) {
  Json json = item_json(content, item);
  if (!json.contains("properties")) json["properties"] = Json::object();
  if (item.location.worn()) json["slot"] = item.location.slot;
  return json;
}

Json offer_json(const Content& content, const Offering& offer) {
  Json items = Json::array();
  for (const Bundle& bundle : offer.bundles) {
    for (const Item& item : bundle) items.push_back(event_item_json(content, item));
  }
  return {{"items", items}, {"money", offer.money}};
}

}  // namespace

Value character_value(Transaction& transaction, const Character& character) {
  const World& world = transaction.world();
  const Place place = transaction.place_of(character);
  const Sheet& sheet = character.record.sheet;
  const auto of = std::make_shared<Snapshot>(
      Snapshot{world.content, CharacterOutline(world, character, place),
               character.creature ? CharacterId{} : character.record.id});
  of->sheet = {
      .name = sheet.name, .looks = sheet.looks, .vitals = sheet.vitals, .effects = sheet.effects};
  of->sheet.tags = sheet.tags;
  of->sheet.currencies = sheet.currencies;
  of->sheet.properties = sheet.properties;
  of->sheet.cooldowns = sheet.cooldowns;
  of->stats = transaction.stats_of(character);
  of->items = character.inventory.shared_items();
  of->motion = motion_at(character, place);
  if (character.presence) of->pose = character.presence->state.pose;
  return {{}, character_fields, [of](std::string_view key) { return character_field(of, key); }};
}

Value event_value(Transaction& transaction, const Occurrence& occurrence, const std::string& zone) {
  const Content& content = *transaction.world().content;
  const Happening kind = occurrence.kind;
  Value value{Json::object()};
  auto& fields = value.json.get_ref<Json::object_t&>();
  fields.reserve(8);
  const auto add = [&](const char* name, std::string text) {
    if (!text.empty()) fields.emplace_back(name, std::move(text));
  };
  if (occurrence.character != nullptr) add("character", occurrence.character->handle());
  add("actor", transaction.cause().actor);
  if (occurrence.target != nullptr) add("target", occurrence.target->handle());
  add("source", occurrence.source);
  add(kind == Happening::verb   ? "verb"
      : kind == Happening::ride ? "seat"
                                : "effect",
      occurrence.key);
  add("fixture", occurrence.fixture);
  add("zone", kind == Happening::enter ? occurrence.zone : key_in(zone));
  add("instance", kind == Happening::enter ? occurrence.instance : instance_in(zone));
  if (kind == Happening::blow) fields.emplace_back("amount", occurrence.amount);
  if (kind == Happening::trade) {
    fields.emplace_back("offer", offer_json(content, occurrence.offers.front()));
    fields.emplace_back("target_offer", offer_json(content, occurrence.offers.back()));
  }
  if (occurrence.item != nullptr) {
    value.later = event_fields;
    value.field = [&content, item = occurrence.item](std::string_view /*item*/) {
      return Value{event_item_json(content, *item)};
    };
  }
  return value;
}

}  // namespace troupe
