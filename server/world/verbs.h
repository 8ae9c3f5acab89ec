#pragma once

#include "server/world/order.h"

// Choosing and starting the verbs that content defines.
namespace troupe {

Done run(const Order& order, const cmd::Gather& gather);
Done run(const Order& order, const cmd::Craft& craft);
Done run(const Order& order, const cmd::Use& use);
Done run(const Order& order, const cmd::Cast& cast);
Done run(const Order& order, const cmd::Block& block);
Done run(const Order& order, const cmd::Attack& attack);
Done run(const Order& order, const cmd::Perform& perform);

// Gives the result of the verb in progress once it is due.
void step_verb(World& world, Character& character);

}  // namespace troupe
