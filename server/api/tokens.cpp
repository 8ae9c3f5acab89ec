#include <fmt/ranges.h>

#include "server/api/json.h"
#include "server/api/routes.h"
#include "server/auth/digest.h"
#include "server/engine/log.h"
#include "server/engine/staff_log.h"
#include "shared/net/endpoint.h"

namespace troupe::api {
namespace {

constexpr size_t max_token_name_bytes = 64;

Json token_json(const StaffToken& token) {
  return {{"name", token.name},
          {"scopes", scopes_of(token)},
          {"created", timestamp(token.created_ms)},
          {"by", token.made_by}};
}

bool is_token_name(std::string_view name) {
  const auto is_allowed = [](unsigned char c) {
    return c < 0x80 && (std::isalnum(c) != 0 || c == '.' || c == '_' || c == '@' || c == '-');
  };
  // A URL would take "." and ".." for steps in its path.
  return std::all_of(name.begin(), name.end(), is_allowed) && !name.starts_with('.');
}

Result<Response> issue(Engine& engine, Staff& staff, StaffToken token) {
  TROUPE_TRY(admit_change(engine));
  // The prefix lets a scanner find one that has been left in a file.
  const std::string secret = "troupe_" + new_secret();
  token.digest = sha256_hex(secret);
  token.created_ms = engine.world().now.wall_ms;
  TROUPE_TRY(staff.add(token));
  engine.batcher().keep(token);
  engine.peers().tell(Hint::tokens, {});
  record_action(engine.world(), staff_cause(token.made_by, "make_token"), nullptr,
                {{"token", token.name}, {"scopes", token.scopes}});
  log(Severity::info, "{} made the token {}", token.made_by, token.name);
  Json json = token_json(token);
  const std::string without_secret = json_response(json).body;
  json["token"] = secret;
  Response response = json_response(json, 201);
  response.kept_body = without_secret;
  return response;
}

// Another node may be making a namesake, or have just made one. So the name is claimed until the
// token is on disk, and looked for there. No Idempotency-Key starts with a newline.
void issue_among_nodes(Engine& engine, Staff& staff, const StaffToken& token,
                       const Respond& respond) {
  using Tokens = std::vector<StaffToken>;
  const std::string lower = net::lower_case(token.name);
  const Claim claim{Claim::Kind::idempotency_key, "\ntoken " + lower};
  const auto issue_if_free = [=, &engine, &staff](const Result<Tokens>& stored) {
    const Result<Response> issued = stored.and_then([&](const Tokens& tokens) -> Result<Response> {
      for (const StaffToken& other : tokens) {
        if (net::lower_case(other.name) == lower)
          return refuse(Error::name_taken, "The name {} is taken.", token.name);
      }
      return issue(engine, staff, token);
    });
    engine.batcher().after_commit([&engine, claim] { engine.batcher().store().release({claim}); });
    respond(issued ? *issued : error_response(issued.error()));
  };
  engine.batcher().store().call<Claimed<KeptAnswer>>(
      [claim](Directory& directory) { return directory.claim_key(claim.key, "", 0); },
      [=, &engine](const Result<Claimed<KeptAnswer>>& claimed) {
        if (!claimed) return respond(error_response(claimed.error()));
        if (!claimed->rival)
          return engine.batcher().store().ask<Tokens>(&Queries::staff_tokens, issue_if_free);
        respond(error_response({Error::storage_unavailable,
                                "Another node is making a token of that name. Try again."}));
      });
}

}  // namespace

Result<Job> show_caller(const Call& call) {
  return [caller = call.caller](Engine& /*engine*/, const Respond& respond) {
    respond(json_response({{"name", caller.name}, {"scopes", scopes_of(caller)}}));
  };
}

Result<Job> list_tokens(const Call& call) {
  return [staff = call.staff](Engine& engine, const Respond& respond) {
    Json tokens = Json::array();
    for (const StaffToken& token : staff->list()) tokens.push_back(token_json(token));
    respond_once_stored(engine, respond, json_response({{"tokens", tokens}}));
  };
}

Result<Job> make_token(const Call& call) {
  Body body(call.request.body, {"name", "scopes"});
  StaffToken token{.name = short_text(body["name"].required(), max_token_name_bytes),
                   .made_by = call.caller.name};
  if (!is_token_name(token.name))
    body["name"].fail("must be of ASCII letters, digits and . _ @ -, and not start with a dot");
  std::set<std::string_view> scopes;
  for (const Field& scope : body["scopes"].required().list(1, scope_names.size()))
    scopes.insert(scope_names.at(scope.among(scope_names, std::identity())));
  token.scopes = fmt::format("{}", fmt::join(scopes, ","));
  TROUPE_TRY(body.check());
  return [staff = call.staff, token](Engine& engine, const Respond& respond) {
    if (engine.world().sharing.is_on) return issue_among_nodes(engine, *staff, token, respond);
    const Result<Response> issued = issue(engine, *staff, token);
    respond(issued ? *issued : error_response(issued.error()));
  };
}

Result<Job> end_token(const Call& call) {
  return [staff = call.staff, name = call.subject, by = call.caller.name](Engine& engine,
                                                                          const Respond& respond) {
    const Result<StaffToken> ended =
        admit_change(engine).and_then([&] { return staff->remove(name); });
    if (!ended) return respond(lookup_error_response(ended.error()));
    engine.batcher().keep(StaffToken{.name = name});
    engine.peers().tell(Hint::tokens, {});
    record_action(engine.world(), staff_cause(by, "end_token"), nullptr, {{"token", name}});
    log(Severity::info, "{} ended the token {}", by, name);
    respond(json_response(token_json(*ended)));
  };
}

}  // namespace troupe::api
