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

using OwnerNames = std::map<ItemId, std::string>;

// Any character of an account brings its chests into memory.
Result<std::optional<CharacterSummary>> stored_owner(Queries& store, ItemId item) {
  const Result<std::optional<HeldItem>> held = store.load_item(item);
  TROUPE_TRY(held);
  const InChest* chest = *held ? std::get_if<InChest>(&(*held)->holder) : nullptr;
  if (chest == nullptr || !chest->owner.starts_with(account_owner_prefix))
    return store.owner_of(item);
  return store.characters_of(chest->owner.substr(account_owner_prefix.size()))
      .map([](const std::vector<CharacterSummary>& sharers) {
        const auto living = std::ranges::find(sharers, 0, &CharacterSummary::deleted_ms);
        return living != sharers.end() ? std::optional(*living) : std::nullopt;
      });
}

Result<OwnerNames> stored_owners(Queries& store, const std::set<ItemId>& items) {
  OwnerNames names;
  for (const ItemId item : items) {
    const Result<std::optional<CharacterSummary>> owner = stored_owner(store, item);
    TROUPE_TRY(owner);
    if (*owner && (*owner)->deleted_ms == 0) names[item] = (*owner)->name.text;
  }
  return names;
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
      find_stored(engine_, name, Intention::change,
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
    std::set<ItemId> missing = lease_owners_in_memory();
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
      engine_.registry().find(character->name(), [&](const Result<CharacterPtr>& owner) {
        parties_.owners.push_back(*owner);
      });
      if (missing.empty()) break;
    }
    return missing;
  }

  void search_store(const std::set<ItemId>& missing) {
    engine_.batcher().store().ask<OwnerNames>(
        [missing](Queries& store) { return stored_owners(store, missing); },
        [self = shared_from_this(), missing](const Result<OwnerNames>& owners) {
          if (!owners) return self->gathered_(Refused(owners.error()));
          std::set<std::string> names;
          for (const ItemId item : missing) {
            if (const auto owner = owners->find(item); owner != owners->end()) {
              names.insert(owner->second);
            } else {
              self->unowned_.insert(item);
            }
          }
          self->load(names);
        });
  }

  Engine& engine_;
  std::function<void(const Result<Parties>&)> gathered_;
  Parties parties_;
  std::set<ItemId> items_;
  std::set<ItemId> unowned_;  // as far as the store knows
  size_t loading_ = 0;
  int searches_ = 0;
};

}  // namespace

void gather_parties(Engine& engine, const TransactionRequest& request,
                    std::function<void(const Result<Parties>&)> gathered) {
  std::make_shared<Gathering>(engine, std::move(gathered))->start(request);
}

}  // namespace troupe::api
