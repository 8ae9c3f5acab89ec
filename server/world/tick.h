#pragma once

#include "server/world/world.h"
#include "shared/command/commands.h"

// A tick is begin_tick, then any commands and inputs, then finish_tick.
namespace troupe {

// Position, vitals and timers are saved at least this often.
inline constexpr Tick periodic_save_ticks = Tick{10} * ticks_per_second;

void begin_tick(World& world, const Clocks& now);

// Happens whole or changes nothing. Gives the item that it wore, moved or split off, if any.
// `request` goes into the ledger, and `result` gets what a script's command returned. The actor is
// the character, unless a `staff` token is named.
Result<ItemId> execute(World& world, Character& character, const Command& command,
                       std::string request = {}, std::string* result = nullptr,
                       const std::string& staff = {});

// Whether its answer can reveal stored state, whatever the answer is. See DurableOrder.
bool reveals_stored_state(const Command& command);

// Does what transactions have left to be done. finish_tick() calls it first and last.
void run_agenda(World& world);

void finish_tick(World& world);

// Once the tick's events, notices and news have been passed on.
void forget_news(World& world);

}  // namespace troupe
