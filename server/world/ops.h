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
// Each is done to its Step's character, unless it says otherwise. Any other character is a name,
// which may be empty where it is optional.
namespace troupe::op {

struct ItemRef {
  ItemId id;
  std::string label;  // in place of the id: the result of the earlier step with this label

  explicit operator bool() const { return id || !label.empty(); }
};

struct Grant {
  Item like;
  // With no character, it goes on the ground here.
  std::string zone;
  Vec3 position;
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
  std::string zone;              // empty for the one it is in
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
  std::string zone;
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

}  // namespace troupe::op

namespace troupe {

using Op = std::variant<op::Grant, op::Take, op::TakeById, op::Transfer, op::Equip, op::Unequip,
                        op::EditItem, op::SetBase, op::AddBase, op::ApplyEffect, op::RemoveEffect,
                        op::SetTag, op::Damage, op::Restore, op::Restyle, op::Teleport, op::Pay,
                        op::SetProperty, op::Expect>;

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
  using Value = std::variant<int64_t, Decimal, Vec3, std::string, PropertyValue>;

  ItemId item;  // that it made, moved, wore or changed
  std::vector<std::pair<const char*, Value>> values;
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
};

// Stages steps one after another. One that is refused may have staged a part of itself, so its
// transaction must not commit.
class Stager {
 public:
  Stager(Transaction& transaction, Finder finder)
      : transaction_(transaction), finder_(std::move(finder)) {}

  Result<OpResult> stage(const Step& step);

 private:
  Transaction& transaction_;
  Finder finder_;
  std::map<std::string, ItemId> labelled_;
};

// For an op that concerns only this character.
Result<OpResult> stage(Transaction& transaction, Character& character, const Op& op);

// Applies an effect. Gives `prevented` if a tag of the character bars it. `source` may be null.
Result<> put_under(Transaction& transaction, Character& character, const EffectDef& effect,
                   std::optional<Tick> ticks, const Character* source);

}  // namespace troupe
