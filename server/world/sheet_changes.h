#pragma once

#include <vector>

#include "server/world/world.h"
#include "shared/command/sheet_update.h"

namespace troupe {

// The ledger's rows for all but the items.
void append_sheet_changes(CharacterId character, const Sheet& before, const Sheet& after,
                          std::vector<SheetChange>& changes);

// Brings all that follows from the sheet up to date: stats, vitals, the public figure, an open
// trade, and notices of items that fall dormant or wake.
void refresh_from_sheet(World& world, Character& character);

// What brings the owner's copy up to date, if that lacks only the news.
SheetUpdate sheet_update_for(const Character& character, const OwnerNews& news, Tick tick);

Notice dormant_notice(const Content& content, const Item& item, const Refusal& why);

}  // namespace troupe
