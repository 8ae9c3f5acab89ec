#pragma once

#include <string_view>

#include "server/world/transaction.h"

namespace troupe {

// The worn, active item that serves best as this tool, or null.
const ItemDef* find_tool(const Content& content, const Character& character, std::string_view tool);

// Checks reach, tool, skill and cost as they are now, and stages all that the verb gives and takes.
Result<Transaction> plan_verb_result(World& world, Character& character,
                                     const PendingVerb& pending);

}  // namespace troupe
