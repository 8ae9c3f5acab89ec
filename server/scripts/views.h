#pragma once

#include "server/lua/program.h"
#include "server/world/transaction.h"

// The world as scripts see it. Each value is a copy, whose dearer parts become JSON only if read.
namespace troupe {

// The same as its handle, unless that would be taken for the "all" of a message.
std::string handle_for_scripts(const Character& character);

lua::Value character_value(const Transaction& transaction, const Character& character);
// `zone` is the address at which it happens.
lua::Value event_value(Transaction& transaction, const Occurrence& occurrence,
                       const std::string& zone);

}  // namespace troupe
