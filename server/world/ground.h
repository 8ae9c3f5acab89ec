#pragma once

#include <vector>

#include "server/world/world.h"

namespace troupe {

// For Transaction, which writes their ledger rows.
void add_pile(World& world, Pile pile);
void remove_pile(World& world, ItemId item);

// Lays out what was stored.
void restore_ground(World& world, const std::vector<HeldItem>& items);

// After a change of content: follows renamed keys, and moves to the spawn point what would
// otherwise be out of everyone's reach.
void refit_ground(World& world);

void decay_ground(World& world);

}  // namespace troupe
