#pragma once

#include <vector>

#include "server/world/world.h"
#include "shared/command/sheet_update.h"

namespace troupe {

// The ledger's rows for all but the items.
void append_sheet_changes(CharacterId character, const Sheet& before, const Sheet& after,
                          std::vector<SheetChange>& changes);

// `whose` has the character or the zone.
void append_property_changes(const SheetChange& whose, const Properties& before,
                             const Properties& after, std::vector<SheetChange>& changes);

// Whether the owner would see no difference in what SheetUpdate::has_facts covers.
bool have_same_facts(const Content& content, const Sheet& first, const Sheet& second);

// Sets the figure and the status, for one that is in the world.
void refresh_public_state(const Content& content, Character& character);

// Given its new stats, brings the rest that follows from the sheet up to date: vitals, the public
// state, an open trade, what its tags prevent, and notices of items that fall dormant or wake.
void refresh_from_sheet(World& world, Character& character, Stats stats);

// What brings the owner's copy up to date, if that lacks only the news.
SheetUpdate sheet_update_for(const Content& content, const Character& character,
                             const OwnerNews& news, Tick tick);

void list_changed_items(const Inventory& inventory, const OwnerNews::Items& news,
                        std::vector<Item>& changed, std::vector<ItemId>& removed);

Notice dormant_notice(const Content& content, const Item& item, const Refusal& why);

}  // namespace troupe
