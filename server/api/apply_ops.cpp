#include "server/api/json.h"
#include "server/api/ops.h"
#include "shared/core/overloaded.h"

namespace troupe::api {
namespace {

Json result_json(const OpResult& result) {
  const Overloaded to_json{
      [](OpResult::Decimal number) { return json_units::decimal(number.value); },
      [](const Vec3& position) { return json_units::metres(position); },
      [](const auto& plain) { return Json(plain); }};
  Json json = Json::object();
  if (result.item) json["id"] = std::to_string(result.item.value);
  for (const auto& [name, value] : result.values) json[name] = std::visit(to_json, value);
  return json;
}

// An earlier op may have moved the item, so it is looked for only when its turn comes.
Character* holder_of(const Parties& parties, ItemId item) {
  for (const CharacterPtr& owner : parties.owners) {
    if (owner->inventory.find(item) != nullptr) return owner.get();
  }
  for (const auto& [name, named] : parties.named) {
    if (named && (*named)->inventory.find(item) != nullptr) return named->get();
  }
  return nullptr;
}

}  // namespace

Result<Response> apply_ops(World& world, const TransactionRequest& request,
                           const Parties& parties) {
  Transaction transaction(world, {"api", request.reason, request.key});
  Json results = Json::array();
  for (NamedOp next : request.ops) {
    if (auto* transfer = std::get_if<op::Transfer>(&next.op))
      transfer->from = holder_of(parties, transfer->item);
    const Result<OpResult> result =
        parties.named.at(next.character).and_then([&](const CharacterPtr& character) {
          return stage(transaction, *character, next.op);
        });
    if (!result)
      return refuse(result.error().code, "ops[{}]: {}", results.size(), result.error().message);
    if (transaction.changed_items() > max_changed_items) {
      return refuse(Error::too_large,
                    "ops[{}]: A transaction makes, moves or destroys at most {} items. Split it.",
                    results.size(), max_changed_items);
    }
    results.push_back(result_json(*result));
  }
  TROUPE_TRY(transaction.commit());
  return json_response({{"results", results}});
}

}  // namespace troupe::api
