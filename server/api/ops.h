#pragma once

#include <map>
#include <string>
#include <vector>

#include "server/api/http.h"
#include "server/engine/registry.h"
#include "server/world/ops.h"

// A transaction over HTTP: its ops as JSON names them, and their results as JSON.
namespace troupe::api {

inline constexpr size_t max_ops = 1000;
// More would hold up a tick.
inline constexpr size_t max_changed_items = 12'000;

struct NamedOp {
  std::string character;  // to whom it is done
  Op op;
};

struct TransactionRequest {
  std::string key;
  std::string reason;
  std::vector<NamedOp> ops;
};

// Checks the form alone. Gives `bad_request`, or `too_large` for too many ops.
Result<TransactionRequest> read_transaction(std::string_view text);

// Everyone whom a transaction touches, held in memory.
struct Parties {
  std::map<std::string, Result<CharacterPtr>> named;  // as the ops spell them
  std::vector<CharacterPtr> owners;                   // of the items to transfer
};

// Carries out every op, or none.
Result<Response> apply_ops(World& world, const TransactionRequest& request, const Parties& parties);

}  // namespace troupe::api
