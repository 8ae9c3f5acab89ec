#include "server/api/json.h"
#include "server/api/ops.h"
#include "server/json/ops_json.h"

namespace troupe::api {
namespace {

std::optional<Holding> find_among(const Parties& parties, ItemId item) {
  for (const CharacterPtr& owner : parties.owners) {
    if (const std::optional<Holding> found = find_with(*owner, item)) return found;
  }
  for (const auto& [name, named] : parties.named) {
    if (const std::optional<Holding> found = named ? find_with(**named, item) : std::nullopt)
      return found;
  }
  return std::nullopt;
}

// Each unit that does not stack is an item, so most requests for too many are known before the tick
// is spent on them.
uint64_t fewest_new_items(const Content& content, std::span<const Step> steps) {
  uint64_t items = 0;
  for (const Step& step : steps) {
    const auto* grant = std::get_if<op::Grant>(&step.op);
    const ItemDef* def = grant != nullptr ? content.items.get(grant->like.key) : nullptr;
    if (def != nullptr && stack_cap(*def) == 1)
      items += std::min(grant->like.count, max_granted_items);
  }
  return items;
}

Result<> check_size(uint64_t made, size_t changed) {
  if (made <= max_new_items && changed <= max_changed_items) return {};
  return refuse(Error::too_large,
                "A transaction makes at most {} items, and changes at most {}. Split it.",
                max_new_items, max_changed_items);
}

}  // namespace

Result<TransactionRequest> read_transaction(std::string_view text) {
  Body body(text, {"reason", "ops"});
  TransactionRequest read{.reason = short_text(body["reason"].required(), max_reason_bytes)};
  if (const size_t count = body.length_of("ops"); count > max_ops)
    return refuse(Error::too_large, "ops has {} entries; the limit is {}.", count, max_ops);
  const std::vector<Field> ops = body["ops"].required().list(0, max_ops);
  if (ops.empty()) body["ops"].fail("must have at least one entry");
  OpNeeds needs;
  for (const Field& op : ops) read.steps.push_back(read_step(op, needs));
  read.names = std::move(needs.names);
  read.items = std::move(needs.items);
  TROUPE_TRY(body.check());
  return read;
}

Result<Response> apply_ops(World& world, const TransactionRequest& request,
                           const Parties& parties) {
  TROUPE_TRY(check_size(fewest_new_items(*world.content, request.steps), 0));
  Transaction transaction(world, staff_cause(request.staff, request.reason, request.key));
  transaction.set_patience(Patience::can_move);
  Json results = Json::array();
  const auto named = [&](const std::string& name) {
    return parties.named.at(name).map(
        [](const CharacterPtr& character) { return character.get(); });
  };
  // So that hooks reach those who are not in the world.
  for (const CharacterPtr& owner : parties.owners) transaction.involve(*owner);
  for (const auto& [name, party] : parties.named) {
    if (party) transaction.involve(**party);
  }
  Stager stager(transaction, {named, [&](ItemId item) { return find_among(parties, item); }});
  for (const Step& step : request.steps) {
    const Result<OpResult> result = stager.stage(step);
    if (!result)
      return refuse(result.error().code, "ops[{}]: {}", results.size(), result.error().message);
    TROUPE_TRY(check_size(transaction.new_items(), transaction.changed_items()));
    results.push_back(result_json(*result));
  }
  TROUPE_TRY(transaction.commit());
  return json_response({{"results", results}});
}

}  // namespace troupe::api
