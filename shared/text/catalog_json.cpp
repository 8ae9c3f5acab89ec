// Fields bear the names that a pack gives them. Of those that most definitions lack, one that is
// empty, 0 or false is left out, which keeps a catalog of 50,000 items small.
#include "shared/text/catalog_json.h"

#include <array>

#include "shared/text/json_units.h"

namespace troupe {
namespace {

using Json = nlohmann::ordered_json;
using json_units::decimal;

constexpr auto verb_kind_names = std::to_array<std::string_view>(
    {"gather", "craft", "use", "cast", "attack", "block", "perform"});
constexpr auto attribute_kind_names = std::to_array<std::string_view>({"stat", "skill", "derived"});

template <class Names, class Enum>
std::string_view named(const Names& names, Enum value) {
  return names.at(static_cast<size_t>(value));
}

void add_if_set(const char* name, Json value, Json& json) {
  // NOLINTNEXTLINE(readability-container-size-empty): no JSON string is empty()
  if (!value.empty() && value != false && value != 0 && value != "") json[name] = std::move(value);
}

void add_data(const Content& content, std::string_view table, std::string_view key, Json& json) {
  if (content.data.empty()) return;
  const Json data = Json::parse(content.data_of(fmt::format("{}.{}", table, key)), nullptr, false);
  if (data.is_object()) json["data"] = data;
}

template <class Def>
Json entry_for(const Content& content, std::string_view table, const Def& def) {
  Json json = {{"key", def.key}};
  if constexpr (requires { def.name; }) json["name"] = def.name;
  add_data(content, table, def.key, json);
  return json;
}

template <class Def>
Json keys_json(const Table<Def>& table, const std::vector<Ref<Def>>& refs) {
  Json keys = Json::array();
  for (const Ref<Def> ref : refs) keys.push_back(table[ref].key);
  return keys;
}

Json seconds_json(int32_t ticks) {
  return decimal(ticks, ticks_per_second);
}

Json amount_json(Milli number, const std::optional<Formula>& formula) {
  return formula ? Json(formula->text) : decimal(number);
}

Json modifiers_json(const Content& content, const std::vector<ModifierDef>& modifiers) {
  Json list = Json::array();
  for (const auto& [attribute, flat, percent] : modifiers) {
    Json& json = list.emplace_back(Json{{"attribute", content.attributes[attribute].key}});
    add_if_set("flat", decimal(flat), json);
    add_if_set("percent", percent, json);
  }
  return list;
}

Json amounts_json(const Content& content, const std::vector<AttributeAmount>& amounts) {
  Json json = Json::object();
  for (const auto& [attribute, amount] : amounts)
    json[content.attributes[attribute].key] = decimal(amount);
  return json;
}

Json amounts_json(const Content& content, const std::vector<VitalAmount>& amounts) {
  Json json = Json::object();
  for (const auto& [vital, amount, formula] : amounts)
    json[content.vitals[vital].key] = amount_json(amount * milli_one, formula);
  return json;
}

Json amounts_json(const Content& content, const std::vector<ItemAmount>& amounts) {
  Json json = Json::object();
  for (const auto& [item, count] : amounts) json[content.items[item].key] = count;
  return json;
}

Json amounts_json(const Content& content, const std::vector<CurrencyAmount>& amounts) {
  Json json = Json::object();
  for (const auto& [currency, amount] : amounts) json[content.currencies[currency].key] = amount;
  return json;
}

Json container_json(const ContainerLimits& limits, const std::vector<std::string>& accepts) {
  Json json = {{"max_items", limits.max_items}, {"max_weight", decimal(limits.max_weight)}};
  add_if_set("accepts", accepts, json);
  return json;
}

Json definition_json(const Content& content, const AttributeDef& def) {
  Json json = entry_for(content, "attribute", def);
  json["kind"] = named(attribute_kind_names, def.kind);
  json["max"] = decimal(def.max_effective);
  add_if_set("base", decimal(def.constant), json);
  if (def.kind == AttributeKind::derived) {
    json["formula"] = def.formula ? Json(def.formula->text) : amounts_json(content, def.terms);
  } else {
    json["max_base"] = decimal(def.max_base);
    json["at_creation"] = def.at_creation;
  }
  return json;
}

Json definition_json(const Content& content, const VitalDef& def) {
  Json json = entry_for(content, "vital", def);
  json["maximum"] = content.attributes[def.maximum].key;
  json["regen_amount"] = amount_json(def.regen_amount * milli_one, def.regen_formula);
  json["regen_period"] = seconds_json(def.regen_period_ticks);
  json["public"] = def.is_public;
  return json;
}

Json definition_json(const Content& content, const VerbDef& def) {
  Json json = entry_for(content, "verb", def);
  json["kind"] = named(verb_kind_names, def.kind);
  json["duration"] = seconds_json(def.duration_ticks);
  json["reach"] = decimal(def.reach_mm);
  add_if_set("at_once", def.at_once, json);
  add_if_set("while_moving", def.while_moving, json);
  add_if_set("hostile", def.hostile, json);
  add_if_set("tool", def.tool, json);
  add_if_set("station", def.station, json);
  add_if_set("requires", amounts_json(content, def.requirements), json);
  add_if_set("needs", keys_json(content.tags, def.needs), json);
  add_if_set("barred_by", keys_json(content.tags, def.barred_by), json);
  add_if_set("cooldown", seconds_json(def.cooldown_ticks), json);
  add_if_set("cooldown_group", def.cooldown_group, json);
  add_if_set("costs", amounts_json(content, def.costs), json);
  add_if_set("consumes", amounts_json(content, def.consumes), json);
  add_if_set("pays", amounts_json(content, def.pays), json);
  add_if_set("gives", amounts_json(content, def.gives), json);
  add_if_set("earns", amounts_json(content, def.earns), json);
  add_if_set("restores", amounts_json(content, def.restores), json);
  add_if_set("damage", amount_json(def.damage, def.damage_formula), json);
  add_if_set("absorb_percent", def.absorb_percent, json);
  if (def.effect) json["effect"] = content.effects[def.effect].key;
  return json;
}

Json definition_json(const Content& content, const SetDef& def) {
  Json json = entry_for(content, "set", def);
  json["items"] = keys_json(content.items, def.items);
  Json& bonuses = json["bonuses"] = Json::array();
  for (const auto& [pieces, modifiers, tags] : def.bonuses) {
    bonuses.push_back({{"pieces", pieces},
                       {"modifiers", modifiers_json(content, modifiers)},
                       {"tags", keys_json(content.tags, tags)}});
  }
  return json;
}

Json definition_json(const Content& content, const EmoteDef& def) {
  Json json = entry_for(content, "emote", def);
  json["held"] = def.duration_ticks == 0;
  return json;
}

Json definition_json(const Content& content, const BodyDef& def) {
  Json json = entry_for(content, "body", def);
  Json& looks = json["looks"] = Json::object();
  for (const Choice& choice : def.choices) {
    for (const ChoiceOption& option : choice.options) looks[choice.key].push_back(option.key);
  }
  for (const BodySeat& seat : def.seats) {
    json["seats"].push_back({{"key", seat.key},
                             {"role", seat.role},
                             {"offset", json_units::metres(seat.offset)},
                             {"steers", seat.steers}});
  }
  return json;
}

Json definition_json(const Content& content, const TemplateDef& def) {
  Json json = entry_for(content, "template", def);
  json["body"] = def.looks.body;
  json["playable"] = def.playable;
  add_if_set("tags", keys_json(content.tags, def.tags), json);
  add_if_set("currencies", amounts_json(content, def.currencies), json);
  return json;
}

template <class Def>
Json table_json(const Content& content, const Table<Def>& table) {
  Json list = Json::array();
  for (const Def& def : table) list.push_back(definition_json(content, def));
  return list;
}

// For those of which a client needs only the name, or only the `data`.
template <class Def>
Json entries_json(const Content& content, std::string_view name, const Table<Def>& table,
                  bool only_with_data) {
  Json list = Json::array();
  for (const Def& def : table) {
    if (Json json = entry_for(content, name, def); !only_with_data || json.contains("data"))
      list.push_back(std::move(json));
  }
  return list;
}

}  // namespace

Json definition_json(const Content& content, const ItemDef& item) {
  Json json = entry_for(content, "item", item);
  json["weight"] = decimal(item.weight);
  json["slots"] = keys_json(content.slots, item.slots);
  json["max_stack"] = item.max_stack;
  add_if_set("blocks", keys_json(content.slots, item.blocks), json);
  add_if_set("requires", amounts_json(content, item.requirements), json);
  add_if_set("needs", keys_json(content.tags, item.needs), json);
  add_if_set("modifiers", modifiers_json(content, item.modifiers), json);
  add_if_set("effects", keys_json(content.effects, item.effects), json);
  add_if_set("sets", keys_json(content.sets, item.sets), json);
  add_if_set("tags", item.tags, json);
  add_if_set("tools", item.tools, json);
  add_if_set("damage", decimal(item.damage), json);
  if (item.use) json["use"] = content.verbs[item.use].key;
  if (item.binding != Binding::never) json["bound"] = named(binding_names, item.binding);
  if (item.durability > 0) {
    json["durability"] = item.durability;
    json["wear"] = {{"use", item.wear_per_use}, {"blow", item.wear_per_blow}};
  }
  if (item.container) {
    add_if_set("counts_as_worn", item.counts_as_worn,
               json["container"] = container_json(*item.container, item.accepts));
  }
  return json;
}

Json definition_json(const Content& content, const EffectDef& effect) {
  Json json = entry_for(content, "effect", effect);
  json["seconds"] = seconds_json(effect.duration_ticks);
  json["max_stacks"] = effect.max_stacks;
  add_if_set("modifiers", modifiers_json(content, effect.modifiers), json);
  add_if_set("group", effect.group, json);
  add_if_set("rank", effect.rank, json);
  add_if_set("tags", keys_json(content.tags, effect.tags), json);
  add_if_set("barred_by", keys_json(content.tags, effect.barred_by), json);
  add_if_set("period", seconds_json(effect.period_ticks), json);
  add_if_set("damage", amount_json(effect.damage, effect.damage_formula), json);
  add_if_set("restores", amounts_json(content, effect.restores), json);
  add_if_set("public", effect.is_public, json);
  add_if_set("offline", effect.offline, json);
  return json;
}

Json definition_json(const Content& content, const TagDef& tag) {
  Json json = entry_for(content, "tag", tag);
  json["public"] = tag.is_public;
  Json& prevented = json["prevents"] = Json::array();
  for (size_t bit = 0; bit < prevents::names.size(); ++bit) {
    if ((tag.prevents >> bit & 1) != 0) prevented.push_back(prevents::names.at(bit));
  }
  return json;
}

Json definition_json(const Content& content, const CurrencyDef& currency) {
  Json json = entry_for(content, "currency", currency);
  json["max"] = currency.max_balance;
  return json;
}

Json definition_json(const Content& content, const PropertyDef& property) {
  Json json = entry_for(content, "property", property);
  json["on"] = named(property_owner_names, property.on);
  json["type"] = named(property_type_names, property.type);
  json["audience"] = named(audience_names, property.audience);
  if (property.initial) json["default"] = json_units::property(*property.initial);
  return json;
}

void add_fixture_details(const Content& content, const FixtureDef& fixture, Json& json) {
  if (fixture.kind == FixtureKind::chest) {
    json["owner"] = named(chest_owner_names, fixture.owner);
    json["container"] = container_json(*fixture.container, fixture.accepts);
  }
  if (fixture.to) json["to"] = content.zones[fixture.to].key;
  add_data(content, "fixture", fmt::format("{} {}", content.zones[fixture.zone].key, fixture.key),
           json);
}

Json catalog_json(const Pack& pack) {
  const Content& content = *pack.content;
  Json json = {{"hash", fmt::format("{:016x}", pack.hash)}};
  json["emotes"] = table_json(content, content.emotes);
  json["verbs"] = table_json(content, content.verbs);
  json["items"] = table_json(content, content.items);
  json["bodies"] = table_json(content, content.bodies);
  json["templates"] = table_json(content, content.templates);
  json["zones"] = entries_json(content, "zone", content.zones, false);
  json["attributes"] = table_json(content, content.attributes);
  json["vitals"] = table_json(content, content.vitals);
  json["effects"] = table_json(content, content.effects);
  json["tags"] = table_json(content, content.tags);
  json["currencies"] = table_json(content, content.currencies);
  json["properties"] = table_json(content, content.properties);
  json["sets"] = table_json(content, content.sets);
  json["residents"] = entries_json(content, "resident", content.residents, true);
  json["crowd"] = entries_json(content, "crowd", content.crowd, true);
  json["states"] = entries_json(content, "state", content.states, true);
  json["animation_sets"] = entries_json(content, "animation_set", content.animation_sets, true);
  return json;
}

}  // namespace troupe
