#pragma once

#include "server/world/order.h"

namespace troupe {

Done run(const Order& order, const cmd::Equip& equip);
Done run(const Order& order, const cmd::Unequip& unequip);
Done run(const Order& order, const cmd::Dress& dress);
Done run(const Order& order, const cmd::Put& put);
Done run(const Order& order, const cmd::Drop& drop);
Done run(const Order& order, const cmd::Take& take);

// Gives the same answer wherever else the item is, so that it tells nothing about others.
Result<> check_owned(const Order& order, ItemId item);

// Gives `not_yours` for a resident, whose items are not stored and so may never change hands.
Result<> check_can_exchange(const Character& character);

}  // namespace troupe
