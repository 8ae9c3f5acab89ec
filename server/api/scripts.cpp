// What the game's scripts have registered, cost and got wrong.

#include "server/api/console.h"
#include "server/api/json.h"

namespace troupe::api {
namespace {

Json seconds_json(int64_t time_ns) {
  return json_units::decimal(time_ns / 1000, 1'000'000);
}

Json scripts_json(const Scripts& scripts) {
  Json handlers = Json::array();
  for (const HandlerCounts& handler : scripts.handlers()) {
    handlers.push_back({{"kind", handler.kind},
                        {"name", handler.name},
                        {"file", handler.file},
                        {"line", handler.line},
                        {"calls", handler.calls},
                        {"errors", handler.errors},
                        {"seconds", seconds_json(handler.time_ns)}});
  }
  const ScriptTotals& totals = scripts.totals();
  Json errors = Json::array();
  for (const auto& [place, error] : totals.by_line) {
    errors.push_back({{"file", error.file},
                      {"line", error.line},
                      {"count", error.count},
                      {"at", timestamp(error.at_ms)},
                      {"during", error.during},
                      {"message", error.message}});
  }
  return {{"totals",
           {{"calls", totals.calls},
            {"errors", totals.errors},
            {"seconds", seconds_json(totals.time_ns)},
            {"ticks_over_budget", totals.ticks_over_budget}}},
          {"handlers", handlers},
          {"errors", errors}};
}

}  // namespace

Result<Job> show_scripts(const Call& /*call*/) {
  return [](Engine& engine, const Respond& respond) {
    respond(json_response(scripts_json(engine.scripts())));
  };
}

}  // namespace troupe::api
