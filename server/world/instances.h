#pragma once

#include <span>

#include "server/world/transaction.h"

// The copies of instanced zones, and the doors between zones.
namespace troupe {

inline constexpr size_t max_instances = 10'000;
inline constexpr size_t max_instance_name_bytes = 128;

// The running copy of a definition. `instance` must be empty unless that is instanced, and one that
// is not open is opened.
Result<Zone*> reach_zone(Transaction& transaction, const ZoneDef& def, const std::string& instance);

// Its creatures, timers, properties and piles end, and anyone else in it goes to its exit.
void close_instance(World& world, Zone& zone);
// Closes those that have stood without a player for long enough, and a bounded number at a time.
void close_idle_instances(World& world);
// At the start: ends what the instances of the last run had stored.
void clear_lost_instances(World& world, std::span<const HeldItem> ground);

// Tells the scripts of each zone that they have not heard of.
void announce_zones(World& world);

}  // namespace troupe
