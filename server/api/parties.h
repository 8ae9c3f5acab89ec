#pragma once

#include <functional>
#include <vector>

#include "server/api/ops.h"
#include "server/engine/engine.h"

namespace troupe::api {

// Loads everyone whom the ops name, and whoever holds each item that they find by id. Items can
// change hands while the disk is read, so the owners are those of the moment of the callback. A
// refusal is always transient: a name or an item that does not exist is left for its op to report.
void gather_parties(Engine& engine, const TransactionRequest& request,
                    std::function<void(const Result<Parties>&)> gathered);

}  // namespace troupe::api
