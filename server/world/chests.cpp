#include "server/world/chests.h"

#include <algorithm>

#include "server/world/reach.h"
#include "server/world/sheet_changes.h"
#include "shared/sheet/aliases.h"
#include "shared/sheet/binding.h"
#include "shared/sheet/moves.h"
#include "shared/sheet/properties.h"

namespace troupe {
namespace {

Chest& chest_at(Chests& chests, const InChest& holder) {
  Chest& chest = chests.by_place[{holder.zone, holder.chest}];
  if (chest.inventory.size() == 0) chest.holder = holder;
  return chest;
}

// Null if the content has no chest there.
const FixtureDef* chest_fixture(const Content& content, std::string_view zone,
                                std::string_view key) {
  const FixtureDef* fixture = content.fixture(content.find_fixture(content.zones.find(zone), key));
  return fixture != nullptr && fixture->kind == FixtureKind::chest ? fixture : nullptr;
}

// Null for the account's of a character that has none.
Chests* chests_of(const Order& order, ChestOwner owner) {
  if (owner == ChestOwner::zone) return &order.world.zone_chests;
  return owner == ChestOwner::character ? &order.character.own_chests
                                        : order.character.account_chests.get();
}

struct Reached {
  const FixtureDef& fixture;
  Chest& chest;
};

Result<Reached> reach_chest(const Order& order, std::string_view key) {
  TROUPE_TRY(check_can_exchange(order.character));
  const Result<EntityId> entity =
      find_fixture(order.world, order.character, key, FixtureKind::chest);
  TROUPE_TRY(entity);
  const FixtureDef& fixture = *order.content().fixture(*entity);
  TROUPE_TRY(check_reach(order.world, order.character, fixture.position,
                         order.world.rules().reach_mm, fixture.key));
  Chests* chests = chests_of(order, fixture.owner);
  if (chests == nullptr) {
    return refuse(Error::not_yours, "There is one {} for each account, and {} has none.",
                  fixture.key, order.character.name());
  }
  TROUPE_TRY(require_current(order.transaction, *chests));
  order.transaction.cause().fixture = fixture.key;
  return Reached{fixture, chest_at(*chests, {order.world.zone_def(order.character).key, fixture.key,
                                             fixture.position, chests->owner})};
}

void show_chest(Character& character, Chest& chest) {
  if (character.presence->open_chest == &chest) return;
  close_chest(character);
  chest.viewers.insert(&character);
  character.presence->open_chest = &chest;
  character.presence->news.whole_chest = true;
}

// Whatever the limits, since nothing may be destroyed.
void move_contents(Transaction& transaction, Chest& from, Chests& chests, const InChest& to) {
  std::vector<Item> items = from.inventory.items();
  transaction.edit_chest(from, nullptr, [&](Edit& edit) {
    for (const Item& item : items) edit.erase(item.id);
    return Result<>();
  });
  transaction.edit_chest(chest_at(chests, to), nullptr, [&](Edit& edit) {
    for (Item& item : items) {
      apply_aliases(edit.content, item);
      edit.put(std::move(item));
    }
    return Result<>();
  });
}

}  // namespace

void fill_chests(const Content& content, std::span<const HeldItem> stored, Chests& chests) {
  for (const auto& [holder, item] : stored) {
    const auto& place = std::get<InChest>(holder);
    if (place.owner == chests.owner) chest_at(chests, place).inventory.put(content, item);
  }
}

std::shared_ptr<Chests> share_account_chests(World& world, const std::string& account,
                                             std::span<const HeldItem> stored) {
  std::weak_ptr<Chests>& in_memory = world.account_chests[account];
  if (std::shared_ptr<Chests> shared = in_memory.lock()) return shared;
  auto chests = std::make_shared<Chests>(
      Chests{.owner = chest_owner(account), .is_current = !world.sharing.is_on});
  in_memory = chests;
  fill_chests(*world.content, stored, *chests);
  return chests;
}

Result<> require_current(Transaction& transaction, const Chests& chests) {
  if (chests.is_current) return {};
  return transaction.lack(
      {Lack::Kind::account_chests, chests.owner.substr(account_owner_prefix.size())});
}

void attach_chests(World& world, Character& character, std::span<const HeldItem> stored) {
  const auto refit = [&](Chests& chests) {
    // That keeps the character, and so these chests, in memory until the change is on disk.
    if (refit_chests(world, chests, true)) mark_unsaved(world, character);
  };
  character.own_chests.owner = chest_owner(character.record.id);
  fill_chests(*world.content, stored, character.own_chests);
  refit(character.own_chests);
  if (character.record.account.empty()) return;
  character.account_chests = share_account_chests(world, character.record.account, stored);
  if (character.account_chests.use_count() == 1) refit(*character.account_chests);
}

void hand_over_chests(Transaction& transaction, Chests& from, Chests& to) {
  transaction.allow_new_and_lost_units();  // as when a key has been renamed
  for (auto& [place, chest] : from.by_place) {
    InChest holder = chest.holder;
    holder.owner = to.owner;
    if (chest.inventory.size() > 0) move_contents(transaction, chest, to, holder);
  }
}

bool refit_chests(World& world, Chests& chests, bool follows_aliases) {
  if (!chests.is_current) return false;
  const Content& content = *world.content;
  std::vector<std::pair<Chest*, InChest>> unfit;
  for (auto& [place, chest] : chests.by_place) {
    InChest fit = chest.holder;
    fit.zone = content.current_key(AliasKind::zone, chest.holder.zone);
    fit.chest = content.current_key(AliasKind::chest, chest.holder.chest);
    if (const FixtureDef* fixture = chest_fixture(content, fit.zone, fit.chest))
      fit.position = fixture->position;
    bool is_renamed = false;
    if (follows_aliases)
      chest.inventory.each_item(
          [&](const Item& item) { is_renamed |= has_aliased_keys(content, item); });
    if (chest.inventory.size() > 0 && (is_renamed || fit != chest.holder))
      unfit.emplace_back(&chest, fit);
  }
  // Those that keep their keys go first, so that each is in its new position before another joins
  // it.
  std::stable_partition(unfit.begin(), unfit.end(), [](const auto& move) {
    const InChest& was = move.first->holder;
    return was.zone == move.second.zone && was.chest == move.second.chest;
  });
  if (unfit.empty()) return false;
  transact_muted(world, "content", [&](Transaction& refit) {
    refit.allow_new_and_lost_units();
    for (const auto& [chest, fit] : unfit) move_contents(refit, *chest, chests, fit);
  });
  return true;
}

Done run(const DurableOrder& order, const cmd::Open& open) {
  const Result<Reached> reached = reach_chest(order, open.chest);
  TROUPE_TRY(reached);
  show_chest(order.character, reached->chest);
  return {};
}

Done put_in_chest(const DurableOrder& order, const cmd::Put& put) {
  if (put.target)
    return refuse(Error::bad_request, "An item goes in a container or a chest, not both.");
  const Result<Reached> reached = reach_chest(order, put.chest);
  TROUPE_TRY(reached);
  const auto& [fixture, chest] = *reached;
  const Result<Bundle> given =
      order.transaction.edit_items(order.character, release_item, put.item, put.count);
  TROUPE_TRY(given);
  if (fixture.owner != ChestOwner::character)
    TROUPE_TRY(check_unbound(order.content(), *given, "put in a shared chest"));
  order.transaction.on_commit(
      [&viewer = order.character, &opened = chest] { show_chest(viewer, opened); });
  order.transaction.raise(Happening::put, order.character, *given, fixture.key);
  return order.transaction.edit_chest(chest, &fixture, receive_item, *given);
}

std::optional<Done> take_from_chest(const DurableOrder& order, const cmd::Take& take) {
  const std::string& zone = order.world.zone_def(order.character).key;
  const auto take_from = [&](const Reached& reached) -> Done {
    const Result<Bundle> taken = order.transaction.edit_chest(reached.chest, &reached.fixture,
                                                              release_item, take.item, take.count);
    TROUPE_TRY(taken);
    order.transaction.raise(Happening::take, order.character, *taken, reached.fixture.key);
    return order.transaction.edit_items(order.character, receive_item, *taken);
  };
  for (const ChestOwner owner : {ChestOwner::zone, ChestOwner::character, ChestOwner::account}) {
    const Chests* chests = chests_of(order, owner);
    if (chests == nullptr) continue;
    for (auto next = chests->by_place.lower_bound({zone, ""});
         next != chests->by_place.end() && next->first.first == zone; ++next) {
      if (next->second.inventory.find(take.item) == nullptr) continue;
      const FixtureDef* fixture = chest_fixture(order.content(), zone, next->first.second);
      if (fixture == nullptr || fixture->owner != owner ||
          !is_in_view(order.world, order.character, fixture->position)) {
        return std::nullopt;
      }
      return reach_chest(order, fixture->key).and_then(take_from);
    }
  }
  return std::nullopt;
}

void close_chest(Character& character) {
  Chest* chest = std::exchange(character.presence->open_chest, nullptr);
  if (chest == nullptr) return;
  chest->viewers.erase(&character);
  character.presence->news.whole_chest = true;
}

void review_chest(const World& world, Character& character) {
  const Presence& presence = *character.presence;
  if (presence.open_chest == nullptr) return;
  const InChest& place = presence.open_chest->holder;
  if (presence.state.pose.dead() || place.zone != world.zone_def(character).key ||
      !check_reach(world, character, place.position, world.rules().reach_mm, place.chest)) {
    close_chest(character);
  }
}

ChestUpdate chest_update_for(const Content& content, const Character& viewer,
                             const OwnerNews& news) {
  const Chest* chest = viewer.presence->open_chest;
  if (chest == nullptr) return {.whole = true};
  ChestUpdate update{.chest = chest->holder.chest, .whole = news.whole_chest};
  if (update.whole) {
    update.items = chest->inventory.items();
  } else {
    list_changed_items(chest->inventory, news.chest_items, update.items, update.removed);
  }
  // What lies in a zone's chest is nobody's.
  const Audience audience = chest->holder.owner.empty() ? Audience::everyone : Audience::owner;
  for (Item& item : update.items) item = seen_by(content, audience, std::move(item));
  return update;
}

}  // namespace troupe
