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

// These note a lack, unless this node serves the zone, or no node has the instance open.
Result<> require_served(Transaction& transaction, const Zone& zone);
Result<> require_not_elsewhere(Transaction& transaction, const std::string& instance_address);

// Its creatures, timers, properties and piles end, and anyone else in it goes to its exit.
void close_instance(World& world, Zone& zone);
// Closes those that have stood without a player for long enough, and a bounded number at a time.
void close_idle_instances(World& world);
// Ends what was stored of the instances that are no longer served.
void clear_lost_instances(World& world, const StoredZones& stored);

// Tells the scripts of each zone that they have not heard of.
void announce_zones(World& world);

}  // namespace troupe
