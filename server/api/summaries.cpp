#include "server/api/summaries.h"

namespace troupe::api {

Json account_json(const std::string& account) {
  return account.empty() ? Json() : Json(account);
}

void add_deletion(int64_t deleted_ms, Json& json) {
  if (deleted_ms == 0) return;
  json["deleted"] = timestamp(deleted_ms);
  json["kept_until"] = timestamp(deleted_ms + kept_deleted_ms);
}

Json summary_json(const World& world, const CharacterSummary& summary) {
  // A resident can have the same name.
  const Character* live = nullptr;
  for (auto [named, end] = world.by_name.equal_range(summary.name.folded); named != end; ++named) {
    if (named->second->record.id == summary.id) live = named->second;
  }
  const bool is_elsewhere =
      world.sharing.has_peers && (summary.online || (summary.npc && summary.deleted_ms == 0));
  Json json = {{"name", summary.name.text},
               {"account", account_json(summary.account)},
               {"npc", summary.npc},
               {"online", live != nullptr || is_elsewhere},
               {"body", summary.body},
               {"zone", live != nullptr ? world.zone_def(*live).key : key_in(summary.zone)}};
  add_deletion(summary.deleted_ms, json);
  return json;
}

Json ban_json(const Ban& ban) {
  return {{"account", ban.account},
          {"reason", ban.reason},
          {"at", timestamp(ban.at_ms)},
          {"until", ban.until_ms ? Json(timestamp(*ban.until_ms)) : Json()}};
}

}  // namespace troupe::api
