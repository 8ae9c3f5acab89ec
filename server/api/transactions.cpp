#include <memory>

#include "server/api/idempotency.h"
#include "server/api/parties.h"
#include "server/api/router.h"
#include "server/api/routes.h"

namespace troupe::api {
namespace {

void gather_and_apply(Engine& engine, const std::shared_ptr<const TransactionRequest>& request,
                      const Respond& respond) {
  gather_parties(engine, *request, [&engine, request, respond](const Result<Parties>& all) {
    if (!all) return respond(error_response(all.error()));
    if (!all->remote_zone.empty()) return respond(elsewhere(all->remote_zone));
    engine.world().sharing.lack.reset();
    const Result<Response> done =
        admit_change(engine).and_then([&] { return apply_ops(engine.world(), *request, *all); });
    respond(done ? *done : elsewhere_or_error(engine.world(), done.error()));
  });
}

}  // namespace

Result<Job> run_transaction(const Call& call) {
  const Result<std::string> key = read_idempotency_key(call.request.idempotency_key);
  TROUPE_TRY(key);
  Result<TransactionRequest> read = read_transaction(call.request.body);
  TROUPE_TRY(read);
  call.characters = read->names;
  read->key = *key;
  read->staff = call.caller.name;
  // Shared, so that the world's thread never copies a thousand ops.
  const auto request = std::make_shared<const TransactionRequest>(std::move(*read));
  return [request](Engine& engine, const Respond& respond) {
    gather_parties(engine, *request, [&engine, request, respond](const Result<Parties>& all) {
      if (!all) return respond(error_response(all.error()));
      // Many can become ready in one tick, so each waits for the share that tasks have. It holds
      // its parties in memory meanwhile, and then gathers them again, since items may have moved.
      const auto apply = [request, respond, held = *all](Engine& ready) {
        gather_and_apply(ready, request, respond);
      };
      if (!engine.post(apply, TaskQueue::Kind::change))
        respond(error_response({Error::rate_limited, "Too many changes are waiting. Try again."}));
    });
  };
}

}  // namespace troupe::api
