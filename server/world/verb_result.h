#pragma once

#include <string_view>

#include "server/world/transaction.h"

namespace troupe {

// While a harmful verb is aimed at another, both are in a fight, whether it lands or not.
void note_fight(const World& world, Character& doer, const PendingVerb& pending);

// The worn, active item that serves best as this tool, or null.
const ItemDef* find_tool(const Content& content, const Character& character, std::string_view tool);

// Checks reach, tool, skill and cost as they are now, and stages all that the verb gives and takes.
Result<> stage_verb_result(Transaction& transaction, Character& doer, const PendingVerb& pending);

// Gives the result of the verb in progress once it is due.
void step_verb(World& world, Character& character);

}  // namespace troupe
