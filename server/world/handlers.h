#pragma once

#include "server/world/transaction.h"
#include "shared/command/commands.h"

// A handler for each command. execute() opens the transaction, and commits it unless the handler
// or a hook refuses. So a handler checks first and stages what is stored. It changes the rest last,
// and only on commit if it has raised anything.
namespace troupe {

// Who is carrying out a command. The character is in the world and alive.
struct Order {
  World& world;
  Character& character;
  Transaction& transaction;
  std::string& result;  // for the reply, as JSON

  const Content& content() const { return *world.content; }
  Presence& presence() const { return *character.presence; }
  Pose& pose() const { return character.presence->state.pose; }
  Zone& zone() const { return *character.presence->zone; }
};

// For a handler whose answer can reveal stored state, even by refusing. Its reply waits for the
// disk, since a crash could otherwise undo what the player was told. So does the reply to any other
// command that has written to the ledger.
struct DurableOrder : Order {};

// The item that a command wore, moved or split off, if any.
using Done = Result<ItemId>;

// item_commands.cpp
Done run(const DurableOrder& order, const cmd::Equip& equip);
Done run(const DurableOrder& order, const cmd::Unequip& unequip);
Done run(const DurableOrder& order, const cmd::Dress& dress);
Done run(const DurableOrder& order, const cmd::Put& put);
Done run(const DurableOrder& order, const cmd::Drop& drop);
Done run(const DurableOrder& order, const cmd::Take& take);

// Gives the same answer wherever else the item is, so that it tells nothing about others.
Result<> check_owned(const DurableOrder& order, ItemId item);
// Gives `not_yours` for a resident, whose items are not stored and so may never change hands.
Result<> check_can_exchange(const Character& character);

// chests.cpp
Done run(const DurableOrder& order, const cmd::Open& open);

// trade.cpp
Done run(const DurableOrder& order, const cmd::Trade& trade);
Done run(const DurableOrder& order, const cmd::Offer& offer);
Done run(const DurableOrder& order, const cmd::Accept& accept);
Done run(const DurableOrder& order, const cmd::Cancel& cancel);

// verbs.cpp
Done run(const DurableOrder& order, const cmd::Gather& gather);
Done run(const DurableOrder& order, const cmd::Craft& craft);
Done run(const DurableOrder& order, const cmd::Use& use);
Done run(const DurableOrder& order, const cmd::Cast& cast);
Done run(const DurableOrder& order, const cmd::Perform& perform);
Done run(const Order& order, const cmd::Block& block);
Done run(const Order& order, const cmd::Attack& attack);

// instances.cpp
Done run(const DurableOrder& order, const cmd::Enter& enter);

// mounts.cpp
Done run(const Order& order, const cmd::Ride& ride);

// script_ops.cpp
Done run(const DurableOrder& order, const cmd::Call& call);

// locomotion.cpp
Done run(const Order& order, const cmd::Walk& walk);
Done run(const Order& order, const cmd::GoTo& go_to);
Done run(const Order& order, const cmd::Follow& follow);
Done run(const Order& order, const cmd::Stop& stop);
Done run(const Order& order, const cmd::Face& face);

// posture.cpp
Done run(const Order& order, const cmd::Jump& jump);
Done run(const Order& order, const cmd::Head& head);
Done run(const Order& order, const cmd::SetStance& change);
Done run(const Order& order, const cmd::Sit& sit);
Done run(const Order& order, const cmd::Unsit& unsit);
Done run(const Order& order, const cmd::Lift& lift);
Done run(const Order& order, const cmd::PutDown& put_down);
Done run(const Order& order, const cmd::Emote& emote);
Done run(const Order& order, const cmd::Guard& guard);

}  // namespace troupe
