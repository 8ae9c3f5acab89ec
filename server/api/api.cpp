#include "server/api/api.h"

#include <algorithm>
#include <utility>

#include "server/api/console.h"
#include "server/api/json.h"
#include "server/api/routes.h"
#include "server/auth/digest.h"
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
    if (const auto* cluster = cluster::Cluster::of(engine);
        cluster != nullptr && cluster->is_draining())
      return respond(error_response({Error::shutting_down, "The node is draining."}));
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

Job answered_once_swept(Job job) {
  return [job = std::move(job)](Engine& engine, const Respond& respond) {
    job(engine, [&engine, respond](Response response) {
      if (is_transient(response)) return respond(std::move(response));
      engine.sweeper().after_sweep([respond, response = std::move(response)](bool is_done) mutable {
        if (!is_done && response.status == 200) response.status = 202;
        respond(std::move(response));
      });
    });
  };
}

Job answered_once_shared(Job job) {
  return [job = std::move(job)](Engine& engine, const Respond& respond) {
    job(engine, [&engine, respond](Response response) {
      if (response.status >= 300) return respond(std::move(response));
      cluster::Cluster::of(engine)->after_others(
          [respond, response = std::move(response)] { respond(response); });
    });
  };
}

}  // namespace

Api::Api(Engine& engine, Reloader& reloader, std::string_view admin_token,
         const std::vector<StaffToken>& tokens, const Node& self)
    : engine_(engine),
      idempotency_(engine),
      staff_(std::make_shared<Staff>(admin_token, tokens)),
      streams_(engine.batcher().store()) {
  using enum Scope;
  using Read = decltype(Route::read);
  const auto changing = [](std::string_view method, std::string_view path, Scope scope, Read reader,
                           std::vector<std::string_view> parameters = {}) {
    return Route{.method = method,
                 .path = path,
                 .scope = scope,
                 .parameters = std::move(parameters),
                 .read = std::move(reader),
                 .changes = true};
  };
  const auto shared = [](Route route) {
    route.awaits_nodes = true;
    return route;
  };
  const auto reload = [&reloader](const Call& call) { return reload_content(reloader, call); };
  const auto describe = [] { return Response{.body = std::string(openapi_document())}; };
  for (const Route& route : std::initializer_list<Route>{
           {.method = "GET", .path = "/healthz", .answer = all_well},
           {.method = "GET", .path = "/openapi.json", .answer = describe},
           {.method = "GET",
            .path = "/v1",
            .scope = any,
            .answer = [this] { return list_routes(); }},
           {.method = "GET",
            .path = "/readyz",
            .read = check_ready,
            .despite_trouble = true,
            .kind = TaskQueue::Kind::probe},
           {"GET", "/v1/characters", read, {"q", "deleted", "after", "limit"}, search_characters},
           changing("POST", "/v1/characters", transact, create_character),
           {"GET", "/v1/characters/{name}", read, {}, show_character},
           changing("PATCH", "/v1/characters/{name}", moderate, change_character),
           changing("DELETE", "/v1/characters/{name}", moderate, delete_character),
           changing("POST", "/v1/characters/{name}/undelete", moderate, undelete_character),
           changing("POST", "/v1/characters/{name}/rollback", transact, roll_back_character,
                    {"dry_run"}),
           changing("POST", "/v1/characters/{name}/commands", transact, command_npc),
           changing("POST", "/v1/characters/{name}/kick", moderate, kick_character),
           {"GET", "/v1/accounts/{account}", read, {}, show_account},
           {"GET", "/v1/accounts/{account}/export", admin, {}, export_account},
           {.method = "DELETE",
            .path = "/v1/accounts/{account}",
            .scope = admin,
            .read = erase_account,
            .changes = true,
            .awaits_sweep = true},
           {"GET", "/v1/bans", read, {"after", "limit"}, list_bans},
           shared(changing("POST", "/v1/bans", moderate, add_ban)),
           shared(changing("DELETE", "/v1/bans/{account}", moderate, lift_ban)),
           changing("POST", "/v1/announcements", moderate, announce_text),
           changing("POST", transactions_path, transact, run_transaction),
           {"GET", "/v1/items/{id}", read, {"after", "limit"}, show_item},
           {"GET", "/v1/ledger", read, {"after", "limit", "kinds"}, show_ledger},
           {"GET", "/v1/events", read, {"after", "kinds", "character"}, stream_events},
           {"GET", "/v1/actions", read, {"actor", "after", "limit"}, list_actions},
           {.method = "GET",
            .path = "/v1/me",
            .scope = any,
            .read = show_caller,
            .despite_trouble = true},
           {"GET", "/v1/nodes", read, {}, std::bind_front(list_nodes, self)},
           {"POST", "/v1/nodes/{node}/drain", admin, {}, std::bind_front(drain_node, self)},
           {"GET", "/v1/tokens", admin, {}, list_tokens},
           shared(changing("POST", "/v1/tokens", admin, make_token)),
           shared(changing("DELETE", "/v1/tokens/{token}", admin, end_token)),
           shared(changing("POST", "/v1/content/reload", content, reload, {"dry_run", "after"}))}) {
    add(route);
  }
  add_console_routes(*this);
  if (auto* cluster = cluster::Cluster::of(engine)) {
    router_.emplace(engine, *cluster, std::bind_front(&Api::dispatch, this));
    cluster->on_tokens(std::bind_front(&Staff::replace, staff_));
  }
}

