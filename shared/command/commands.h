#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "shared/presence/movement.h"
#include "shared/sheet/equipment.h"

// What a character may ask. Each gets exactly one Reply. Content is named by key.
namespace troupe::cmd {

struct Equip {
  ItemId item;
  std::string slot;  // may be empty
  bool operator==(const Equip&) const = default;
};
struct Unequip {
  std::string slot;
  ItemId item;  // picks one where the slot holds several
  bool operator==(const Unequip&) const = default;
};
struct Dress {
  std::vector<OutfitEntry> outfit;
  bool operator==(const Dress&) const = default;
};
struct Put {
  ItemId item;
  ItemId target;  // a container, a stack, or none for the root container
  std::optional<int32_t> count;
  bool operator==(const Put&) const = default;
};
struct Drop {
  ItemId item;
  std::optional<int32_t> count;
  bool operator==(const Drop&) const = default;
};
struct Take {
  ItemId item;
  bool operator==(const Take&) const = default;
};
struct Use {
  ItemId item;
  bool operator==(const Use&) const = default;
};
// Keeps going until told otherwise. A game that predicts sends Input instead.
struct Walk {
  Intent intent;
  bool operator==(const Walk&) const = default;
};
// Answered when the walk starts. It goes straight, and ends `short_mm` from the place or at a wall.
struct GoTo {
  int32_t x_mm = 0;
  int32_t z_mm = 0;
  int32_t short_mm = 0;
  Gait gait = Gait::run;
  bool operator==(const GoTo&) const = default;
};
// Also ends a held emote and cancels a verb.
struct Stop {
  bool operator==(const Stop&) const = default;
};
struct Face {
  Angle yaw = 0;
  bool operator==(const Face&) const = default;
};
struct Jump {
  bool operator==(const Jump&) const = default;
};
struct Head {
  SignedAngle pitch = 0;
  SignedAngle yaw = 0;
  bool operator==(const Head&) const = default;
};
struct SetStance {
  Stance stance = Stance::stand;
  bool operator==(const SetStance&) const = default;
};
struct Sit {
  std::string seat;
  bool operator==(const Sit&) const = default;
};
struct Unsit {
  bool operator==(const Unsit&) const = default;
};
struct Lift {
  std::string prop;
  bool operator==(const Lift&) const = default;
};
struct PutDown {
  bool operator==(const PutDown&) const = default;
};
struct Emote {
  std::string key;
  bool operator==(const Emote&) const = default;
};
// A verb is answered when it starts. Its result follows as a change of the sheet.
struct Gather {
  std::string node;
  bool operator==(const Gather&) const = default;
};
struct Craft {
  std::string recipe;
  bool operator==(const Craft&) const = default;
};
struct Cast {
  std::string spell;
  EntityId target;  // none for oneself
  bool operator==(const Cast&) const = default;
};
struct Guard {
  bool on = false;
  bool operator==(const Guard&) const = default;
};
struct Block {
  bool operator==(const Block&) const = default;
};
struct Attack {
  EntityId target;
  bool operator==(const Attack&) const = default;
};
struct Perform {
  std::string verb;
  bool operator==(const Perform&) const = default;
};
struct Trade {
  EntityId partner;
  bool operator==(const Trade&) const = default;
};
struct Offer {
  ItemId item;
  bool withdraw = false;
  bool operator==(const Offer&) const = default;
};
struct Accept {
  uint32_t revision = 0;  // of the TradeView that the player saw; 0 accepts whatever stands
  bool operator==(const Accept&) const = default;
};
struct Cancel {
  bool operator==(const Cancel&) const = default;
};
struct Quit {
  bool operator==(const Quit&) const = default;
};
// Stands for a command that is out of range, or from a newer client. It gets `bad_request`.
struct Unreadable {
  std::string why;
  bool operator==(const Unreadable&) const = default;
};

}  // namespace troupe::cmd

namespace troupe {

using Command =
    std::variant<cmd::Equip, cmd::Unequip, cmd::Dress, cmd::Put, cmd::Drop, cmd::Take, cmd::Use,
                 cmd::Walk, cmd::GoTo, cmd::Stop, cmd::Face, cmd::Jump, cmd::Head, cmd::SetStance,
                 cmd::Sit, cmd::Unsit, cmd::Lift, cmd::PutDown, cmd::Emote, cmd::Gather, cmd::Craft,
                 cmd::Cast, cmd::Guard, cmd::Block, cmd::Attack, cmd::Perform, cmd::Trade,
                 cmd::Offer, cmd::Accept, cmd::Cancel, cmd::Quit, cmd::Unreadable>;

// Whether it can change or reveal stored state. Such a command is answered only once it is on
// disk, and is the only kind that a client resends after a server restart.
bool is_durable(const Command& command);

// The word that a person types for it, such as "equip".
std::string_view name_of(const Command& command);

}  // namespace troupe
