#include <map>

#include "server/api/json.h"
#include "server/api/reloader.h"
#include "server/api/routes.h"
#include "server/api/survey.h"

namespace troupe::api {
namespace {

Json diagnostics_json(const std::vector<Diagnostic>& diagnostics) {
  Json list = Json::array();
  for (const auto& [file, line, message] : diagnostics)
    list.push_back({{"file", file}, {"line", line}, {"message", message}});
  return list;
}

Response invalid_content(const std::vector<Diagnostic>& errors) {
  const std::string message =
      fmt::format("The content has {} {}, so the old stays in force. {}", errors.size(),
                  errors.size() == 1 ? "error" : "errors", describe(errors.front()));
  return json_response({{"error", name_of(Error::bad_request)},
                        {"message", message},
                        {"errors", diagnostics_json(errors)}},
                       422);
}

Json changes_json(const std::vector<Impact>& impacts) {
  Json changes = Json::array();
  for (const Impact& impact : impacts) {
    Json& change = changes.emplace_back(Json{{"kind", impact.kind}});
    if (impact.item) change["id"] = std::to_string(impact.item.value);
    if (!impact.key.empty()) change["key"] = impact.key;
    change["message"] = impact.message;
  }
  return changes;
}

Json affected_json(const Affected& affected) {
  return {{"name", affected.name},
          {"online", affected.online},
          {"changes", changes_json(affected.impacts)}};
}

// What a zone stores is no character's, so the survey does not meet it.
Json affected_zones_json(const World& world, const Content& next) {
  std::map<std::string, std::pair<Properties, std::vector<InChest>>> stores;
  for (const auto& [zone, values] : world.zone_properties) stores[zone].first = values;
  for (const auto& [place, chest] : world.zone_chests.by_place) {
    if (chest.inventory.size() > 0) stores[place.first].second.push_back(chest.holder);
  }
  Json zones = Json::array();
  for (const auto& [zone, stored] : stores) {
    const std::vector<Impact> impacts =
        impacts_of_zone(*world.content, next, stored.first, stored.second);
    if (!impacts.empty()) zones.push_back({{"key", zone}, {"changes", changes_json(impacts)}});
  }
  return zones;
}

Json report_json(Json json, const Survey& survey) {
  Json& affected = json["affected"] = Json::array();
  for (const Affected& each : survey.affected) affected.push_back(affected_json(each));
  json["complete"] = !survey.resume_after;
  json["next"] = survey.resume_after ? Json(*survey.resume_after) : Json();
  return json;
}

Response report(const Json& summary, Survey survey) {
  return later_json_response([summary, survey = std::make_shared<const Survey>(std::move(survey))] {
    return report_json(summary, *survey);
  });
}

// Under the old content.
void review(Engine& engine, const LoadedContent& loaded, bool dry_run, const std::string& after,
            const Respond& respond) {
  if (!loaded.pack) return respond(invalid_content(loaded.errors));
  const bool changed = loaded.pack->whole_hash != engine.pack().whole_hash;
  Json summary = {{"dry_run", dry_run},
                  {"changed", changed},
                  {"hash", fmt::format("{:016x}", loaded.pack->hash)},
                  {"warnings", diagnostics_json(loaded.warnings)},
                  {"affected_zones", affected_zones_json(engine.world(), *loaded.pack->content)}};
  if (engine.world().content->least_protocol < 2 && summary["affected_zones"].empty())
    summary.erase("affected_zones");
  if (!changed) return respond(report(summary, {}));
  survey_characters(engine, loaded.pack->content, after, [respond, summary](Survey survey) {
    respond(report(summary, std::move(survey)));
  });
}

}  // namespace

Result<Job> reload_content(Reloader& reloader, const Call& call) {
  TROUPE_TRY(Body(call.request.body, {}).check());
  const Result<bool> dry_run = call.flag("dry_run");
  TROUPE_TRY(dry_run);
  return [&reloader, dry_run = *dry_run, after = fold_name(call.parameter("after")),
          cause = staff_cause(call.caller.name, "reload")](Engine& /*engine*/,
                                                           const Respond& respond) {
    reloader.read(
        [=](Engine& engine, const LoadedContent& loaded) {
          if (dry_run || !loaded.pack) {
            review(engine, loaded, dry_run, after, respond);
          } else {
            // The answer says that the content is in force, and players may have to download it
            // first.
            review(engine, loaded, dry_run, after, [&engine, respond](const Response& response) {
              engine.after_switch([respond, response] { respond(response); });
            });
          }
          if (!dry_run) put_in_force(engine, loaded, cause);
        },
        dry_run);
  };
}

}  // namespace troupe::api
