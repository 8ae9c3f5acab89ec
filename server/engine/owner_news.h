#pragma once

#include "server/engine/session.h"

// What only a character's owner is told: its sheet, its trade, its open chest, its zone's
// properties, its notices and its replies.
//
// All but the last two are state, so news of them can wait and be merged, and only the newest is
// sent. That bounds what a client can be sent, however often they change.
namespace troupe {

// Takes over this tick's news from the world.
void gather_news(Session& session);

// Holds all that is due, for the barrier. Gives its bytes.
size_t tell_owner(const World& world, Session& session, uint64_t barrier);

// Cuts an update into as few as will each fit a packet. The later ones only add items.
std::vector<SheetUpdate> split_to_fit(SheetUpdate update);

}  // namespace troupe
