#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "server/world/transaction.h"
#include "shared/sheet/moves.h"
#include "shared/sheet/restyling.h"

// What can be done to the world, as plain values. Backends, commands and verbs all stage these.
// They check the game's rules, and leave it to their caller who may ask for them.
//
// Each is done to its Step's character, unless it says otherwise. Any other character is a handle,
// or "$" and a label, and may be empty where it is optional.
namespace troupe::op {

struct ItemRef {
  ItemId id;
  std::string label;  // in place of the id: the result of the earlier step with this label

  explicit operator bool() const { return id || !label.empty(); }
};

struct ZoneRef {
  std::string key;
  // Without one, an instanced zone is the copy that the step's character is in, or the event's.
  std::string instance;

  explicit operator bool() const { return !key.empty(); }
};

struct Grant {
  Item like;
  // With no character, it goes on the ground here.
  ZoneRef zone;
  Vec3 position;
  bool apart = false;  // from the stacks that the character has
};
struct Take {
  std::string item;
  int32_t count = 1;
};
// From whoever holds it, who must be the step's character if there is one.
struct TakeById {
  ItemRef item;
  std::optional<int32_t> count;
};
struct Transfer {
  ItemRef item;
  std::optional<int32_t> count;
  std::string from;  // who must be holding it
};
struct Equip {
  ItemRef item;
  std::string slot;
};
struct Unequip {
  ItemRef item;
};
// To whoever holds it.
struct EditItem {
  ItemRef item;
  ItemRevision revision;
};
struct SetBase {
  std::string attribute;
  Milli value = 0;
};
struct AddBase {
  std::string attribute;
  Milli amount = 0;
};
struct ApplyEffect {
  std::string effect;
  std::optional<Tick> ticks;
  std::string source;
};
struct RemoveEffect {
  std::string effect;
};
struct SetTag {
  std::string tag;
  bool held = true;
};
struct Damage {
  int32_t amount = 0;
  std::string source;
};
struct Restore {
  std::string vital;
  int32_t amount = 0;
};
struct Restyle {
  LookChoices looks;
};
struct Teleport {
  ZoneRef zone;                  // none for the one it is in
  std::optional<Vec3> position;  // none for the spawn point
  std::optional<Angle> yaw;
};
// It needs no character.
struct Pay {
  std::string currency;
  int64_t amount = 0;
  std::string from;
  std::string to;
};

// The item's if it has one, else the zone's, else the character's.
struct PropertyOf {
  std::string key;
  ItemRef item;
  ZoneRef zone;
};
struct SetProperty {
  PropertyOf property;
  PropertyValue value;
  bool adds = false;
};

struct Expect {
  enum class Subject : uint8_t { attribute, currency, property, item, tag, zone };
  using Value = std::variant<Milli, bool, std::string>;

  Subject subject = Subject::attribute;
  PropertyOf of;  // any subject but a property has only a key
  std::optional<Value> equals;
  std::optional<Milli> at_least;
  std::optional<Milli> at_most;
};

// To the step's character, unless it says otherwise.
struct Message {
  enum class To : uint8_t { character, near, zone, all };

  To to = To::character;
  ZoneRef zone;
  std::string topic;
  std::string data;  // JSON, or empty
};
// An entry in the ledger, about the step's character if it has one.
struct Emit {
  std::string topic;
  std::string data;  // JSON, or empty
};
// The zone's if it has one.
struct Schedule {
  ZoneRef zone;
  int64_t after_ms = 0;
  std::string timer;
  std::string key;
  std::string args;
};
// It needs no character.
struct Spawn {
  std::string template_key;
  ZoneRef zone;
  std::optional<Vec3> position;
  std::optional<Angle> yaw;
  std::string name;
};
struct Despawn {};
struct Instruct {
  std::string line;
};
struct Hide {
  bool hidden = true;
};
struct Call {
  std::string name;
  std::string args;
};

}  // namespace troupe::op

namespace troupe {

using Op = std::variant<op::Grant, op::Take, op::TakeById, op::Transfer, op::Equip, op::Unequip,
                        op::EditItem, op::SetBase, op::AddBase, op::ApplyEffect, op::RemoveEffect,
                        op::SetTag, op::Damage, op::Restore, op::Restyle, op::Teleport, op::Pay,
                        op::SetProperty, op::Expect, op::Message, op::Schedule, op::Spawn,
                        op::Despawn, op::Instruct, op::Hide, op::Call, op::Emit>;

struct Step {
  std::string character;
  Op op;
  std::string label;
};

// What an op reports. Its values carry their kind, so a caller can show any op's alike.
struct OpResult {
  struct Decimal {
    Milli value = 0;
  };
  struct Payload {
    std::string json;
  };
  using Value = std::variant<int64_t, Decimal, Vec3, std::string, PropertyValue, Payload>;

  ItemId item;  // that it made, moved, wore or changed
  std::vector<std::pair<const char*, Value>> values;
  std::string character;  // the handle of one that it spawned
};

// Where an item is: on a character, in a chest that the character shares, or in a zone's chest.
struct Holding {
  ItemId item;
  Character* character = nullptr;
  Chest* chest = nullptr;

  const Item& get() const {
    return *(chest != nullptr ? chest->inventory : character->inventory).find(item);
  }
};

// Looks on the character, in its chests and in its account's.
std::optional<Holding> find_with(Character& character, ItemId item);

// The characters that ops can reach.
struct Finder {
  std::function<Result<Character*>(const std::string& name)> named;
  std::function<std::optional<Holding>(ItemId item)> item;
  std::string near;  // the address of the zone in which a script's event happened
};

// Stages steps one after another, each with what its hooks add. One that is refused may have staged
// a part of itself, so its transaction must not commit.
class Stager {
 public:
  Stager(Transaction& transaction, Finder finder)
      : transaction_(transaction), finder_(std::move(finder)) {}

  Result<OpResult> stage(const Step& step);
  // As a step would.
  Result<Character*> find(const std::string& handle) const;
  Result<Zone*> find(const op::ZoneRef& zone) const;

 private:
  Transaction& transaction_;
  Finder finder_;
  std::map<std::string, OpResult> labelled_;
};

// For an op that concerns only this character.
Result<OpResult> stage(Transaction& transaction, Character& character, const Op& op);

// Applies an effect. Gives `prevented` if a tag of the character bars it. `source` may be null.
Result<> put_under(Transaction& transaction, Character& character, const EffectDef& effect,
                   std::optional<Tick> ticks, const Character* source);

}  // namespace troupe
