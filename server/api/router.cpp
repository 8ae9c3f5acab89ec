#include "server/api/router.h"

#include "shared/core/utf8.h"

namespace troupe::api {
namespace {

using cluster::Words;

// It never leaves the router.
constexpr const char* elsewhere_header = "Troupe-Elsewhere";
// Together they stay inside the HTTP server's wait for an answer.
constexpr int64_t retry_for_ms = 3000;
constexpr int64_t forward_patience_ms = 6000;
constexpr size_t words_of_request = 8;
constexpr size_t words_of_response = 3;

Response unavailable(std::string why) {
  return error_response({Error::storage_unavailable, std::move(why)});
}

Words words_of(Response response) {
  response.finish();
  Words words = {std::to_string(response.status), std::move(response.content_type),
                 std::move(response.body)};
  for (const auto& [name, value] : response.headers) words.insert(words.end(), {name, value});
  return words;
}

Response response_in(const Words& words) {
  Response response{static_cast<int32_t>(parse_id(words[0]).value_or(500)), words[2], words[1]};
  for (size_t index = words_of_response; index + 1 < words.size(); index += 2)
    response.headers[words[index]] = words[index + 1];
  return response;
}

// Empty unless the content has a resident of that name.
std::string zone_of_resident(const Content& content, const std::string& folded) {
  for (const ResidentDef& resident : content.residents) {
    if (fold_name(resident.name) == folded) return content.zones[resident.zone].key;
  }
  return {};
}

}  // namespace

Response elsewhere(const std::string& what) {
  Response response =
      unavailable(fmt::format("No node has {} just now. Try again.", printable(what)));
  response.headers[elsewhere_header] = what;
  return response;
}

Response elsewhere_or_error(const World& world, const Refusal& refusal) {
  const std::optional<Lack>& lack = world.sharing.lack;
  if (!lack) return error_response(refusal);
  return lack->passes() ? unavailable(refusal.message) : elsewhere(lack->key);
}

struct Router::Errand {
  Request request;
  StaffToken caller;
  std::set<std::string> characters;  // by folded name
  Journey journey;
  Job job;
  Respond respond;
  int64_t began_ms = 0;
};

Router::Router(Engine& engine, cluster::Cluster& cluster, Receive receive)
    : engine_(engine), cluster_(cluster), receive_(std::move(receive)) {
  cluster_.mailbox().on("request", words_of_request, std::bind_front(&Router::take, this));
}

Job Router::routed(const Call& call, const Journey& journey, Job job) {
  const auto errand =
      std::make_shared<Errand>(Errand{call.request, call.caller, {}, journey, std::move(job)});
  for (const std::string& name : call.characters) errand->characters.insert(fold_name(name));
  return [this, errand](Engine& engine, const Respond& respond) {
    errand->respond = respond;
    errand->began_ms = engine.world().now.steady_ms;
    start(errand);
  };
}

// Of the nodes that hold its characters, the first by name runs it. So two requests that need each
// other's characters meet on one node.
void Router::start(const ErrandPtr& errand) {
  const std::string& own_name = cluster_.roster().own_name();
  World& world = engine_.world();
  const std::string& bound_to = errand->journey.bound_to;
  if (!world.sharing.has_peers || errand->characters.empty()) return run_at(errand, own_name);
  const std::string& first = *errand->characters.begin();
  if (first.starts_with('#') && errand->characters.size() == 1 &&
      (bound_to.empty() || bound_to == first))
    return find_by_handle(world, first) != nullptr ? run_at(errand, own_name) : seek(errand, first);
  if (!bound_to.empty()) return run_at(errand, own_name);
  const auto is_here = [&](const std::string& folded) {
    const CharacterPtr held = engine_.registry().in_memory(folded);
    return held && !held->is_borrowed;
  };
  if (std::ranges::all_of(errand->characters, is_here)) return run_at(errand, own_name);

  const auto first_holder = [names = errand->characters](Queries& store) -> Result<std::string> {
    std::set<std::string> holders;
    for (const std::string& folded : names) {
      Result<std::string> holder = store.holder_of({Claim::Kind::character, folded});
      TROUPE_TRY(holder);
      if (!holder->empty()) holders.insert(std::move(*holder));
    }
    return holders.empty() ? "" : *holders.begin();
  };
  engine_.batcher().store().ask<std::string>(first_holder, [this, errand](
                                                               const Result<std::string>& holder) {
    if (!holder) return try_again(errand, error_response(holder.error()));
    const std::string home =
        zone_of_resident(*engine_.world().content, *errand->characters.begin());
    run_at(errand, holder->empty() && !home.empty() ? cluster_.roster().holder_of(home) : *holder);
  });
}

// A node that has sent it on is not sent it back. It then runs here, and fetches what it needs.
void Router::run_at(const ErrandPtr& errand, const std::string& node) {
  if (!node.empty() && node != cluster_.roster().own_name() &&
      !errand->journey.visited.contains(node))
    return forward(errand, node, "");
  errand->job(engine_, std::bind_front(&Router::finish, this, errand));
}

void Router::finish(const ErrandPtr& errand, Response response) {
  if (const auto what = response.headers.extract(elsewhere_header))
    return seek(errand, what.mapped());
  response.status == 503 ? try_again(errand, std::move(response))
                         : errand->respond(std::move(response));
}

void Router::seek(const ErrandPtr& errand, const std::string& what) {
  const cluster::Roster& roster = cluster_.roster();
  const std::string& bound_to = errand->journey.bound_to;
  World& world = engine_.world();
  if (!bound_to.empty() && bound_to != what &&
      (world.serves(bound_to) || find_by_handle(world, bound_to) != nullptr)) {
    return errand->respond(error_response(
        {Error::bad_request,
         fmt::format(
             "{} and {} are on different nodes, so one request cannot reach both. Split it.",
             printable(bound_to), printable(what))}));
  }
  if (what.starts_with('@')) return forward(errand, what.substr(1), what);
  if (!what.starts_with('#')) {
    const std::string node = cluster_.holder_of_zone(what).value_or("");
    if (!node.empty() && node != roster.own_name() && bound_to != what)
      return forward(errand, node, what);
    Response unserved = elsewhere(what);
    unserved.headers.erase(elsewhere_header);
    // The node that sent it here looks again.
    return bound_to == what && node != roster.own_name() ? errand->respond(std::move(unserved))
                                                         : try_again(errand, std::move(unserved));
  }
  // Nothing records where a creature is, so each node is asked in turn.
  for (const Node& node : roster.view().nodes) {
    const bool was_asked = node.name == roster.own_name() ||
                           (bound_to == what && errand->journey.visited.contains(node.name));
    if (!was_asked && roster.responsive(node.name) != nullptr)
      return forward(errand, node.name, what);
  }
  const int32_t status = errand->request.target.starts_with("/v1/characters/") ? 404 : 422;
  errand->respond(error_response(
      status, {Error::not_found, fmt::format("There is no creature {}.", printable(what))}));
}

void Router::forward(const ErrandPtr& errand, const std::string& node,
                     const std::string& bound_to) {
  if (cluster_.roster().responsive(node) == nullptr)
    return try_again(errand, unavailable(fmt::format("The node {} is not answering. Try again.",
                                                     printable(node))));
  const Request& request = errand->request;
  const StaffToken& caller = errand->caller;
  Words words = {request.method, request.target, request.idempotency_key, request.body,
                 caller.name,    caller.digest,  caller.scopes,           bound_to};
  if (bound_to == errand->journey.bound_to)
    words.insert(words.end(), errand->journey.visited.begin(), errand->journey.visited.end());
  cluster_.mailbox().ask(node, "request", std::move(words), forward_patience_ms,
                         [this, errand, node](const std::optional<Words>& answer) {
                           if (answer && answer->size() >= words_of_response)
                             return finish(errand, response_in(*answer));
                           errand->respond(unavailable(fmt::format(
                               "The node {} did not answer, so this may or may not have taken "
                               "effect. Send it again with the same Idempotency-Key.",
                               node)));
                         });
}

void Router::try_again(const ErrandPtr& errand, Response response) {
  World& world = engine_.world();
  if (!check_serving(engine_) || world.now.steady_ms - errand->began_ms >= retry_for_ms)
    return errand->respond(std::move(response));
  // A random wait, so that two which keep undoing each other fall out of step.
  cluster_.after_ticks(world.random.between(1, 4), [this, errand, response = std::move(response)] {
    const auto again = [this, errand, response](Engine& engine) {
      check_serving(engine) ? start(errand) : errand->respond(response);
    };
    if (!engine_.post(again)) errand->respond(response);
  });
}

void Router::take(const cluster::Mailbox::Mail& mail) {
  const Words& words = mail.words;
  Journey journey{{words.begin() + words_of_request, words.end()}, words[7]};
  journey.visited.insert(mail.from);
  receive_({words[0], words[1], words[2], words[3]}, {words[4], words[5], words[6]}, journey,
           [reply = mail.reply](Response response) { reply(words_of(std::move(response))); });
}

}  // namespace troupe::api
