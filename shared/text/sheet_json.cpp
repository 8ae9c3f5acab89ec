#include "shared/text/sheet_json.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "shared/sheet/durability.h"
#include "shared/sheet/properties.h"
#include "shared/sheet/stats.h"
#include "shared/text/json_units.h"

namespace troupe {
namespace {

using Json = nlohmann::ordered_json;

using json_units::decimal;

Json modifier_json(const char* label, const std::string& key, Milli flat, int32_t percent) {
  Json json;
  json[label] = key;
  if (flat != 0) json["flat"] = decimal(flat);
  if (percent != 0) json["percent"] = percent;
  return json;
}

Json vitals_json(const Content& content, const Sheet& sheet, const Stats& stats) {
  Json vitals = Json::object();
  for (const VitalDef& vital : content.vitals) {
    const int32_t maximum = stats.maximum(vital);
    const auto stored = sheet.vitals.find(vital.key);
    Json& json = vitals[vital.key];
    // A character who is offline has not yet been settled against new content.
    json["now"] = stored != sheet.vitals.end() ? std::min(stored->second, maximum) : maximum;
    json["max"] = maximum;
  }
  return vitals;
}

// The timed ones, and then those that only items give.
Json effects_json(const Content& content, const Sheet& sheet, const Stats& stats) {
  Json effects = Json::array();
  for (const Effect& effect : sheet.effects)
    effects.push_back({{"key", effect.key}, {"seconds", decimal(effect.ticks_left * tick_ms)}});
  if (content.least_protocol < 2) return effects;
  for (size_t index = 0; index < sheet.effects.size(); ++index)
    effects[index]["stacks"] = sheet.effects[index].stacks;
  for (const auto& [effect, stacks, counts, item] : stats.effects) {
    const std::string& key = content.effects[effect].key;
    const Effect* timed = find_effect(sheet, key);
    Json& json = timed != nullptr ? effects[timed - sheet.effects.data()]
                                  : effects.emplace_back(Json{{"key", key}, {"seconds", nullptr}});
    json["stacks"] = stacks;
    if (item) json["item"] = std::to_string(item.value);
    if (!counts) json["outranked"] = true;
  }
  return effects;
}

// What the content has lost is shown too, since it is kept.
void add_facts(const Content& content, const Sheet& sheet, const Stats& stats, Json& json) {
  const auto add = [&](const char* name, Json value) {
    if (content.least_protocol >= 2 || !value.empty()) json[name] = std::move(value);
  };
  std::set<std::string> tags(sheet.tags.begin(), sheet.tags.end());
  for (const Ref<TagDef> tag : stats.tags) tags.insert(content.tags[tag].key);
  add("tags", tags);
  Balances balances = sheet.currencies;
  for (const CurrencyDef& currency : content.currencies) balances.try_emplace(currency.key);
  add("currencies", balances);
  add("properties", json_units::properties(readable_properties(
                        content, PropertyOwner::character, Audience::server, sheet.properties)));
  Json cooldowns = Json::object();
  for (const auto& [key, ticks] : sheet.cooldowns) cooldowns[key] = decimal(ticks * tick_ms);
  add("cooldowns", std::move(cooldowns));
  if (content.least_protocol >= 2) json["speed_percent"] = decimal(stats.speed_percent);
}

}  // namespace

Json attribute_json(const AttributeValue& value) {
  Json json = {{"base", decimal(value.base)}, {"effective", decimal(value.effective)}};
  Json& modifiers = json["modifiers"] = Json::array();
  for (const AppliedModifier& modifier : value.modifiers)
    modifiers.push_back(modifier_json("source", modifier.source, modifier.flat, modifier.percent));
  return json;
}

Json placed_item_json(const Content& content, const Stats& stats, const Item& item) {
  Json json = item_json(content, item);
  const Location& location = item.location;
  if (!location.worn()) {
    json["in"] = location.container ? std::to_string(location.container.value) : "root";
    return json;
  }
  json["slot"] = location.slot;
  json["dormant"] = stats.is_dormant(item.id);
  for (const Dormancy& dormancy : stats.dormant) {
    if (dormancy.item != item.id) continue;
    json["why"]["error"] = name_of(dormancy.why.code);
    json["why"]["message"] = dormancy.why.message;
  }
  return json;
}

Json sheet_outline_json(const Content& content, const Sheet& sheet, const Stats& stats) {
  Json json;
  json["name"] = sheet.name;
  json["title"] = stats.title;
  json["body"] = content.bodies[content.body_or_default(sheet.looks.body)].key;
  json["weight"] = decimal(stats.weight);
  const Ref<AttributeDef> capacity = content.rules.carry_attribute;
  json["capacity"] = capacity ? decimal(stats.effective(capacity)) : Json();
  json["overloaded"] = stats.overloaded;
  json["attributes"] = Json::object();
  json["vitals"] = vitals_json(content, sheet, stats);
  json["effects"] = effects_json(content, sheet, stats);
  add_facts(content, sheet, stats, json);
  json["items"] = Json::array();
  return json;
}

Json sheet_json(const Content& content, const Sheet& sheet) {
  const Stats stats = evaluate(content, sheet);
  Json json = sheet_outline_json(content, sheet, stats);
  Json& attributes = json["attributes"];
  for (const AttributeDef& def : content.attributes)
    attributes[def.key] = attribute_json(stats.attributes[content.attributes.ref_of(def).index]);
  Json& items = json["items"];
  for (const Item& item : sheet.items) items.push_back(placed_item_json(content, stats, item));
  return json;
}

Json item_json(const Content& content, const Item& item, Audience audience) {
  // Taken apart, so that a new member does not compile until it is given a place here.
  const auto& [id, key, count, location, modifiers, dye, condition, split_from, bound, durability,
               looks_like, properties] = item;
  Json json;
  json["id"] = std::to_string(id.value);
  json["key"] = key;
  json["name"] = item_name(content, item);
  json["count"] = count;
  for (const Modifier& modifier : modifiers) {
    json["modifiers"].push_back(
        modifier_json("attribute", modifier.attribute, modifier.flat, modifier.percent));
  }
  if (dye) json["dye"] = *dye;
  if (!condition.empty()) json["condition"] = condition;
  if (split_from) json["split_from"] = std::to_string(split_from.value);
  const ItemDef* def = content.items.get(key);
  if (def == nullptr) json["inert"] = true;
  if (bound) json["bound"] = true;
  if (def != nullptr && def->durability > 0) json["durability"] = durability_of(*def, item);
  if (!looks_like.empty()) json["looks_like"] = looks_like;
  const Properties shown = readable_properties(content, PropertyOwner::item, audience, properties);
  if (!shown.empty()) json["properties"] = json_units::properties(shown);
  return json;
}

Json loose_items_json(const Content& content, std::span<const Item> items, Audience audience) {
  Json rows = Json::array();
  for (const Item& item : items) {
    Json& row = rows.emplace_back(item_json(content, item, audience));
    if (item.location.container) row["in"] = std::to_string(item.location.container.value);
  }
  return rows;
}

Json item_json(const Content& content, const Sheet& sheet, const Item& item) {
  return placed_item_json(content, evaluate(content, sheet), item);
}

}  // namespace troupe
