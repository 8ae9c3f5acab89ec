#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "server/api/http.h"
#include "server/engine/registry.h"
#include "server/world/ops.h"

// A transaction over HTTP: its ops as JSON names them, and their results as JSON.
namespace troupe::api {

inline constexpr size_t max_ops = 1000;
// It bounds memory, and is more than 1,000 transfers of a full backpack of the village.
inline constexpr size_t max_changed_items = 250'000;

struct TransactionRequest {
  std::string staff;
  std::string key;
  std::string reason;
  std::vector<Step> steps;
  // Who must be in memory for it: these characters, and whoever holds these items.
  std::set<std::string> names;
  std::set<ItemId> items;
};

// Checks the form alone. Gives `bad_request`, or `too_large` for too many ops.
Result<TransactionRequest> read_transaction(std::string_view text);

// Everyone whom a transaction touches, held in memory.
struct Parties {
  std::map<std::string, Result<CharacterPtr>> named;  // as the ops spell them
  std::vector<CharacterPtr> owners;                   // of the items that it finds by id
  std::vector<std::shared_ptr<void>> pins;            // on their accounts' chests
  std::string remote_zone;  // whose chest has such an item, on another node
};

// Carries out every op, or none.
Result<Response> apply_ops(World& world, const TransactionRequest& request, const Parties& parties);

}  // namespace troupe::api
