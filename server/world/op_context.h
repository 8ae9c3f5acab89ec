#pragma once

#include "server/world/ops.h"

// Private to the ops: what each is staged with, and a function for each.
namespace troupe::op {

struct Context {
  Transaction& transaction;
  const Finder& finder;
  const std::map<std::string, OpResult>& labelled;
  Character* subject;  // the step's character, if it names one

  World& world() const { return transaction.world(); }
  const Content& content() const { return *world().content; }
  // For an op that cannot be written without one.
  Character& character() const {
    TROUPE_ASSERT(subject != nullptr);
    return *subject;
  }
  // Null for an empty name.
  Result<Character*> find(const std::string& name) const;
  Result<ItemId> id_of(const ItemRef& item) const;
  Result<Holding> find_held(const ItemRef& item) const;
  Result<const ZoneDef*> find_zone(const std::string& key) const;
  // Only a teleport `opens` an instance.
  Result<Zone*> find_running(const ZoneRef& zone, bool opens = false) const;

  // Stages `rule(Edit&, item, arguments...)` where the item is. It can put nothing in a chest.
  template <class Rule, class... Arguments>
  auto edit(const Holding& held, Rule rule, const Arguments&... arguments) const {
    if (held.chest == nullptr)
      return transaction.edit_items(*held.character, rule, held.item, arguments...);
    // A chest stays in memory only while its owner does, which must be until this is on disk.
    if (held.character != nullptr)
      transaction.on_commit([&world = world(), held] { mark_unsaved(world, *held.character); });
    return transaction.edit_chest(*held.chest, nullptr, rule, held.item, arguments...);
  }
};

using Staged = Result<OpResult>;

inline OpResult about(ItemId item) {
  return {.item = item};
}
inline OpResult reporting(const char* name, OpResult::Value value) {
  return {.values = {{name, std::move(value)}}};
}

// Refuses a place where nothing can stand.
Result<> check_footing(const ZoneDef& zone, const Vec3& at);

// Sends it to the other nodes on commit.
Result<> relay(Transaction& transaction, Relay message);

// item_ops.cpp
Staged stage(const Context& context, const Grant& grant);
Staged stage(const Context& context, const Take& take);
Staged stage(const Context& context, const TakeById& take);
Staged stage(const Context& context, const Transfer& transfer);
Staged stage(const Context& context, const Equip& equip);
Staged stage(const Context& context, const Unequip& unequip);
Staged stage(const Context& context, const EditItem& edit);

// character_ops.cpp
Staged stage(const Context& context, const SetBase& set);
Staged stage(const Context& context, const AddBase& add);
Staged stage(const Context& context, const ApplyEffect& apply);
Staged stage(const Context& context, const RemoveEffect& remove);
Staged stage(const Context& context, const SetTag& set);
Staged stage(const Context& context, const Damage& damage);
Staged stage(const Context& context, const Restore& restore);
Staged stage(const Context& context, const Restyle& change);
Staged stage(const Context& context, const Teleport& teleport);
Staged stage(const Context& context, const Pay& pay);

// script_ops.cpp
Staged stage(const Context& context, const Message& message);
Staged stage(const Context& context, const Emit& emit);
Staged stage(const Context& context, const Schedule& schedule);
Staged stage(const Context& context, const Spawn& spawning);
Staged stage(const Context& context, const Despawn& despawning);
Staged stage(const Context& context, const Instruct& instruct);
Staged stage(const Context& context, const Hide& hide);
Staged stage(const Context& context, const Call& call);

// value_ops.cpp
Staged stage(const Context& context, const SetProperty& set);
Staged stage(const Context& context, const Expect& expect);

}  // namespace troupe::op
