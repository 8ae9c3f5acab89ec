#include "tests/sim/backend.h"

#include <algorithm>

#include "tests/sim/errands.h"

namespace troupe::sim {
namespace {

constexpr int64_t backend_patience_ms = 700;

}  // namespace

void Backend::start_call(const std::string& player, const std::string& other) {
  const std::string key = fmt::format("call-{}", calls_.size());
  Call& call = calls_.emplace_back();
  const auto post = [&](const char* kind, std::string target, std::string body) {
    call.kind = kind;
    call.request = {"POST", std::move(target), key, std::move(body)};
  };
  const bool has_keep = model_.recipes().least_protocol > 1;
  const uint32_t roll = calls_.size() == 1 ? 0 : run_.random.between(1, has_keep ? 36 : 20);
  if (roll == 0) {
    post("create", "/v1/characters", R"({"name": "Zed", "npc": true})");
  } else if (roll <= 8 || roll > 20) {
    Errand errand = fleet_.is_cluster() && roll > 32 ? summons_for(run_, player)
                    : has_keep && roll > 2 ? choose_errand(run_, model_.book(), player, other)
                                           : gift_for(player);
    post("transaction", "/v1/transactions",
         fmt::format(R"({{"reason": "{}", "ops": [{}]}})", errand.reason, errand.ops));
    call.reason = errand.reason;
    model_.on_promise(key, std::move(errand.promise));
  } else if (roll <= 13) {
    post("command", "/v1/characters/Zed/commands", R"({"line": "put log root 1"})");
  } else if (roll == 14) {
    post("kick", fmt::format("/v1/characters/{}/kick", player), "");
  } else {
    call.kind = "read";
    call.request = {"GET", "/v1/characters/" + player};
  }
}

void Backend::send_due() {
  for (Call& call : calls_) {
    Server* server = call.done || run_.now_ms < call.due_ms ? nullptr : fleet_.any_server();
    if (server == nullptr) continue;
    call.due_ms = run_.now_ms + run_.random.between(1, backend_patience_ms);
    http::Request request = call.request;
    request.authorization = admin_authorization;
    if (!request.idempotency_key.empty() && run_.random.one_in(2))
      request.idempotency_key = '"' + request.idempotency_key + '"';
    run_.trace("backend: sends {} {}", call.kind, request.idempotency_key);
    server->api().handle(request, [this, &call](http::Response response) {
      response.finish();
      on_response(call, response);
    });
  }
}

void Backend::on_response(Call& call, const http::Response& response) {
  const std::string& key = call.request.idempotency_key;
  run_.trace("backend: {} {} gives {}", call.kind, key, response.status);
  if (api::is_transient(response)) return run_.count("backend: put off");
  if (response.status >= 300 && response.status != 404 && response.status != 422)
    run_.fail("protocol", "the backend's {} gave {}", call.kind, response.body);
  if (key.empty()) {
    check_shown_items(response.body);
    call.done = true;
  } else if (model_.stored_answer(key) != response.body) {
    run_.fail("acknowledged", "the backend's {} was answered, but the disk does not say so", key);
  } else if (call.answer) {
    call.done = true;
    return run_.count("backend: replayed");
  }
  call.answer = response;
  if (response.status >= 300) return;
  run_.count("backend: " + call.kind);
  if (!call.reason.empty()) run_.count("errand: " + call.reason);
}

void Backend::check_shown_items(const std::string& body) {
  constexpr std::string_view mark = R"("id":")";
  for (size_t at = 0; (at = body.find(mark, at)) != std::string::npos;) {
    at += mark.size();
    const ItemId item{std::stoull(body.substr(at, 20))};
    if (!model_.book().has_stored(item))
      run_.fail("acknowledged", "the backend is shown item {}, which is not on disk", item.value);
  }
}

bool Backend::is_at_rest() const {
  return std::all_of(calls_.begin(), calls_.end(), [](const Call& call) { return call.done; });
}

}  // namespace troupe::sim
