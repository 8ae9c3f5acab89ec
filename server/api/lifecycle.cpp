// Renaming, moving, deleting and rolling back a character.

#include "server/api/entries.h"
#include "server/api/routes.h"
#include "server/api/summaries.h"
#include "server/auth/token.h"

namespace troupe::api {
namespace {

Registrar::Done<CharacterPtr> respond_with_identity(const Respond& respond) {
  return [respond](const Result<CharacterPtr>& changed) {
    if (!changed) return respond(lookup_error_response(changed.error()));
    const CharacterRecord& record = (*changed)->record;
    Json json = {{"name", record.name.text}, {"account", account_json(record.account)}};
    add_deletion(record.deleted_ms, json);
    respond(json_response(json));
  };
}

// A resident is in no store, and its refusal should say why.
Job unless_resident(const std::string& name, Job job) {
  return [name, job = std::move(job)](Engine& engine, const Respond& respond) {
    if (find_resident(engine.world(), name) == nullptr) return job(engine, respond);
    find_stored(engine, name, Intention::look, [=, &engine](const Result<CharacterPtr>& found) {
      found ? job(engine, respond) : respond(lookup_error_response(found.error()));
    });
  };
}

Json units_json(const Rollback::Units& units) {
  const Item& item = item_of(*units.entry.item);
  return {{"item", std::to_string(item.id.value)},
          {"key", item.key},
          {"count", units.count},
          {"entry", std::to_string(units.entry.id)}};
}

Json rollback_json(const Rollback& rollback, int64_t to_ms, bool dry_run) {
  Json json = {{"dry_run", dry_run}, {"to", timestamp(to_ms)}};
  for (const char* list : {"bases", "restored", "exchanged", "elsewhere"})
    json[list] = Json::array();
  for (const auto& [key, then, now] : rollback.bases) {
    json["bases"].push_back({{"key", key},
                             {"from", now ? json_units::decimal(*now) : Json()},
                             {"to", json_units::decimal(*then)}});
  }
  for (const Rollback::Units& units : rollback.destroyed) {
    Json& restored = json["restored"].emplace_back(units_json(units));
    if (!dry_run) restored["id"] = std::to_string(units.restored_as.value);
  }
  for (const Rollback::Units& units : rollback.exchanged)
    json["exchanged"].push_back(units_json(units));
  for (const Rollback::Units& units : rollback.elsewhere) {
    json["elsewhere"].emplace_back(units_json(units))["place"] =
        place_json(units.entry.item->after, units.entry.to_name);
  }
  return json;
}

}  // namespace

Result<Job> change_character(const Call& call) {
  Body body(call.request.body, {"name", "account"});
  const std::string text = body["name"].text();
  Registrar::Change change{.account = short_text(body["account"], max_name_bytes)};
  const bool renames = static_cast<bool>(body["name"]);
  if (!renames && change.account.empty()) body["name"].fail("or account is needed");
  TROUPE_TRY(body.check());
  if (!change.account.empty()) {
    // It hands over all that the character has.
    TROUPE_TRY(check_scope(call.caller, Scope::admin));
    TROUPE_TRY(check_account(change.account, Error::bad_request));
  }
  if (renames) TROUPE_TRY(parse_name(text).map([&](const Name& name) { change.name = name; }));
  return unless_resident(call.subject, [name = call.subject, change, staff = call.caller.name](
                                           Engine& engine, const Respond& respond) {
    engine.registrar().change(name, change, staff, respond_with_identity(respond));
  });
}

Result<Job> delete_character(const Call& call) {
  TROUPE_TRY(Body(call.request.body, {}).check());
  return unless_resident(call.subject, [name = call.subject, staff = call.caller.name](
                                           Engine& engine, const Respond& respond) {
    engine.registrar().remove(name, staff, respond_with_identity(respond));
  });
}

Result<Job> undelete_character(const Call& call) {
  TROUPE_TRY(Body(call.request.body, {}).check());
  return [name = call.subject, staff = call.caller.name](Engine& engine, const Respond& respond) {
    engine.registrar().undelete(name, staff, respond_with_identity(respond));
  };
}

Result<Job> roll_back_character(const Call& call) {
  Body body(call.request.body, {"to"});
  const std::optional<int64_t> to_ms = parse_timestamp(body["to"].required().text());
  if (!to_ms) body["to"].fail(R"(must be a time in RFC 3339, such as "2026-01-31T09:30:00Z")");
  TROUPE_TRY(body.check());
  const Result<bool> dry_run = call.flag("dry_run");
  TROUPE_TRY(dry_run);
  return unless_resident(call.subject, [name = call.subject, to_ms = *to_ms, dry_run = *dry_run,
                                        staff = call.caller.name](Engine& engine,
                                                                  const Respond& respond) {
    engine.registrar().roll_back(name, to_ms, dry_run, staff, [=](const Result<Rollback>& done) {
      if (done) return respond(json_response(rollback_json(*done, to_ms, dry_run)));
      respond(done.error().code == Error::expectation_failed
                  ? error_response(410, {Error::not_found, done.error().message})
                  : lookup_error_response(done.error()));
    });
  });
}

}  // namespace troupe::api
