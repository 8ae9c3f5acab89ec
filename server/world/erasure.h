#pragma once

#include <span>

#include "server/world/transaction.h"

namespace troupe {

// Destroys all that these characters own, with ledger rows, and clears what is theirs alone. None
// may be in the world. `shared` is null unless their account's chests go too.
void empty_out(World& world, const Cause& cause, std::span<Character* const> characters,
               Chests* shared);

// A periodic effect names whoever applied it.
void rename_effect_source(World& world, Character& bearer, std::string_view from,
                          std::string_view to);

}  // namespace troupe
