#pragma once

#include <span>

#include "server/world/handlers.h"
#include "shared/command/sheet_update.h"

// Chests: loading them, keeping them in step with the content, and what a character does at one.
namespace troupe {

// Takes those of the items that are the owner's.
void fill_chests(const Content& content, std::span<const HeldItem> stored, Chests& chests);

// The one copy in memory. `stored` counts only if there is none, since that would be newer.
// Whoever changes it must hold it until the change is on disk.
std::shared_ptr<Chests> share_account_chests(World& world, const std::string& account,
                                             std::span<const HeldItem> stored);

// Notes a lack unless they are.
Result<> require_current(Transaction& transaction, const Chests& chests);

// Gives a character that has just been loaded or made its own chests, and its account's.
void attach_chests(World& world, Character& character, std::span<const HeldItem> stored);

// Whatever the limits, since nothing may be destroyed.
void hand_over_chests(Transaction& transaction, Chests& from, Chests& to);

// Follows renamed keys, and a chest that the content has moved. Gives whether anything changed.
bool refit_chests(World& world, Chests& chests, bool follows_aliases);

Done put_in_chest(const DurableOrder& order, const cmd::Put& put);
// Nothing unless the item is in a chest in view that the character may use.
std::optional<Done> take_from_chest(const DurableOrder& order, const cmd::Take& take);

// These do nothing for a character that has no chest open.
void close_chest(Character& character);
// Closes it once it is out of reach.
void review_chest(const World& world, Character& character);

// What brings a viewer's copy up to date, if that lacks only the news.
ChestUpdate chest_update_for(const Content& content, const Character& viewer,
                             const OwnerNews& news);

}  // namespace troupe
