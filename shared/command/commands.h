#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "shared/presence/movement.h"
#include "shared/sheet/equipment.h"

// Describes a command: the word that a person types for it, its Durability, and its field list
// (shared/content/shape.h). `table_in` lets shared/wire find the schema's table of the same name,
// so that no list there has to name the command again.
#define TROUPE_COMMAND(Name, typed_word, how_durable, ...)                \
  static constexpr Traits traits = {typed_word, Durability::how_durable}; \
  static auto table_in(const auto& request) {                             \
    return request.command_as_##Name();                                   \
  }                                                                       \
  TROUPE_FIELDS(__VA_ARGS__);                                             \
  bool operator==(const Name&) const = default

// What a character may ask. Each gets exactly one Reply. Content is named by key.
namespace troupe::cmd {

// A durable command can change or reveal stored state, so it still means something after the server
// has restarted, and a client resends it then. A transient one is dropped.
enum class Durability : uint8_t { transient, durable };

struct Traits {
  const char* word;
  Durability durability;
};

struct Equip {
  ItemId item;
  std::string slot;  // may be empty
  TROUPE_COMMAND(Equip, "equip", durable, self.item, self.slot);
};
struct Unequip {
  std::string slot;
  ItemId item;  // picks one where the slot holds several
  TROUPE_COMMAND(Unequip, "unequip", durable, field(self.slot, as::key_of(as::Names::slot)),
                 self.item);
};
struct Dress {
  std::vector<OutfitEntry> outfit;
  TROUPE_COMMAND(Dress, "dress", durable, field(self.outfit, as::at_most(256)));
};
struct Put {
  ItemId item;
  ItemId target;  // a container, a stack, or none for the root container
  std::optional<int32_t> count;
  std::string chest;  // in place of the target
  TROUPE_COMMAND(Put, "put", durable, self.item, self.target, self.count, self.chest);
};
struct Drop {
  ItemId item;
  std::optional<int32_t> count;
  TROUPE_COMMAND(Drop, "drop", durable, self.item, self.count);
};
struct Take {
  ItemId item;
  std::optional<int32_t> count;  // only from a chest
  TROUPE_COMMAND(Take, "take", durable, self.item, self.count);
};
struct Open {
  std::string chest;
  TROUPE_COMMAND(Open, "open", durable, self.chest);
};
struct Use {
  ItemId item;
  TROUPE_COMMAND(Use, "use", durable, self.item);
};
// Keeps going until told otherwise. A game that predicts sends Input instead.
struct Walk {
  Intent intent;
  TROUPE_COMMAND(Walk, "walk", transient, self.intent.heading, self.intent.facing, self.intent.gait,
                 field(self.intent.speed_mm_s, as::speed(0)));
};
// Answered when the walk starts. It ends `short_mm` from the place, or at a wall with no way round.
struct GoTo {
  int32_t x_mm = 0;
  int32_t z_mm = 0;
  int32_t short_mm = 0;
  Gait gait = Gait::run;
  TROUPE_COMMAND(GoTo, "goto", transient, field(self.x_mm, as::coordinate),
                 field(self.z_mm, as::coordinate), field(self.short_mm, as::length(0)), self.gait);
};
// Keeps within `gap_mm` of another character, until that is out of view or it is told otherwise.
struct Follow {
  EntityId target;
  int32_t gap_mm = 0;
  TROUPE_COMMAND(Follow, "follow", transient, self.target, field(self.gap_mm, as::length(0)));
};
struct Enter {
  std::string door;
  TROUPE_COMMAND(Enter, "enter", durable, self.door);
};
// Also ends a held emote and cancels a verb.
struct Stop {
  TROUPE_COMMAND(Stop, "stop", transient);
};
struct Face {
  Angle yaw = 0;
  TROUPE_COMMAND(Face, "face", transient, self.yaw);
};
struct Jump {
  TROUPE_COMMAND(Jump, "jump", transient);
};
struct Head {
  SignedAngle pitch = 0;
  SignedAngle yaw = 0;
  TROUPE_COMMAND(Head, "head", transient, self.pitch, self.yaw);
};
struct SetStance {
  Stance stance = Stance::stand;
  TROUPE_COMMAND(SetStance, "stance", transient, self.stance);
};
struct Sit {
  std::string seat;
  TROUPE_COMMAND(Sit, "sit", transient, field(self.seat, as::key_of(as::Names::seat)));
};
struct Ride {
  EntityId mount;
  std::string seat;  // empty for the first that is free, with those that steer first
  TROUPE_COMMAND(Ride, "ride", transient, self.mount, self.seat);
};
struct Unsit {
  TROUPE_COMMAND(Unsit, "unsit", transient);
};
struct Lift {
  std::string prop;
  TROUPE_COMMAND(Lift, "lift", transient, field(self.prop, as::key_of(as::Names::prop)));
};
struct PutDown {
  TROUPE_COMMAND(PutDown, "putdown", transient);
};
struct Emote {
  std::string key;
  TROUPE_COMMAND(Emote, "emote", transient, field(self.key, as::key_of(as::Names::emote)));
};
// A verb is answered when it starts. Its result follows as a change of the sheet.
struct Gather {
  std::string node;
  TROUPE_COMMAND(Gather, "gather", durable, field(self.node, as::key_of(as::Names::node)));
};
struct Craft {
  std::string recipe;
  TROUPE_COMMAND(Craft, "craft", durable, field(self.recipe, as::key_of(as::Names::recipe)));
};
struct Cast {
  std::string spell;
  EntityId target;  // none for oneself
  TROUPE_COMMAND(Cast, "cast", durable, field(self.spell, as::key_of(as::Names::spell)),
                 self.target);
};
struct Guard {
  bool on = false;
  TROUPE_COMMAND(Guard, "guard", transient, self.on);
};
struct Block {
  TROUPE_COMMAND(Block, "block", transient);
};
struct Attack {
  EntityId target;
  TROUPE_COMMAND(Attack, "attack", transient, self.target);
};
struct Perform {
  std::string verb;
  TROUPE_COMMAND(Perform, "perform", durable, field(self.verb, as::key_of(as::Names::verb)));
};
struct Trade {
  EntityId partner;
  TROUPE_COMMAND(Trade, "trade", durable, self.partner);
};
struct Offer {
  ItemId item;
  bool withdraw = false;
  std::string currency;  // in place of an item
  int64_t amount = 0;
  TROUPE_COMMAND(Offer, "offer", durable, self.item, self.withdraw, self.currency,
                 field(self.amount, as::balance));
};
struct Accept {
  uint32_t revision = 0;  // of the TradeView that the player saw; 0 accepts whatever stands
  TROUPE_COMMAND(Accept, "accept", durable, self.revision);
};
struct Cancel {
  TROUPE_COMMAND(Cancel, "cancel", durable);
};
// So that a call fits in the smallest message that a server must take.
inline constexpr size_t max_call_bytes = 3800;
// Runs a command of the game's scripts.
struct Call {
  std::string name;
  std::string args;  // JSON, or empty
  TROUPE_COMMAND(Call, "call", durable, self.name, field(self.args, as::at_most(max_call_bytes)));
};
struct Quit {
  TROUPE_COMMAND(Quit, "quit", transient);
};
// Stands for a command that is out of range, or from a newer client. It gets `bad_request`.
struct Unreadable {
  std::string why;
  static constexpr Traits traits = {"unreadable", Durability::transient};
  static const void* table_in(const auto& /*request*/) { return nullptr; }
  TROUPE_FIELDS();
  bool operator==(const Unreadable&) const = default;
};

}  // namespace troupe::cmd

namespace troupe {

using Command =
    std::variant<cmd::Equip, cmd::Unequip, cmd::Dress, cmd::Put, cmd::Drop, cmd::Take, cmd::Use,
                 cmd::Walk, cmd::GoTo, cmd::Stop, cmd::Face, cmd::Jump, cmd::Head, cmd::SetStance,
                 cmd::Sit, cmd::Unsit, cmd::Lift, cmd::PutDown, cmd::Emote, cmd::Gather, cmd::Craft,
                 cmd::Cast, cmd::Guard, cmd::Block, cmd::Attack, cmd::Perform, cmd::Trade,
                 cmd::Offer, cmd::Accept, cmd::Cancel, cmd::Quit, cmd::Open, cmd::Call, cmd::Follow,
                 cmd::Enter, cmd::Ride, cmd::Unreadable>;

// See cmd::Durability.
bool is_durable(const Command& command);

// The word that a person types for it, such as "equip".
std::string_view name_of(const Command& command);

}  // namespace troupe
