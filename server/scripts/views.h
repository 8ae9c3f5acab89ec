#pragma once

#include "server/lua/program.h"
#include "server/world/transaction.h"

// The world as scripts see it. Each value is a copy, whose dearer parts become JSON only if read.
namespace troupe {

lua::Value character_value(Transaction& transaction, const Character& character);
// `zone` is the address at which it happens.
lua::Value event_value(Transaction& transaction, const Occurrence& occurrence,
                       const std::string& zone);

}  // namespace troupe
