#include "server/api/json.h"
#include "server/api/ops.h"
#include "shared/core/overloaded.h"

namespace troupe::api {
namespace {

Json result_json(const OpResult& result) {
  const Overloaded to_json{
      [](OpResult::Decimal number) { return json_units::decimal(number.value); },
      [](const Vec3& position) { return json_units::metres(position); },
      [](const PropertyValue& value) { return json_units::property(value); },
      [](const auto& plain) { return Json(plain); }};
  Json json = Json::object();
  if (result.item) json["id"] = std::to_string(result.item.value);
  for (const auto& [name, value] : result.values) json[name] = std::visit(to_json, value);
  return json;
}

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
  const auto named = [&](const std::string& name) {
    return parties.named.at(name).map(
        [](const CharacterPtr& character) { return character.get(); });
  };
  Stager stager(transaction, {named, [&](ItemId item) { return holder_of(parties, item); }});
  for (const Step& step : request.steps) {
    const Result<OpResult> result = stager.stage(step);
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
