#include "shared/text/answers_json.h"

#include "shared/text/json_units.h"
#include "shared/text/sheet_json.h"

namespace troupe {
namespace {

using Json = nlohmann::ordered_json;

std::string id_text(ItemId id) {
  return std::to_string(id.value);
}

Json side_json(const Content& content, const std::vector<Item>& items) {
  Json rows = Json::array();
  for (const Item& item : items) {
    Json& row = rows.emplace_back(item_json(content, item));
    if (item.location.container) row["in"] = id_text(item.location.container);
  }
  return rows;
}

}  // namespace

Json thing_json(const Thing& thing) {
  return {{"kind", thing.item ? "item" : "prop"},
          {"id", thing.item ? Json(id_text(thing.item)) : Json()},
          {"key", thing.key},
          {"count", thing.count},
          {"position", json_units::metres(thing.position)}};
}

Json notice_json(const Notice& notice) {
  Json json = {{"kind", notice.kind}, {"message", notice.message}};
  if (notice.error) json["error"] = name_of(*notice.error);
  if (notice.item) json["id"] = id_text(notice.item);
  return json;
}

Json offers_json(const Content& content, const TradeView& trade) {
  if (trade.partner.empty()) return nullptr;
  return {{"partner", trade.partner},
          {"revision", trade.revision},
          {"mine", side_json(content, trade.mine)},
          {"theirs", side_json(content, trade.theirs)},
          {"i_accepted", trade.i_accepted},
          {"they_accepted", trade.they_accepted}};
}

Json help_json(const std::vector<Usage>& usages) {
  Json rows = Json::array();
  for (const Usage& usage : usages) {
    rows.push_back({{"group", usage.group}, {"syntax", usage.syntax}, {"summary", usage.summary}});
  }
  return rows;
}

}  // namespace troupe
