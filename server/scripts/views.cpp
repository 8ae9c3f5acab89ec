#include "server/scripts/views.h"

#include "server/json/character_json.h"
#include "server/world/life.h"
#include "shared/command/figure_of.h"
#include "shared/text/look_json.h"
#include "shared/text/sheet_json.h"

namespace troupe {
namespace {

using lua::Json;
using lua::Value;

// A character as one moment of a transaction had it.
struct Snapshot {
  std::shared_ptr<const Content> content;
  Tick tick = 0;
  Sheet sheet;  // without its items
  Stats stats;
  std::vector<SharedItem> items;
  PublicState state;
  std::optional<Json> outline;  // of the sheet, once it has been made
};
using SharedSnapshot = std::shared_ptr<Snapshot>;

Value attributes_value(const SharedSnapshot& of) {
  Value value{Json::object()};
  for (const AttributeDef& def : of->content->attributes) value.later.emplace_back(def.key);
  value.field = [of](std::string_view key) {
    return Value{attribute_json(of->stats.attributes[of->content->attributes.find(key).index])};
  };
  return value;
}

Value sheet_field(const SharedSnapshot& of, std::string_view key) {
  if (key == "attributes") return attributes_value(of);
  if (key == "items") {
    Json items = Json::array();
    for (const SharedItem& item : of->items)
      items.push_back(placed_item_json(*of->content, of->stats, *item));
    return {std::move(items)};
  }
  if (!of->outline) of->outline = sheet_outline_json(*of->content, of->sheet, of->stats);
  const auto found = of->outline->find(key);
  return {found != of->outline->end() ? *found : Json()};
}

Value look_value(const Snapshot& of) {
  Sheet outfit{.looks = of.sheet.looks};
  for (const SharedItem& item : of.items) {
    if (item->location.worn()) outfit.items.push_back(*item);
  }
  PublicState state = of.state;
  state.figure = figure_of(*of.content, outfit);
  state.status = status_of(*of.content, of.sheet, of.stats, outfit);
  return {look_json(*of.content, state, of.tick)};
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

Value character_value(const Transaction& transaction, const Character& character) {
  const World& world = transaction.world();
  const Place place = transaction.place_of(character);
  const auto of = std::make_shared<Snapshot>(
      Snapshot{world.content, world.tick, character.record.sheet,
               transaction.has_touched(character) ? stats_now(world, character) : character.stats,
               character.inventory.shared_items(), state_at(character, place)});
  if (transaction.has_touched(character)) settle_vitals(*world.content, of->stats, of->sheet);
  Value value{character_outline_json(world, character, place), {"sheet", "look"}};
  value.field = [of](std::string_view part) {
    if (part == "look") return look_value(*of);
    return Value{
        Json::object(),
        {"attributes", "items", "vitals", "properties", "currencies", "tags", "effects",
         "cooldowns", "name", "title", "body", "weight", "capacity", "overloaded", "speed_percent"},
        [of](std::string_view key) { return sheet_field(of, key); }};
  };
  return value;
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
    value.later = {"item"};
    value.field = [&content, item = occurrence.item](std::string_view /*item*/) {
      return Value{event_item_json(content, *item)};
    };
  }
  return value;
}

}  // namespace troupe
