#include <algorithm>

#include "server/api/json.h"
#include "server/api/routes.h"
#include "server/engine/log.h"

namespace troupe::api {
namespace {

constexpr int64_t max_ban_seconds = int64_t{100} * 365 * 24 * 3600;

Json ban_json(const Ban& ban) {
  return {{"account", ban.account},
          {"reason", ban.reason},
          {"at", timestamp(ban.at_ms)},
          {"until", ban.until_ms ? Json(timestamp(*ban.until_ms)) : Json()}};
}

// Responds with what `act` makes of a player's character, or with why there is none.
void with_player(Engine& engine, const std::string& name, const Respond& respond,
                 std::function<Response(Character&)> act) {
  find_stored(engine, name, Intention::change,
              [respond, act = std::move(act)](const Result<CharacterPtr>& found) {
                Response response;
                if (!found) {
                  response = lookup_error_response(found.error());
                } else if (!(*found)->is_player()) {
                  response = error_response(
                      {Error::not_yours,
                       fmt::format("{} is an NPC, which has no player.", (*found)->name())});
                } else {
                  response = act(**found);
                }
                respond(std::move(response));
              });
}

Response kick(Engine& engine, Character& character, const std::string& reason) {
  const bool online = character.presence.has_value();
  const std::string why = reason.empty() ? "." : ": " + reason;
  engine.sessions().expel(character, {Error::kicked, "You were removed from the game" + why},
                          false);
  if (online) log(Severity::info, "{} was kicked{}", character.name(), why);
  return json_response({{"kicked", online}});
}

Response impose(Engine& engine, const std::string& account, const std::string& reason,
                int64_t seconds) {
  if (const Result<> admitted = admit_change(engine); !admitted)
    return error_response(admitted.error());
  Ban ban{.account = account, .reason = reason, .at_ms = engine.world().now.wall_ms};
  if (seconds > 0) ban.until_ms = ban.at_ms + seconds * 1000;
  engine.logins().ban(ban);
  log(Severity::info, "the account {} is banned", account);
  return json_response(ban_json(ban), 201);
}

Response lift(Engine& engine, const std::string& account) {
  const std::vector<Ban> bans = engine.logins().bans_in_force();
  const auto ban = std::find_if(bans.begin(), bans.end(),
                                [&](const Ban& each) { return each.account == account; });
  if (ban == bans.end()) {
    return error_response(404, {Error::not_found, fmt::format("The account \"{}\" is not banned.",
                                                              printable(account))});
  }
  if (const Result<> admitted = admit_change(engine); !admitted)
    return error_response(admitted.error());
  // It ran out long ago, so that a clock that is set back cannot bring it into force.
  engine.logins().ban({.account = account, .at_ms = engine.world().now.wall_ms, .until_ms = 0});
  log(Severity::info, "the account {} is no longer banned", account);
  return json_response(ban_json(*ban));
}

Json page_json(const std::vector<Ban>& by_account, const std::string& after, size_t limit) {
  Json bans = Json::array();
  for (const Ban& ban : by_account) {
    if (ban.account <= after) continue;
    if (bans.size() == limit) return {{"bans", bans}, {"next", bans.back()["account"]}};
    bans.push_back(ban_json(ban));
  }
  return {{"bans", bans}, {"next", nullptr}};
}

}  // namespace

Result<Job> kick_character(const Call& call) {
  Body body(call.request.body, {"reason"});
  const std::string reason = short_text(body["reason"], max_reason_bytes);
  TROUPE_TRY(body.check());
  return [name = call.subject, reason](Engine& engine, const Respond& respond) {
    with_player(engine, name, respond, [&engine, reason](Character& character) {
      return kick(engine, character, reason);
    });
  };
}

Result<Job> list_bans(const Call& call) {
  const Result<size_t> limit = call.limit();
  TROUPE_TRY(limit);
  return [after = call.parameter("after"), limit = *limit](Engine& engine, const Respond& respond) {
    respond_once_stored(engine, respond,
                        json_response(page_json(engine.logins().bans_in_force(), after, limit)));
  };
}

Result<Job> add_ban(const Call& call) {
  Body body(call.request.body, {"account", "character", "reason", "seconds"});
  const std::string account = short_text(body["account"], max_name_bytes);
  const std::string name = short_text(body["character"], max_name_bytes);
  const std::string reason = short_text(body["reason"], max_reason_bytes);
  const int64_t seconds = body["seconds"].whole(1, max_ban_seconds);
  if (account.empty() == name.empty()) body["account"].fail("or character is needed, but not both");
  TROUPE_TRY(body.check());
  return [=](Engine& engine, const Respond& respond) {
    if (name.empty()) return respond(impose(engine, account, reason, seconds));
    with_player(engine, name, respond, [&engine, reason, seconds](Character& character) {
      return impose(engine, character.record.account, reason, seconds);
    });
  };
}

Result<Job> lift_ban(const Call& call) {
  return [account = call.subject](Engine& engine, const Respond& respond) {
    respond(lift(engine, account));
  };
}

}  // namespace troupe::api
