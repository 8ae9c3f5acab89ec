#include "server/api/parties.h"

#include <memory>
#include <set>
#include <utility>

#include "server/api/call.h"
#include "shared/core/utf8.h"

namespace troupe::api {
namespace {

// A second is needed only if an item leaves its stored owner just as that one is loaded.
constexpr int max_owner_searches = 4;

struct Owner {
  std::string name;  // empty for a zone
  std::string zone;
  bool shares_it = false;  // with its account
};
using Owners = std::map<ItemId, Owner>;

// Any character of an account brings its chests into memory.
Result<std::optional<CharacterSummary>> stored_owner(Queries& store, ItemId item,
                                                     const InChest* chest) {
  if (chest == nullptr || !chest->owner.starts_with(account_owner_prefix))
    return store.owner_of(item);
  return store.characters_of(chest->owner.substr(account_owner_prefix.size()))
      .map([](const std::vector<CharacterSummary>& sharers) {
        const auto living = std::ranges::find(sharers, 0, &CharacterSummary::deleted_ms);
        return living != sharers.end() ? std::optional(*living) : std::nullopt;
      });
}

Result<Owners> stored_owners(Queries& store, const std::set<ItemId>& items) {
  Owners owners;
  for (const ItemId item : items) {
    const Result<std::optional<HeldItem>> held = store.load_item(item);
    TROUPE_TRY(held);
    const InChest* chest = *held ? std::get_if<InChest>(&(*held)->holder) : nullptr;
    if (chest != nullptr && chest->owner.empty()) owners[item] = {.zone = chest->zone};
    const Result<std::optional<CharacterSummary>> owner = stored_owner(store, item, chest);
    TROUPE_TRY(owner);
    if (!*owner || (*owner)->deleted_ms != 0) continue;
    owners[item] = {
        .name = (*owner)->name.text,
        .shares_it = chest != nullptr && chest->owner.starts_with(account_owner_prefix)};
  }
  return owners;
}

// Strikes out those that the inventory holds, walking whichever is the shorter.
void claim(const Inventory& held, std::set<ItemId>& items) {
  if (items.size() < held.size()) {
    std::erase_if(items, [&](ItemId item) { return held.find(item) != nullptr; });
  } else {
    held.each_item([&](const Item& item) { items.erase(item.id); });
  }
}

void claim(const Chests& chests, std::set<ItemId>& items) {
  if (!chests.is_current) return;
  for (const auto& [place, chest] : chests.by_place) claim(chest.inventory, items);
}

class Gathering : public std::enable_shared_from_this<Gathering> {
 public:
  Gathering(Engine& engine, std::function<void(const Result<Parties>&)> gathered)
      : engine_(engine), gathered_(std::move(gathered)) {}

  void start(const TransactionRequest& request) {
    items_ = request.items;
    load(request.names);
  }

 private:
  void load(const std::set<std::string>& names) {
    loading_ = names.size() + 1;
    for (const std::string& name : names) {
      find_stored(engine_, name, Intention::transact,
                  [self = shared_from_this(), name](const Result<CharacterPtr>& found) {
                    self->parties_.named.insert_or_assign(name, found);
                    self->count_loaded();
                  });
    }
    count_loaded();
  }

  void count_loaded() {
    if (--loading_ > 0) return;
    for (auto& [name, found] : parties_.named) {
      // It may have been renamed or deleted while the others were loaded.
      if (found && ((*found)->is_deleted() || (*found)->record.name.folded != fold_name(name)))
        found = refuse(Error::not_found, "There is no character named \"{}\".", printable(name));
      if (!found && is_transient(found.error())) return gathered_(Refused(found.error()));
    }
    if (!sharers_.empty()) return pin_chests();
    std::set<ItemId> missing = lease_owners_in_memory();
    if (refusal_) return gathered_(Refused(*refusal_));
    std::erase_if(missing, [&](ItemId item) { return unowned_.contains(item); });
    if (missing.empty()) return gathered_(parties_);
    if (++searches_ > max_owner_searches) {
      return gathered_(refuse(Error::rate_limited, "The item {} keeps changing hands. Try again.",
                              missing.begin()->value));
    }
    search_store(missing);
  }

  // Gives the items that nobody in memory holds.
  std::set<ItemId> lease_owners_in_memory() {
    std::set<ItemId> missing = items_;
    parties_.owners.clear();
    claim(engine_.world().zone_chests, missing);
    if (missing.empty()) return missing;
    for (const Character* character : engine_.registry().in_memory()) {
      if (character->is_deleted()) continue;
      const size_t before = missing.size();
      claim(character->inventory, missing);
      claim(character->own_chests, missing);
      if (character->account_chests) claim(*character->account_chests, missing);
      if (missing.size() == before) continue;
      const auto lease = [&](const Result<CharacterPtr>& owner) {
        owner ? parties_.owners.push_back(*owner) : void(refusal_ = owner.error());
      };
      engine_.registry().find(character->name(), lease, Reach::borrow);
      if (missing.empty()) break;
    }
    return missing;
  }

  void pin_chests() {
    const Result<CharacterPtr>& sharer =
        parties_.named.at(sharers_.extract(sharers_.begin()).value());
    loading_ = 1;
    if (!sharer || !(*sharer)->account_chests) return count_loaded();
    engine_.peers().pin((*sharer)->account_chests,
                        [self = shared_from_this()](const Result<std::shared_ptr<void>>& pin) {
                          if (!pin) return self->gathered_(Refused(pin.error()));
                          self->parties_.pins.push_back(*pin);
                          self->count_loaded();
                        });
  }

  void search_store(const std::set<ItemId>& missing) {
    engine_.batcher().store().ask<Owners>(
        [missing](Queries& store) { return stored_owners(store, missing); },
        [self = shared_from_this(), missing](const Result<Owners>& owners) {
          owners ? self->load_owners(missing, *owners) : self->gathered_(Refused(owners.error()));
        });
  }

  void load_owners(const std::set<ItemId>& missing, const Owners& owners) {
    std::set<std::string> names;
    for (const ItemId item : missing) {
      const auto found = owners.find(item);
      const Owner owner = found != owners.end() ? found->second : Owner{};
      if (const Zone* zone = engine_.world().zone_at(owner.zone);
          zone != nullptr && !zone->is_served)
        parties_.remote_zone = owner.zone;
      owner.name.empty() ? void(unowned_.insert(item)) : void(names.insert(owner.name));
      if (owner.shares_it) sharers_.insert(owner.name);
    }
    load(names);
  }

  Engine& engine_;
  std::function<void(const Result<Parties>&)> gathered_;
  Parties parties_;
  std::set<ItemId> items_;
  std::set<ItemId> unowned_;       // as far as the store knows
  std::set<std::string> sharers_;  // whose account's chests are needed
  std::optional<Refusal> refusal_;
  size_t loading_ = 0;
  int searches_ = 0;
};

}  // namespace

void gather_parties(Engine& engine, const TransactionRequest& request,
                    std::function<void(const Result<Parties>&)> gathered) {
  std::make_shared<Gathering>(engine, std::move(gathered))->start(request);
}

}  // namespace troupe::api
