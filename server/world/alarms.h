#pragma once

#include "server/world/transaction.h"

// Scripts' timers. One is removed in the transaction that runs it, so it fires once.
namespace troupe {

inline constexpr size_t max_alarms_of_character = 256;
inline constexpr size_t max_alarms_of_zone = 10'000;

// It is given its id and its time here. Gives `too_large` if the owner has its limit.
Result<> set_alarm(Transaction& transaction, const AlarmOwner& owner, Alarm alarm,
                   int64_t after_ms);

// The oldest first, for as long as the scripts have time and the disk works.
void fire_due_alarms(World& world);

// After a change of content: those of a renamed zone go to its heir.
void refit_zone_alarms(World& world);

}  // namespace troupe