void Api::add(Route route) {
  TROUPE_ASSERT(route.scope.has_value() == http::needs_token(route.path));
  routes_.push_back(std::move(route));
}

void Api::handle(const Request& request, const Respond& respond) {
  if (const auto target = http::parse_target(request.target); !target)
    return respond(error_response(400, target.error()));
  const Result<StaffToken> caller =
      http::needs_token(request.target) ? staff_->identify(request.authorization) : StaffToken{};
  if (!caller) return respond(error_response(caller.error()));
  dispatch(request, *caller, {}, respond);
}

void Api::dispatch(const Request& request, const StaffToken& caller, const Journey& journey,
                   const Respond& respond) {
  const Result<http::Target> target = http::parse_target(request.target);
  if (!target) return respond(error_response(400, target.error()));
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  std::string allowed;
  for (const Route& route : routes_) {
    const std::optional<std::string> subject = match(route.path, target->segments);
    if (!subject) continue;
    if (route.method == method)
      return run(route, {request, *subject, target->query, caller, staff_, streams_}, journey,
                 respond);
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

void Api::run(const Route& route, const Call& call, const Journey& journey,
              const Respond& respond) {
  // Probes and browsers add parameters of their own to the pages outside /v1.
  if (route.scope) {
    if (const Result<> allowed = check_scope(call.caller, *route.scope); !allowed)
      return respond(error_response(allowed.error()));
    if (const Result<> known = check_parameters(route, call); !known)
      return respond(error_response(400, known.error()));
  }
  TROUPE_ASSERT(!route.answer != !route.read);
  if (route.answer) return respond(route.answer());
  Result<Job> job = read_call(route, call);
  if (job && route.changes) job = answered_once_stored(route, call, std::move(*job));
  if (job && route.awaits_sweep) job = answered_once_swept(std::move(*job));
  if (job && router_ && route.awaits_nodes) job = answered_once_shared(std::move(*job));
  if (job && router_ && route.scope) {
    if (route.path.find("{name}") != route.path.npos) call.characters.insert(call.subject);
    job = router_->routed(call, journey, std::move(*job));
  }
  // The node that it came to has checked its token, which may be that node's own.
  if (job)
    return post(std::move(*job), route, journey.visited.empty() ? call.caller : StaffToken{},
                respond);
  const Error code = job.error().code;
  if (code == Error::forbidden) return respond(error_response(job.error()));
  const int32_t status = code == Error::bad_request ? 400 : code == Error::unknown ? 500 : 422;
  respond(error_response(status, job.error()));
}

Result<Job> Api::answered_once_stored(const Route& route, const Call& call, Job job) {
  // A dry run's answer is not kept, so that the real one can follow under the same key.
  if (call.request.idempotency_key.empty() || call.parameter("dry_run") == "true") {
    return [job = std::move(job)](Engine& engine, const Respond& respond) {
      job(engine, [&engine, respond](Response response) {
        respond_once_stored(engine, respond, std::move(response));
      });
    };
  }
  Result<std::string> key = read_idempotency_key(call.request.idempotency_key);
  TROUPE_TRY(key);
  // No key holds a newline, so each route's are apart, and apart from the transactions'. The
  // subject is hashed, since the key outlives an erasure.
  if (route.path != transactions_path) {
    const std::string subject =
        route.path.find("{name}") != route.path.npos ? fold_name(call.subject) : call.subject;
    key = fmt::format("{}\n{} {}\n{}", *key, route.method, route.path, sha256_hex(subject));
  }
  return [this, key = *key, digest = Body(call.request.body, {}).digest(), job = std::move(job)](
             Engine& /*engine*/, const Respond& respond) {
    idempotency_.run(key, digest, job, respond);
  };
}

void Api::post(Job job, const Route& route, const StaffToken& caller, const Respond& respond) {
  // A job that responded twice would free a place in the queue that it does not hold, and one that
  // never did would keep its place for ever. Jobs copy their callback, so the copies share a count.
  const Respond finish = [this, respond, responses = std::make_shared<int>()](Response response) {
    ++*responses;
    TROUPE_ASSERT(*responses == 1 && unanswered_ > 0);
    --unanswered_;
    respond(std::move(response));
  };
  // The server's state is judged when the job's turn comes, since only that thread may read it.
  auto task = [this, job = std::move(job), despite_trouble = route.despite_trouble, caller,
               finish](Engine& engine) {
    if (!caller.name.empty() && !staff_->still_holds(caller))
      return finish(error_response({Error::unauthorized, "The token has been ended."}));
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
