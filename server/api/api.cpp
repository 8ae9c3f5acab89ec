#include "server/api/api.h"

#include <algorithm>
#include <utility>

#include "server/api/console.h"
#include "server/api/json.h"
#include "server/api/routes.h"
#include "server/engine/log.h"

namespace troupe::api {
namespace {

// Those that their callers have given up on count until the disk lets them finish.
constexpr size_t max_unanswered = 512;
constexpr size_t spare_for_probes = 32;
constexpr std::string_view transactions_path = "/v1/transactions";

Response all_well() {
  return json_response({{"ok", true}});
}

// It needs no token, so it does not give the store's own words, which may hold a path.
Result<Job> check_ready(const Call& /*call*/) {
  return [](Engine& engine, const Respond& respond) {
    if (Result<> serving = check_serving(engine); !serving) {
      if (serving.error().code == Error::storage_unavailable)
        serving.error().message = "The server cannot save just now. Its log says why.";
      return respond(error_response(serving.error()));
    }
    respond(json_response({{"ok", true}, {"wal_bytes", engine.batcher().progress().wal_bytes}}));
  };
}

// Gives the subject, which is empty for a path that has none.
std::optional<std::string> match(std::string_view path, const std::vector<std::string>& segments) {
  const std::vector<std::string> pattern = http::parse_target(path)->segments;
  if (pattern.size() != segments.size()) return std::nullopt;
  std::string subject;
  for (size_t index = 0; index < pattern.size(); ++index) {
    if (pattern[index].starts_with('{')) {
      subject = segments[index];
    } else if (pattern[index] != segments[index]) {
      return std::nullopt;
    }
  }
  return subject;
}

Response no_such_route(const Request& request, const std::string& allowed) {
  const std::string path = printable(request.target.substr(0, request.target.find('?')), 128);
  if (allowed.empty())
    return error_response(404, {Error::not_found, fmt::format("There is no route {}.", path)});
  Response response = error_response(
      405, {Error::bad_request,
            fmt::format("{} takes {}, not {}.", path, allowed, printable(request.method))});
  response.headers["Allow"] = allowed;
  return response;
}

Result<> check_parameters(const Api::Route& route, const Call& call) {
  for (const auto& [name, value] : call.query) {
    if (std::find(route.parameters.begin(), route.parameters.end(), name) == route.parameters.end())
      return refuse(Error::bad_request, "{} is not a parameter of this route.", printable(name));
  }
  return {};
}

// Reading touches nothing of the world, so a failure in it need not stop the server.
Result<Job> read_call(const Api::Route& route, const Call& call) {
  try {
    return route.read(call);
  } catch (const std::exception& thrown) {
    log(Severity::error, "an HTTP request failed inside the server: {}", thrown.what());
    return refuse(Error::unknown, "The server failed on this request.");
  }
}

}  // namespace

Api::Api(Engine& engine, Reloader& reloader) : engine_(engine), idempotency_(engine) {
  const auto changing = [](std::string_view method, std::string_view path, auto read) {
    return Route{.method = method, .path = path, .read = read, .changes = true};
  };
  const auto reload = [&reloader](const Call& call) { return reload_content(reloader, call); };
  const auto describe = [] { return Response{.body = std::string(openapi_document())}; };
  routes_ = {
      {.method = "GET", .path = "/healthz", .answer = all_well},
      {.method = "GET", .path = "/openapi.json", .answer = describe},
      {.method = "GET", .path = "/v1", .answer = [this] { return list_routes(); }},
      {.method = "GET",
       .path = "/readyz",
       .read = check_ready,
       .despite_trouble = true,
       .kind = TaskQueue::Kind::probe},
      {"GET", "/v1/characters", {"q", "after", "limit"}, search_characters},
      changing("POST", "/v1/characters", create_character),
      {"GET", "/v1/characters/{name}", {}, show_character},
      changing("POST", "/v1/characters/{name}/commands", command_npc),
      changing("POST", "/v1/characters/{name}/kick", kick_character),
      {"GET", "/v1/bans", {"after", "limit"}, list_bans},
      changing("POST", "/v1/bans", add_ban),
      changing("DELETE", "/v1/bans/{account}", lift_ban),
      changing("POST", transactions_path, run_transaction),
      {"GET", "/v1/items/{id}", {"after", "limit"}, show_item},
      {"GET", "/v1/ledger", {"after", "limit", "kinds"}, show_ledger},
      {"POST", "/v1/content/reload", {"dry_run", "after"}, reload},
  };
  add_console_routes(*this);
}

void Api::handle(const Request& request, const Respond& respond) {
  const Result<http::Target> target = http::parse_target(request.target);
  if (!target) return respond(error_response(400, target.error()));
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  std::string allowed;
  for (const Route& route : routes_) {
    const std::optional<std::string> subject = match(route.path, target->segments);
    if (!subject) continue;
    if (route.method == method) return run(route, {request, *subject, target->query}, respond);
    allowed += fmt::format("{}{}", allowed.empty() ? "" : ", ", route.method);
  }
  respond(no_such_route(request, allowed));
}

Response Api::list_routes() const {
  Json routes = Json::array();
  for (const Route& route : routes_) {
    routes.push_back(
        {{"method", route.method}, {"path", route.path}, {"parameters", route.parameters}});
  }
  return json_response({{"routes", routes}});
}

void Api::run(const Route& route, const Call& call, const Respond& respond) {
  // Probes and browsers add parameters of their own to the pages outside /v1.
  if (http::needs_token(route.path)) {
    if (const Result<> known = check_parameters(route, call); !known)
      return respond(error_response(400, known.error()));
  }
  TROUPE_ASSERT(!route.answer != !route.read);
  if (route.answer) return respond(route.answer());
  Result<Job> job = read_call(route, call);
  if (job && route.changes) job = answered_once_stored(route, call, std::move(*job));
  if (job) return post(std::move(*job), route, respond);
  const Error code = job.error().code;
  const int32_t status = code == Error::bad_request ? 400 : code == Error::unknown ? 500 : 422;
  respond(error_response(status, job.error()));
}

Result<Job> Api::answered_once_stored(const Route& route, const Call& call, Job job) {
  if (call.request.idempotency_key.empty()) {
    return [job = std::move(job)](Engine& engine, const Respond& respond) {
      job(engine, [&engine, respond](Response response) {
        respond_once_stored(engine, respond, std::move(response));
      });
    };
  }
  Result<std::string> key = read_idempotency_key(call.request.idempotency_key);
  TROUPE_TRY(key);
  // No key holds a newline, so each route's are apart, and apart from the transactions'.
  if (route.path != transactions_path) {
    const std::string subject =
        route.path.find("{name}") != route.path.npos ? fold_name(call.subject) : call.subject;
    key = fmt::format("{}\n{} {}\n{}", *key, route.method, route.path, percent_encoded(subject));
  }
  return [this, key = *key, digest = Body(call.request.body, {}).digest(), job = std::move(job)](
             Engine& /*engine*/, const Respond& respond) {
    idempotency_.run(key, digest, job, respond);
  };
}

void Api::post(Job job, const Route& route, const Respond& respond) {
  // A job that responded twice would free a place in the queue that it does not hold, and one that
  // never did would keep its place for ever. Jobs copy their callback, so the copies share a count.
  const Respond finish = [this, respond, responses = std::make_shared<int>()](Response response) {
    ++*responses;
    TROUPE_ASSERT(*responses == 1 && unanswered_ > 0);
    --unanswered_;
    respond(std::move(response));
  };
  // The server's state is judged when the job's turn comes, since only that thread may read it.
  auto task = [job = std::move(job), despite_trouble = route.despite_trouble,
               finish](Engine& engine) {
    if (const Result<> serving = check_serving(engine); !serving && !despite_trouble)
      return finish(error_response(serving.error()));
    job(engine, finish);
  };
  // A backend that fills the queue must not make the server look dead.
  const size_t most =
      max_unanswered + (route.kind == TaskQueue::Kind::probe ? spare_for_probes : 0);
  if (++unanswered_ <= most && engine_.post(std::move(task), route.kind)) return;
  finish(error_response(
      {Error::rate_limited,
       fmt::format("The limit of {} requests are waiting. Try again.", max_unanswered)}));
}

}  // namespace troupe::api
