#pragma once

#include <span>
#include <vector>

#include "server/world/world.h"

namespace troupe {

// For Transaction, which writes the ledger rows.
void add_pile(World& world, Zone& zone, const OnGround& holder, Bundle bundle,
              CharacterId dropper = {});

// Stored items, grouped by their outermost.
std::vector<std::pair<OnGround, Bundle>> bundles_in(std::span<const HeldItem> items);

// Lays out what was stored, but for what lay in instances that have ended.
void restore_ground(World& world, const std::vector<HeldItem>& items);

// After a change of content: follows renamed keys, and moves to a spawn point what would
// otherwise be out of everyone's reach.
void refit_ground(World& world);

// The pile that gives way if the character drops another on a ground that is full. None if the
// character itself has as many as anyone who is here.
ItemId pile_to_give_way(const Zone& zone, const Character& character);

// Destroys those whose time is up, and those that have given way. It stops at a bound, and goes on
// in the next tick.
void decay_ground(World& world, Zone& zone);

}  // namespace troupe
