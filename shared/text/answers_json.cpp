#include "shared/text/answers_json.h"

#include "shared/text/json_units.h"
#include "shared/text/sheet_json.h"

namespace troupe {
namespace {

using Json = nlohmann::ordered_json;

std::string id_text(ItemId id) {
  return std::to_string(id.value);
}

}  // namespace

Json thing_json(const Thing& thing) {
  return {{"kind", thing.item ? "item" : "prop"},
          {"id", thing.item ? Json(id_text(thing.item)) : Json()},
          {"key", thing.key},
          {"count", thing.count},
          {"position", json_units::metres(thing.position)}};
}

Json payload_json(std::string_view text) {
  // Copying a value recurses, and a server is not trusted.
  bool too_deep = false;
  const auto watch_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    too_deep = too_deep || depth > max_payload_depth;
    return !too_deep;
  };
  Json json = Json::parse(text, watch_depth, false);
  return too_deep ? Json(Json::value_t::discarded) : json;
}

Json payload_or_null(std::string_view text) {
  Json json = payload_json(text);
  return json.is_discarded() ? Json() : json;
}

Json notice_json(const Notice& notice) {
  Json json = {{"kind", notice.kind}, {"message", notice.message}};
  if (notice.error) json["error"] = name_of(*notice.error);
  if (notice.item) json["id"] = id_text(notice.item);
  if (notice.topic.empty()) return json;
  json["topic"] = notice.topic;
  json["data"] = payload_or_null(notice.data);
  return json;
}

Json offers_json(const Content& content, const TradeView& trade) {
  if (trade.partner.empty()) return nullptr;
  Json json = {{"partner", trade.partner},
               {"revision", trade.revision},
               {"mine", loose_items_json(content, trade.mine, Audience::owner)},
               {"theirs", loose_items_json(content, trade.theirs, Audience::everyone)},
               {"i_accepted", trade.i_accepted},
               {"they_accepted", trade.they_accepted}};
  if (content.least_protocol < 2) return json;
  json["my_money"] = trade.my_money;
  json["their_money"] = trade.their_money;
  return json;
}

Json chest_json(const Content& content, Ref<ZoneDef> zone, const ChestView& view) {
  const FixtureDef* chest = content.fixture(content.find_fixture(zone, view.chest));
  if (chest == nullptr || chest->kind != FixtureKind::chest) return nullptr;
  const Audience audience = chest->owner == ChestOwner::zone ? Audience::everyone : Audience::owner;
  return {{"key", chest->key},
          {"owner", chest_owner_names.at(static_cast<size_t>(chest->owner))},
          {"max_items", chest->container->max_items},
          {"max_weight", json_units::decimal(chest->container->max_weight)},
          {"items", loose_items_json(content, view.items, audience)}};
}

Json help_json(const std::vector<Usage>& usages) {
  Json rows = Json::array();
  for (const Usage& usage : usages) {
    rows.push_back({{"group", usage.group}, {"syntax", usage.syntax}, {"summary", usage.summary}});
  }
  return rows;
}

}  // namespace troupe
