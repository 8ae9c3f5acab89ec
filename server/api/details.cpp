// What follows from a character's sheet, worked out here so that a page need know no rule.

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "server/api/console.h"
#include "server/api/json.h"
#include "shared/command/figure_of.h"
#include "shared/sheet/inventory.h"
#include "shared/text/paperdoll.h"
#include "shared/text/sheet_json.h"

namespace troupe::api {
namespace {

using json_units::decimal;

constexpr auto kind_names = std::to_array<std::string_view>({"stat", "skill", "derived"});
constexpr auto origin_names =
    std::to_array<std::string_view>({"definition", "instance", "effect", "set"});

// An item that has stopped being a container keeps what it held.
bool is_container(const Content& content, const Inventory& items, const Item& item) {
  const ItemDef* def = content.items.get(item.key);
  return (def != nullptr && def->container) || items.load(item.id).items > 0;
}

Json container_json(const Content& content, const Inventory& items, ItemId container,
                    const ContainerLimits& limits);

// As deep as containers may nest.
// NOLINTNEXTLINE(misc-no-recursion)
Json packed_json(const Content& content, const Inventory& items, const Item& item) {
  static const ItemDef inert{};
  const Ref<ItemDef> known = content.items.find(item.key);
  const ItemDef& def = known ? content.items[known] : inert;
  Json json = item_json(content, item);
  json["weight"] = decimal(def.weight * item.count);
  json["slots"] = Json::array();
  for (const Ref<SlotDef> slot : def.slots) json["slots"].push_back(content.slots[slot].key);
  if (is_container(content, items, item))
    json["container"] =
        container_json(content, items, item.id, def.container.value_or(ContainerLimits{}));
  return json;
}

// NOLINTNEXTLINE(misc-no-recursion)
Json container_json(const Content& content, const Inventory& items, ItemId container,
                    const ContainerLimits& limits) {
  Json contents = Json::array();
  for (const ItemId id : items.contents(container))
    contents.push_back(packed_json(content, items, *items.find(id)));
  const Load load = items.load(container);
  return {{"items", load.items},
          {"max_items", limits.max_items},
          {"weight", decimal(load.weight)},
          {"max_weight", decimal(limits.max_weight)},
          {"contents", contents}};
}

Json modifier_json(const Content& content, const AppliedModifier& modifier) {
  const EffectDef* effect =
      modifier.origin == Origin::effect ? content.effects.get(modifier.source) : nullptr;
  const ItemDef* item =
      modifier.origin < Origin::effect ? content.items.get(modifier.source) : nullptr;
  Json json = {{"origin", origin_names.at(static_cast<size_t>(modifier.origin))},
               {"source", modifier.source},
               {"name", modifier.source},
               {"id", modifier.item ? Json(std::to_string(modifier.item.value)) : Json()}};
  if (effect != nullptr) json["name"] = effect->name;
  if (item != nullptr) json["name"] = item->name;
  if (modifier.origin == Origin::set) json["name"] = content.sets.get(modifier.source)->name;
  if (modifier.flat != 0) json["flat"] = decimal(modifier.flat);
  if (modifier.percent != 0) json["percent"] = modifier.percent;
  return json;
}

void add_derivation(const Content& content, const Stats& stats, const AttributeDef& def,
                    Json& json) {
  std::vector<std::string> parts;
  if (def.constant != 0 || (def.terms.empty() && !def.formula))
    parts.push_back(format_milli(def.constant));
  for (const auto& [attribute, amount] : def.terms) {
    const std::string& key = content.attributes[attribute].key;
    parts.push_back(amount == milli_one ? key : fmt::format("{} * {}", format_milli(amount), key));
  }
  if (def.formula) parts.push_back(def.formula->text);
  json["formula"] = fmt::format("{}", fmt::join(parts, " + "));
  json["inputs"] = Json::array();
  for (const Ref<AttributeDef> input : def.inputs()) {
    const Json shown = {{"key", content.attributes[input].key},
                        {"name", content.attributes[input].name},
                        {"effective", decimal(stats.effective(input))}};
    if (std::find(json["inputs"].begin(), json["inputs"].end(), shown) == json["inputs"].end())
      json["inputs"].push_back(shown);
  }
}

Json attributes_json(const Content& content, const Stats& stats, bool explains) {
  Json attributes = Json::array();
  for (const AttributeDef& def : content.attributes) {
    const AttributeValue& value = stats.attributes[content.attributes.ref_of(def).index];
    Json modifiers = Json::array();
    for (const AppliedModifier& modifier : value.modifiers)
      modifiers.push_back(modifier_json(content, modifier));
    attributes.push_back({{"key", def.key},
                          {"name", def.name},
                          {"kind", kind_names.at(static_cast<size_t>(def.kind))},
                          {"base", decimal(value.base)},
                          {"effective", decimal(value.effective)},
                          {"modifiers", modifiers}});
    if (!explains) continue;
    attributes.back()["max_effective"] = decimal(def.max_effective);
    attributes.back()["capped"] = value.effective >= def.max_effective;
    if (def.kind == AttributeKind::derived) {
      add_derivation(content, stats, def, attributes.back());
    } else {
      attributes.back()["max_base"] = decimal(def.max_base);
    }
  }
  return attributes;
}

Json details_json(const Content& content, const Sheet& sheet, bool explains) {
  const Inventory items(content, sheet.items);
  Json worn_containers = Json::array();
  for (const Item& item : sheet.items) {
    if (item.location.worn() && is_container(content, items, item))
      worn_containers.push_back(packed_json(content, items, item));
  }
  return {{"paperdoll", paperdoll_json(content, {sheet, figure_of(content, sheet)})},
          {"worn_containers", worn_containers},
          {"root", container_json(content, items, {}, content.rules.root_container)},
          {"attributes", attributes_json(content, evaluate(content, sheet), explains)}};
}

}  // namespace

Result<Job> show_details(const Call& call) {
  const Result<bool> explains = call.flag("explain");
  TROUPE_TRY(explains);
  return [name = call.subject, explains = *explains](Engine& engine, const Respond& respond) {
    find_stored(
        engine, name, Intention::look,
        [&engine, respond, name, explains](const Result<CharacterPtr>& found) {
          const Character* character = found ? found->get() : find_resident(engine.world(), name);
          respond_once_stored(engine, respond,
                              character != nullptr
                                  ? later_json_response([content = engine.world().content,
                                                         sheet = character->sheet(), explains] {
                                      return details_json(*content, sheet, explains);
                                    })
                                  : lookup_error_response(found.error()));
        });
  };
}

}  // namespace troupe::api
