#pragma once

#include "server/world/transaction.h"

// Characters that are spawned, and never stored. Each enters or leaves the world by the agenda.
namespace troupe {

inline constexpr size_t max_creatures = 20'000;

// Ops can reach it at once. Without a name, it gets one from the template's key.
Result<Character*> spawn(Transaction& transaction, const TemplateDef& origin,
                         const std::string& name, const Place& home);
void despawn(Transaction& transaction, Character& creature);

// At once, so not during a transaction or a walk over the characters.
void remove_creatures(World& world, Zone& zone);

}  // namespace troupe
