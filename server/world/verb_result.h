#pragma once

#include <string_view>

#include "server/world/transaction.h"

namespace troupe {

// While a harmful verb is aimed at another, both are in a fight, whether it lands or not.
void note_fight(const World& world, Character& doer, const PendingVerb& pending);

// The worn, active item that serves best as this tool, or none.
ItemId find_tool(const Content& content, const Character& character, std::string_view tool);

// Its tags and attributes. Gives `prevented` or `requirement_unmet`.
Result<> check_qualified(const Content& content, const Character& doer, const VerbDef& verb);
// Gives `on_cooldown`, also while a verb that will start the same cooldown is under way.
Result<> check_cooldown(const World& world, const Character& doer, const VerbDef& verb);

// Checks reach, tool, skill and cost as they are now, and stages all that the verb gives and takes.
Result<> stage_verb_result(Transaction& transaction, Character& doer, const PendingVerb& pending);

// Gives the result of the verb in progress once it is due.
void step_verb(World& world, Character& character);

}  // namespace troupe
