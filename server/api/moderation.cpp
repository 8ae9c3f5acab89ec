#include <algorithm>

#include "server/api/json.h"
#include "server/api/routes.h"
#include "server/api/summaries.h"
#include "server/cluster/cluster.h"
#include "server/engine/log.h"
#include "server/engine/staff_log.h"
#include "server/world/serving.h"

namespace troupe::api {
namespace {

constexpr int64_t max_ban_seconds = int64_t{100} * 365 * 24 * 3600;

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

Response kick(Engine& engine, Character& character, const std::string& reason,
              const std::string& staff) {
  const bool online = character.presence.has_value();
  const std::string why = reason.empty() ? "." : ": " + reason;
  if (online) {
    record_action(engine.world(), staff_cause(staff, "kick"), &character, {{"reason", reason}});
    log(Severity::info, "{} was kicked by {}{}", character.name(), staff, why);
  }
  engine.sessions().expel(character, {Error::kicked, "You were removed from the game" + why},
                          false);
  return json_response({{"kicked", online}});
}

struct Sentence {
  std::string reason;
  int64_t seconds = 0;
  std::string staff;
};

// `character` is null unless the ban named one.
Response impose(Engine& engine, const std::string& account, const Character* character,
                const Sentence& sentence) {
  if (const Result<> admitted = admit_change(engine); !admitted)
    return error_response(admitted.error());
  Ban ban{.account = account, .reason = sentence.reason, .at_ms = engine.world().now.wall_ms};
  if (sentence.seconds > 0) ban.until_ms = ban.at_ms + sentence.seconds * 1000;
  record_action(engine.world(), staff_cause(sentence.staff, "ban"), character,
                {{"account", account},
                 {"reason", ban.reason},
                 {"until", ban.until_ms ? timestamp(*ban.until_ms) : ""}});
  engine.bans().impose(ban);
  log(Severity::info, "the account {} is banned by {}", account, sentence.staff);
  return json_response(ban_json(ban), 201);
}

Response lift(Engine& engine, const std::string& account, const std::string& staff) {
  const Ban* ban = engine.bans().find(account);
  if (ban == nullptr) {
    return error_response(404, {Error::not_found, fmt::format("The account \"{}\" is not banned.",
                                                              printable(account))});
  }
  if (const Result<> admitted = admit_change(engine); !admitted)
    return error_response(admitted.error());
  Response response = json_response(ban_json(*ban));
  // As it is stored, so that an erased account is not named again.
  record_action(engine.world(), staff_cause(staff, "unban"), nullptr, {{"account", ban->account}});
  log(Severity::info, "the account {} is no longer banned", ban->account);
  engine.bans().lift(account);
  return response;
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
  return [name = call.subject, reason, staff = call.caller.name](Engine& engine,
                                                                 const Respond& respond) {
    with_player(engine, name, respond, [&engine, reason, staff](Character& character) {
      return kick(engine, character, reason, staff);
    });
  };
}

Result<Job> list_bans(const Call& call) {
  const Result<size_t> limit = call.limit();
  TROUPE_TRY(limit);
  return [after = call.parameter("after"), limit = *limit](Engine& engine, const Respond& respond) {
    respond_once_stored(engine, respond,
                        json_response(page_json(engine.bans().in_force(), after, limit)));
  };
}

Result<Job> add_ban(const Call& call) {
  Body body(call.request.body, {"account", "character", "reason", "seconds"});
  const std::string account = short_text(body["account"], max_name_bytes);
  const std::string name = short_text(body["character"], max_name_bytes);
  const Sentence sentence{short_text(body["reason"], max_reason_bytes),
                          body["seconds"].whole(1, max_ban_seconds), call.caller.name};
  if (account.empty() == name.empty()) body["account"].fail("or character is needed, but not both");
  TROUPE_TRY(body.check());
  if (!name.empty()) call.characters.insert(name);
  return [=](Engine& engine, const Respond& respond) {
    if (name.empty()) return respond(impose(engine, account, nullptr, sentence));
    with_player(engine, name, respond, [&engine, sentence](Character& character) {
      return impose(engine, character.record.account, &character, sentence);
    });
  };
}

Result<Job> lift_ban(const Call& call) {
  return [account = call.subject, staff = call.caller.name](
             Engine& engine, const Respond& respond) { respond(lift(engine, account, staff)); };
}

Result<Job> announce_text(const Call& call) {
  Body body(call.request.body, {"text"});
  const std::string text = short_text(body["text"].required(), max_reason_bytes);
  TROUPE_TRY(body.check());
  return [text, staff = call.caller.name](Engine& engine, const Respond& respond) {
    if (const Result<> admitted = admit_change(engine); !admitted)
      return respond(error_response(admitted.error()));
    record_action(engine.world(), staff_cause(staff, "announce"), nullptr, {{"text", text}});
    auto players = static_cast<int64_t>(announce_to_players(engine.world(), text));
    engine.peers().tell(Hint::announcement, {text});
    if (const auto* cluster = cluster::Cluster::of(engine)) {
      for (const Node& node : cluster->roster().view().nodes)
        players += node.name != cluster->roster().own_name() ? node.players : 0;
    }
    respond(json_response({{"players", players}}));
  };
}

}  // namespace troupe::api
