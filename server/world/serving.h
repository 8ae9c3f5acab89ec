// What a node does to the world as zones and characters come from other nodes, and go to them.
#pragma once

#include "server/world/world.h"

namespace troupe {

// An instance that nobody was serving has ended, so unless it `goes_on`, what it stored is
// destroyed.
void serve_zone(World& world, Zone& zone, const StoredZones& stored, bool goes_on);
// Leaves a shell, with the characters still in it. Nothing that is stored changes.
void withdraw_zone(World& world, Zone& zone);
// Drops the chests, properties and timers that were loaded for that address.
void forget_stores(World& world, const std::string& address);
// For the shell of an instance, once it is empty.
void discard_shell(World& world, Zone& zone);

// Takes in what the borrower has stored of a character that was lent.
void take_back(World& world, Character& character, CharacterRecord stored);

// For an account's chests, as this node gains the claim on them or loses it.
void make_current(World& world, Chests& chests, std::span<const HeldItem> stored);
void make_stale(Chests& chests);

// Gives how many there are.
size_t announce_to_players(World& world, const std::string& text);
void deliver(World& world, const Relay& message);

}  // namespace troupe
