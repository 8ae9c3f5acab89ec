#pragma once

#include <vector>

#include "server/world/world.h"

namespace troupe {

// The ledger's rows for all but the items.
void append_sheet_changes(CharacterId character, const Sheet& before, const Sheet& after,
                          std::vector<SheetChange>& changes);

// Sets the sheet, and brings all that follows from it up to date: standing, vitals, the public
// figure, an open trade, and notices of items that fall dormant or wake.
void replace_sheet(World& world, Character& character, Sheet sheet);

Notice dormant_notice(const Content& content, const Sheet& sheet, const Dormancy& dormancy);

}  // namespace troupe
