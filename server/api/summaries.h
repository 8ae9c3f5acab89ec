#pragma once

#include "server/api/json.h"
#include "server/store/queries.h"
#include "server/world/world.h"

// What several routes say of characters and bans.
namespace troupe::api {

Json account_json(const std::string& account);
// Adds `deleted` and `kept_until`, unless it is 0.
void add_deletion(int64_t deleted_ms, Json& json);
Json summary_json(const World& world, const CharacterSummary& summary);
Json ban_json(const Ban& ban);

}  // namespace troupe::api
