#include "server/world/ground.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "server/world/placement.h"
#include "server/world/transaction.h"
#include "shared/sheet/aliases.h"

namespace troupe {
namespace {

// After a long stop the whole ground is due at once.
constexpr size_t max_decayed_items_per_tick = 200;

Place place_of(World& world, const OnGround& holder) {
  return place_at(world, spot_for(*world.content, {holder.zone, holder.position}));
}

}  // namespace

void add_pile(World& world, Zone& zone, const OnGround& holder, Bundle bundle,
              CharacterId dropper) {
  const Item& outermost = bundle.front();
  const Thing thing{
      {world.next_entity++}, holder.position, outermost.id, outermost.key, outermost.count};
  zone.ground.add({thing, holder, std::move(bundle), dropper});
}

std::vector<std::pair<OnGround, Bundle>> bundles_in(std::span<const HeldItem> items) {
  std::map<ItemId, std::vector<const Item*>> contents;
  for (const HeldItem& held : items)
    contents[held.item->location.container].push_back(held.item.get());
  std::vector<std::pair<OnGround, Bundle>> bundles;
  for (const HeldItem& held : items) {
    if (held.item->location.container) continue;
    Bundle& bundle =
        bundles.emplace_back(std::get<OnGround>(held.holder), Bundle{*held.item}).second;
    for (size_t index = 0; index < bundle.size(); ++index) {
      for (const Item* inside : contents[bundle[index].id]) bundle.push_back(*inside);
    }
  }
  return bundles;
}

void restore_ground(World& world, const std::vector<HeldItem>& items) {
  for (auto& [holder, bundle] : bundles_in(items)) {
    if (instance_in(holder.zone).empty() || world.serves(holder.zone))
      add_pile(world, *place_of(world, holder).zone, holder, std::move(bundle));
  }
  refit_ground(world);
}

void refit_ground(World& world) {
  const Content& content = *world.content;
  const auto is_renamed = [&](const Item& item) { return has_aliased_keys(content, item); };
  std::map<ItemId, Zone*> unfit;
  for (auto& [id, zone] : world.zones) {
    for (const auto& [item, pile] : zone.ground) {
      const Place place = place_of(world, pile.holder);
      if (place.zone->address != pile.holder.zone || place.position != pile.holder.position ||
          std::any_of(pile.bundle.begin(), pile.bundle.end(), is_renamed)) {
        unfit.emplace(item, &zone);
      }
    }
  }
  transact_muted(world, "content", [&](Transaction& refit) {
    refit.allow_new_and_lost_units();
    for (const auto& [item, zone] : unfit) {
      const Place place = place_of(world, zone->ground.at(item).holder);
      const int64_t dropped_ms = zone->ground.at(item).holder.dropped_ms;
      Bundle bundle = refit.pick_up(*zone, item);
      for (Item& each : bundle) apply_aliases(content, each);
      refit.drop(*place.zone, std::move(bundle), place.position, dropped_ms);
    }
  });
}

// Guests are free to make, so a count for each alone would protect nobody: those who have gone give
// way before any who are here, and newer characters before older ones.
ItemId pile_to_give_way(const Zone& zone, const Character& character) {
  std::set<CharacterId> here;
  for (const auto& [entity, other] : zone.characters) {
    if (!other->resident) here.insert(other->record.id);
  }
  const auto& by_dropper = zone.ground.by_dropper();
  const auto own = by_dropper.find(character.record.id);
  // Whether they have gone, how many they have, and their id.
  using Rank = std::tuple<bool, size_t, uint64_t>;
  Rank worst{false, own == by_dropper.end() ? 0 : own->second.size(), UINT64_MAX};
  ItemId chosen;
  for (const auto& [dropper, piles] : by_dropper) {
    const Rank rank{!here.contains(dropper), piles.size(), dropper.value};
    if (rank <= worst) continue;
    worst = rank;
    chosen = piles.begin()->second;
  }
  return chosen;
}

void decay_ground(World& world, Zone& zone) {
  const Piles& ground = zone.ground;
  const int64_t due_ms =
      world.now.expiry_ms() - int64_t{world.rules().ground_decay_ticks} * tick_ms;
  const auto has_expired = [&] {
    return !ground.empty() && ground.by_age().begin()->first <= due_ms;
  };
  if (ground.doomed().empty() && !has_expired()) return;
  transact(world, "decay", [&](Transaction& decay) {
    decay.allow_new_and_lost_units();
    while (!ground.doomed().empty()) decay.pick_up(zone, *ground.doomed().begin());
    for (size_t items = 0; items < max_decayed_items_per_tick && has_expired();)
      items += decay.pick_up(zone, ground.by_age().begin()->second).size();
  });
}

}  // namespace troupe
