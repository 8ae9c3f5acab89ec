#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "server/records/records.h"
#include "shared/presence/state.h"

namespace troupe {

// An item on the ground, with its contents.
struct Pile {
  Thing thing;
  OnGround holder;
  Bundle bundle;
  CharacterId dropper;  // none after a restart, since it is not stored
};

// One zone's piles, by their outermost items, and indexed so that no rule has to walk them all.
class Piles {
 public:
  using ByAge = std::set<std::pair<int64_t, ItemId>>;  // by when each was dropped

  auto begin() const { return piles_.begin(); }
  auto end() const { return piles_.end(); }
  auto find(ItemId item) const { return piles_.find(item); }
  const Pile& at(ItemId item) const { return piles_.at(item); }
  bool contains(ItemId item) const { return piles_.contains(item); }
  size_t size() const { return piles_.size(); }
  bool empty() const { return piles_.empty(); }

  std::vector<ItemId> with_key(const std::string& key) const {
    std::vector<ItemId> items;
    for (auto next = by_key_.lower_bound({key, {}}); next != by_key_.end() && next->first == key;)
      items.push_back((next++)->second);
    return items;
  }
  const ByAge& by_age() const { return by_age_; }
  // Without those that are doomed.
  const std::map<CharacterId, ByAge>& by_dropper() const { return by_dropper_; }
  // They decay at the end of the tick.
  const std::set<ItemId>& doomed() const { return doomed_; }

  void add(Pile pile) {
    const ItemId item = pile.thing.item;
    by_key_.emplace(pile.thing.key, item);
    by_age_.emplace(pile.holder.dropped_ms, item);
    by_dropper_[pile.dropper].emplace(pile.holder.dropped_ms, item);
    const bool added = piles_.emplace(item, std::move(pile)).second;
    TROUPE_ASSERT(added);
  }

  Pile remove(ItemId item) {
    auto taken = piles_.extract(item);
    TROUPE_ASSERT(!taken.empty());
    Pile& pile = taken.mapped();
    by_key_.erase({pile.thing.key, item});
    by_age_.erase({pile.holder.dropped_ms, item});
    if (doomed_.erase(item) == 0) disown(pile);
    return std::move(pile);
  }

  void doom(ItemId item) {
    if (doomed_.insert(item).second) disown(at(item));
  }

 private:
  void disown(const Pile& pile) {
    const auto own = by_dropper_.find(pile.dropper);
    own->second.erase({pile.holder.dropped_ms, pile.thing.item});
    if (own->second.empty()) by_dropper_.erase(own);
  }

  std::map<ItemId, Pile> piles_;
  std::set<std::pair<std::string, ItemId>> by_key_;
  ByAge by_age_;
  std::map<CharacterId, ByAge> by_dropper_;
  std::set<ItemId> doomed_;
};

}  // namespace troupe
