#include "server/api/chests_json.h"
#include "server/api/json.h"
#include "server/api/router.h"
#include "server/api/routes.h"
#include "server/api/summaries.h"
#include "server/auth/token.h"
#include "server/engine/staff_log.h"
#include "server/json/character_json.h"
#include "server/world/chests.h"
#include "server/world/statements.h"
#include "server/world/tick.h"
#include "server/world/trade.h"
#include "shared/command/figure_of.h"
#include "shared/text/answers_json.h"
#include "shared/text/look_json.h"
#include "shared/text/sheet_json.h"

namespace troupe::api {
namespace {

constexpr size_t max_line_bytes = 4096;
constexpr size_t max_statements = 32;

// The sheet is left for the caller.
Json character_json(World& world, const Character& character) {
  const Content& content = *world.content;
  const Place place = current_place(world, character);
  PublicState state{.name = character.name(), .motion = motion_at(character, place)};
  if (character.presence) state.pose = character.presence->state.pose;
  state.figure = figure_of(content, character.outfit());
  state.status = status_of(content, character.record.sheet, character.stats, character.outfit());
  Json json = CharacterOutline(world, character, place).json();
  if (content.least_protocol < 2 && !character.creature && !character.record.hidden) {
    for (const char* newer : {"handle", "creature", "hidden", "instance", "position"})
      json.erase(newer);
  }
  json["sheet"] = nullptr;
  json["look"] = look_json(content, state, world.tick);
  return json;
}

Response character_response(World& world, const Character& character) {
  std::vector<ChestCopy> chests;
  copy_chests(character.own_chests, chests);
  if (character.account_chests) copy_chests(*character.account_chests, chests);
  return later_json_response([json = character_json(world, character), content = world.content,
                              sheet = character.sheet(), chests = std::move(chests)]() mutable {
    json["sheet"] = sheet_json(*content, sheet);
    if (content->least_protocol >= 2 || !chests.empty())
      json["chests"] = chests_json(*content, chests);
    return std::move(json);
  });
}

// Another node may have its account's chests, and then the store knows them best.
void respond_with_chests(Engine& engine, const CharacterPtr& character, const Respond& respond) {
  const std::shared_ptr<Chests> chests = character->account_chests;
  const auto show = [&engine, character, respond] {
    respond_once_stored(engine, respond, character_response(engine.world(), *character));
  };
  if (!chests || chests->is_current) return show();
  engine.batcher().store().ask<std::vector<HeldItem>>(
      [account = character->record.account](Queries& store) {
        return store.chest_items_of(account);
      },
      [&engine, chests, show, respond](const Result<std::vector<HeldItem>>& stored) {
        if (!stored) return respond(error_response(stored.error()));
        if (!chests->is_current) {
          chests->by_place.clear();
          fill_chests(*engine.world().content, *stored, *chests);
        }
        show();
      });
}

// `found` has one more than the limit if there is another page.
Json page_json(const World& world, std::vector<CharacterSummary> found, size_t limit) {
  const bool more = found.size() > limit;
  if (more) found.pop_back();
  Json characters = Json::array();
  for (const CharacterSummary& summary : found) characters.push_back(summary_json(world, summary));
  return {{"characters", characters}, {"next", more ? Json(found.back().name.text) : Json()}};
}

Result<Json> run_statement(World& world, Character& npc, std::string_view text,
                           const std::string& staff) {
  const Result<Statement> statement = parse_for(world, npc, text);
  TROUPE_TRY(statement);
  const Content& content = *world.content;
  const auto open_chest = [&] {
    ChestView view;
    apply_chest_update(chest_update_for(content, npc, {.whole_chest = true}), view);
    return Json{{"chest", chest_json(content, npc.presence->zone->definition, view)}};
  };
  if (const auto* query = std::get_if<Query>(&*statement)) {
    if (query->kind == Query::Kind::offers)
      return Json{{"offers", offers_json(content, trade_view(content, npc))}};
    if (query->kind == Query::Kind::chest) return open_chest();
  }
  const auto* command = std::get_if<Command>(&*statement);
  if (command == nullptr) {
    return refuse(Error::bad_request, "\"{}\" is for a client or a routine, not for an NPC.",
                  printable(text));
  }
  std::string result;
  const Result<ItemId> item = execute(world, npc, *command, "api", &result, staff);
  TROUPE_TRY(item);
  if (!result.empty()) return Json{{"result", payload_or_null(result)}};
  if (std::holds_alternative<cmd::Open>(*command)) return open_chest();
  return *item ? Json{{"id", std::to_string(item->value)}} : Json::object();
}

// `staff` is empty for the admin token, whose commands are the NPC's own in the ledger.
Result<Response> run_line(Engine& engine, Character& npc,
                          const std::vector<std::string>& statements, const std::string& staff) {
  if (!npc.record.npc)
    return refuse(Error::not_yours, "{} is a player's character, not an NPC.", npc.name());
  TROUPE_TRY(admit_change(engine));
  World& world = engine.world();
  // It stayed out if the disk failed when the server started.
  if (!npc.presence) enter_world(world, npc);
  Json results = Json::array();
  for (const std::string& statement : statements) {
    const Result<Json> result = run_statement(world, npc, statement, staff);
    if (!result && results.empty()) return Refused(result.error());
    if (!result && npc.presence && !npc.presence->zone->is_served) {
      return refuse(Error::prevented,
                    "Command {} and the rest have not run, since {} is on its way to another "
                    "node. Send those in a new request.",
                    results.size() + 1, npc.name());
    }
    if (!result) {
      // Not one that invites a retry, which would run the earlier ones twice.
      return refuse(world.sharing.is_on && is_transient(result.error()) ? Error::prevented
                                                                        : result.error().code,
                    "Command {} was refused, after those before it had run: {}", results.size() + 1,
                    result.error().message);
    }
    results.push_back(*result);
    if (!staff.empty())
      record_action(world, staff_cause(staff, "command"), &npc, {{"line", statement}});
  }
  return json_response({{"ok", true}, {"tick", world.tick}, {"results", results}});
}

Response welcome(World& world, Character& character) {
  if (character.record.npc) enter_world(world, character);
  Response response = character_response(world, character);
  response.finish();
  response.status = 201;
  response.headers["Location"] = "/v1/characters/" + percent_encoded(character.name());
  return response;
}

}  // namespace

Result<Job> search_characters(const Call& call) {
  const Result<size_t> limit = call.limit();
  TROUPE_TRY(limit);
  const Result<bool> deleted = call.flag("deleted");
  TROUPE_TRY(deleted);
  auto read = [deleted = *deleted, prefix = fold_name(call.parameter("q")),
               after = fold_name(call.parameter("after")), limit = *limit](Queries& store) {
    return deleted ? store.search_deleted(prefix, after, limit + 1)
                   : store.search_characters(prefix, after, limit + 1);
  };
  return [read, limit = *limit](Engine& engine, const Respond& respond) {
    engine.batcher().store().ask<std::vector<CharacterSummary>>(
        read, [&engine, respond, limit](const Result<std::vector<CharacterSummary>>& found) {
          respond(found ? json_response(page_json(engine.world(), *found, limit))
                        : error_response(found.error()));
        });
  };
}

Result<Job> show_character(const Call& call) {
  return [name = call.subject](Engine& engine, const Respond& respond) {
    find_stored(
        engine, name, Intention::look, [&engine, respond, name](const Result<CharacterPtr>& found) {
          if (found) return respond_with_chests(engine, *found, respond);
          const Character* resident = find_resident(engine.world(), name);
          respond_once_stored(engine, respond,
                              resident != nullptr ? character_response(engine.world(), *resident)
                                                  : lookup_error_response(found.error()));
        });
  };
}

Result<Job> create_character(const Call& call) {
  Body body(call.request.body, {"name", "template", "account", "npc"});
  const std::string text = body["name"].required().text();
  Birth birth{.account = short_text(body["account"], max_name_bytes),
              .creation = {.template_key = short_text(body["template"], max_key_bytes)},
              .npc = body["npc"].flag()};
  if (birth.npc == !birth.account.empty())
    body["account"].fail(birth.npc ? "is not for an NPC" : "is missing, and npc is not true");
  TROUPE_TRY(body.check());
  if (!birth.npc) TROUPE_TRY(check_account(birth.account, Error::bad_request));
  const Result<Name> name = parse_name(text);
  TROUPE_TRY(name);
  birth.name = *name;
  return [birth, cause = staff_cause(call.caller.name, "create")](Engine& engine,
                                                                  const Respond& respond) {
    // There, since a hook that hears of it may act on its zone.
    const Content& content = *engine.world().content;
    const Result<const TemplateDef*> origin = find_template(content, birth.creation.template_key);
    if (origin && !engine.world().serves(content.zones[(*origin)->zone].key))
      return respond(elsewhere(content.zones[(*origin)->zone].key));
    engine.registry().create(birth, cause, [&engine, respond](const Result<CharacterPtr>& made) {
      respond(made ? welcome(engine.world(), **made) : error_response(made.error()));
    });
  };
}

Result<Job> command_npc(const Call& call) {
  Body body(call.request.body, {"line"});
  const Result<std::vector<std::string>> statements =
      split_statements(short_text(body["line"].required(), max_line_bytes));
  TROUPE_TRY(body.check());
  if (!statements) return refuse(Error::bad_request, "line: {}", statements.error().message);
  if (statements->size() > max_statements) {
    return refuse(Error::too_large, "line has {} commands; the limit is {}.", statements->size(),
                  max_statements);
  }
  return [name = call.subject, statements = *statements,
          staff = call.caller.name == "api" ? "" : call.caller.name](Engine& engine,
                                                                     const Respond& respond) {
    find_stored(engine, name, Intention::change,
                [&engine, respond, statements, staff](const Result<CharacterPtr>& npc) {
                  if (!npc) return respond(lookup_error_response(npc.error()));
                  const Result<Response> done = run_line(engine, **npc, statements, staff);
                  respond(done ? *done : error_response(done.error()));
                });
  };
}

}  // namespace troupe::api
