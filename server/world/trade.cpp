#include "server/world/trade.h"

#include <algorithm>
#include <set>

#include "server/world/handlers.h"
#include "server/world/posture.h"
#include "server/world/reach.h"
#include "shared/core/geometry.h"
#include "shared/sheet/binding.h"
#include "shared/sheet/money.h"
#include "shared/sheet/moves.h"
#include "shared/sheet/properties.h"

namespace troupe {
namespace {

// Of one side's items and their modifiers together, so that a view always fits a packet. A
// property can be as large as several of those.
constexpr size_t max_offer_size = 10'000;
constexpr size_t property_size = 3;
constexpr size_t max_offered_currencies = 16;

TradeSide& side_of(const Character& character) {
  auto& sides = character.presence->trade->sides;
  return sides[sides[0].character == &character ? 0 : 1];
}

TradeSide& side_opposite(const Character& character) {
  auto& sides = character.presence->trade->sides;
  return sides[sides[0].character == &character ? 1 : 0];
}

Result<> check_trading(const Character& character) {
  if (character.presence->trade) return {};
  return refuse(Error::bad_request, "You are not trading with anyone.");
}

bool is_asked(const Character& character) {
  const std::shared_ptr<Trade>& trade = character.presence->trade;
  return trade && !trade->answered && trade->sides[1].character == &character;
}

void mark_answered(Trade& trade) {
  trade.answered = true;
  for (const TradeSide& side : trade.sides) side.character->presence->asked = {};
}

void take_part(const Character& character) {
  if (is_asked(character)) mark_answered(*character.presence->trade);
}

// Whom it has lately asked for a trade in vain.
EntityId last_asked(const World& world, const Presence& presence) {
  return world.tick - presence.asked_tick < world.rules().trade_lapse_ticks ? presence.asked
                                                                            : EntityId{};
}

// A request takes the place of another that is unanswered, or a stranger could keep anyone from
// trading. One who keeps asking in vain loses that right, or it could do the same the other way.
bool may_ask(const World& world, const Character& asker, const Character& partner) {
  if (!partner.presence->trade) return true;
  return is_asked(partner) &&
         (!last_asked(world, *asker.presence) ||
          last_asked(world, *partner.presence) == asker.presence->state.entity);
}

std::vector<ItemId> offered_ids(const TradeSide& side) {
  std::vector<ItemId> ids;
  ids.reserve(side.offered.size());
  for (const Item& item : side.offered) ids.push_back(item.id);
  return ids;
}

void tell_both(const Trade& trade) {
  for (const TradeSide& side : trade.sides) side.character->presence->news.trade = true;
}

void revise(World& world, Trade& trade) {
  // 0 stands for "any revision".
  if (++world.last_trade_revision == 0) ++world.last_trade_revision;
  trade.revision = world.last_trade_revision;
  for (TradeSide& side : trade.sides) side.accepted = false;
  tell_both(trade);
}

// Ids that have left the sheet, have become bound or are inside another offered item fall out of
// the offer.
Result<> set_offer(World& world, const Character& character, const std::vector<ItemId>& ids) {
  const Inventory& items = character.inventory;
  const std::set<ItemId> listed(ids.begin(), ids.end());
  const auto inside_another = [&](const Item* item) {
    while ((item = items.find(item->location.container)) != nullptr) {
      if (listed.contains(item->id)) return true;
    }
    return false;
  };
  std::vector<Item> offered;
  std::vector<Bundle> bundles;
  size_t size = 0;
  for (const ItemId id : ids) {
    const Item* item = items.find(id);
    if (item == nullptr || inside_another(item)) continue;
    Bundle bundle = items.bundle(id);
    if (!check_unbound(*world.content, bundle, "traded")) continue;
    offered.push_back(*item);
    for (const Item& each : bundles.emplace_back(std::move(bundle)))
      size += 1 + each.modifiers.size() + property_size * each.properties.size();
  }
  if (size > max_offer_size) {
    return refuse(Error::too_large, "An offer may hold {} items and modifiers together, not {}.",
                  max_offer_size, size);
  }
  TradeSide& side = side_of(character);
  if (offered == side.offered && bundles == side.bundles) return {};
  side.offered = std::move(offered);
  side.bundles = std::move(bundles);
  revise(world, *character.presence->trade);
  return {};
}

// Their own refusal would give away their load, their purse and what they carry.
Refused cannot_hold(const Character& partner, const Refusal& why) {
  return refuse(why.code, "{} cannot hold what you offer.", partner.name());
}

void set_money(World& world, const Character& character, Balances money) {
  std::erase_if(money, [](const auto& offered) { return offered.second == 0; });
  if (std::exchange(side_of(character).money, money) != money)
    revise(world, *character.presence->trade);
}

Result<> offer_money(const Order& order, const cmd::Offer& offer) {
  if (offer.item)
    return refuse(Error::bad_request, "An offer is of an item or of money, not both.");
  const Result<const CurrencyDef*> currency = find_currency(order.content(), offer.currency);
  TROUPE_TRY(currency);
  const int64_t amount = offer.withdraw ? 0 : offer.amount;
  TROUPE_TRY(check_balance(**currency, order.character.record.sheet, amount));
  Balances money = side_of(order.character).money;
  money[(*currency)->key] = amount;
  if (amount > 0 && money.size() > max_offered_currencies)
    return refuse(Error::too_large, "An offer may hold {} currencies.", max_offered_currencies);
  set_money(order.world, order.character, std::move(money));
  return {};
}

// Only the difference changes hands, so that a full purse can still make change.
Result<> exchange_money(const Order& order, Character& partner, Balances owed,
                        const Balances& due) {
  for (const auto& [key, amount] : due) owed[key] -= amount;
  for (const auto& [key, amount] : owed) {
    const CurrencyDef& currency = *order.content().currencies.get(key);
    if (amount < 0) {
      TROUPE_TRY(order.transaction.pay(currency, -amount, &partner, &order.character));
    } else if (const Result<> paid =
                   order.transaction.pay(currency, amount, &order.character, &partner);
               !paid) {
      return cannot_hold(partner, paid.error());
    }
  }
  return {};
}

void close(const Character& character, const Notice& notice) {
  const std::shared_ptr<Trade> trade = character.presence->trade;
  tell_both(*trade);
  for (const TradeSide& side : trade->sides) {
    side.character->presence->trade.reset();
    notify(*side.character, notice);
  }
}

Result<> complete(const Order& order) {
  const TradeSide& mine = side_of(order.character);
  const TradeSide& theirs = side_opposite(order.character);
  Character& partner = *theirs.character;
  Transaction& transaction = order.transaction;
  transaction.cause().reason = "trade";
  // First in line, so that the trade has ended before the changed sheets could revise its offers.
  transaction.on_commit([&asker = order.character, &partner] {
    close(asker, {.kind = "trade_done",
                  .message = fmt::format("{} and {} have traded.", partner.name(), asker.name())});
  });
  TROUPE_TRY(
      transaction.edit_items(order.character, exchange_items, offered_ids(mine), theirs.bundles));
  const Result<> fits =
      transaction.edit_items(partner, exchange_items, offered_ids(theirs), mine.bundles);
  if (!fits) return cannot_hold(partner, fits.error());
  if (transaction.is_hooked(Happening::trade)) {
    transaction.raise({.kind = Happening::trade,
                       .character = &order.character,
                       .target = &partner,
                       .offers = {{mine.bundles, mine.money}, {theirs.bundles, theirs.money}}});
  }
  return exchange_money(order, partner, mine.money, theirs.money);
}

std::vector<Item> flattened(const Content& content, Audience audience,
                            const std::vector<Bundle>& bundles) {
  std::vector<Item> items;
  for (const Bundle& bundle : bundles) {
    for (const Item& item : bundle) items.push_back(seen_by(content, audience, item));
  }
  return items;
}

}  // namespace

Done run(const DurableOrder& order, const cmd::Trade& trade) {
  const Result<Character*> found = find_in_view(order.world, order.character, trade.partner);
  TROUPE_TRY(found);
  Character& partner = **found;
  Presence& theirs = *partner.presence;
  if (&partner == &order.character)
    return refuse(Error::bad_request, "You cannot trade with yourself.");
  TROUPE_TRY(check_can_exchange(order.character));
  TROUPE_TRY(check_can_exchange(partner));
  TROUPE_TRY(check_not_hidden(order.character, "trade"));
  if (theirs.state.pose.dead()) return refuse(Error::dead, "{} is dead.", partner.name());
  TROUPE_TRY(check_reach(order.world, order.character, theirs.state.motion.position,
                         order.world.rules().trade_reach_mm, partner.name()));
  Presence& mine = order.presence();
  if (theirs.trade && theirs.trade == mine.trade) {
    take_part(order.character);
    return {};
  }
  if (!may_ask(order.world, order.character, partner))
    return refuse(Error::bad_request, "{} is trading with someone else.", partner.name());

  cancel_trade(order.character, fmt::format("{} began another trade.", order.character.name()));
  cancel_trade(partner, fmt::format("{} was asked for another trade, by {}.", partner.name(),
                                    order.character.name()));
  theirs.trade = std::make_shared<Trade>(Trade{.asked_tick = order.world.tick});
  theirs.trade->sides[0].character = &order.character;
  theirs.trade->sides[1].character = &partner;
  mine.trade = theirs.trade;
  mine.asked = trade.partner;
  mine.asked_tick = order.world.tick;
  // Two who have asked each other cannot be parted by a third.
  if (last_asked(order.world, theirs) == mine.state.entity) mark_answered(*theirs.trade);
  revise(order.world, *theirs.trade);
  return {};
}

Done run(const DurableOrder& order, const cmd::Offer& offer) {
  TROUPE_TRY(check_trading(order.character));
  if (!offer.currency.empty()) {
    TROUPE_TRY(offer_money(order, offer));
    take_part(order.character);
    return {};
  }
  TROUPE_TRY(check_owned(order, offer.item));
  std::vector<ItemId> ids = offered_ids(side_of(order.character));
  const auto listed = std::find(ids.begin(), ids.end(), offer.item);
  if (offer.withdraw) {
    if (listed == ids.end())
      return refuse(Error::not_found, "You have not offered item {}.", offer.item.value);
    ids.erase(listed);
  } else if (listed == ids.end()) {
    TROUPE_TRY(
        check_unbound(order.content(), order.character.inventory.bundle(offer.item), "traded"));
    ids.push_back(offer.item);
  }
  TROUPE_TRY(set_offer(order.world, order.character, ids));
  take_part(order.character);
  return offer.item;
}

Done run(const DurableOrder& order, const cmd::Accept& accept) {
  // A step earlier in this tick may have parted them.
  review_trade(order.world, order.character);
  TROUPE_TRY(check_trading(order.character));
  const Trade& trade = *order.presence().trade;
  if (accept.revision != 0 && accept.revision != trade.revision) {
    return refuse(Error::bad_request, "The offers changed while you were accepting. Look again.");
  }
  take_part(order.character);
  if (side_opposite(order.character).accepted) {
    TROUPE_TRY(complete(order));
  } else {
    side_of(order.character).accepted = true;
    tell_both(trade);
  }
  return {};
}

Done run(const DurableOrder& order, const cmd::Cancel& /*cancel*/) {
  TROUPE_TRY(check_trading(order.character));
  cancel_trade(order.character, fmt::format("{} cancelled the trade.", order.character.name()));
  return {};
}

TradeView trade_view(const Content& content, const Character& character) {
  if (!character.presence->trade) return {};
  const TradeSide& mine = side_of(character);
  const TradeSide& theirs = side_opposite(character);
  return {.partner = theirs.character->name(),
          .revision = character.presence->trade->revision,
          .mine = flattened(content, Audience::owner, mine.bundles),
          .theirs = flattened(content, Audience::everyone, theirs.bundles),
          .i_accepted = mine.accepted,
          .they_accepted = theirs.accepted,
          .my_money = mine.money,
          .their_money = theirs.money};
}

size_t items_on_offer(const Character& character) {
  if (!character.presence->trade) return 0;
  size_t count = 0;
  for (const TradeSide& side : character.presence->trade->sides) {
    for (const Bundle& bundle : side.bundles) count += bundle.size();
  }
  return count;
}

void cancel_trade(Character& character, const std::string& why) {
  if (character.presence->trade) close(character, {.kind = "trade_cancelled", .message = why});
}

void review_offer(World& world, Character& character) {
  if (!character.presence->trade) return;
  // Money that is no longer all there is withdrawn. Less of it could pass unnoticed.
  Balances money = side_of(character).money;
  std::erase_if(money, [&](const auto& offered) {
    return !world.content->currencies.find(offered.first) ||
           offered.second > balance_of(character.record.sheet, offered.first);
  });
  set_money(world, character, std::move(money));
  if (const Result<> fits = set_offer(world, character, offered_ids(side_of(character))); !fits)
    cancel_trade(character, "The trade ended. " + fits.error().message);
}

void review_trade(const World& world, Character& character) {
  const Presence& mine = *character.presence;
  if (!mine.trade) return;
  const Presence& theirs = *side_opposite(character).character->presence;
  const Vec3& here = mine.state.motion.position;
  const Vec3& there = theirs.state.motion.position;
  const Rules& rules = world.rules();
  if (mine.zone != theirs.zone || distance_mm(here, there) > rules.trade_reach_mm) {
    cancel_trade(character, fmt::format("The trade ended: you are more than {} m apart.",
                                        format_milli(rules.trade_reach_mm)));
  } else if (is_walled_off(world.zone_def(character), here, there)) {
    cancel_trade(character, "The trade ended: there is a wall between you.");
  } else if (!mine.trade->answered && rules.trade_lapse_ticks > 0 &&
             world.tick - mine.trade->asked_tick >= rules.trade_lapse_ticks) {
    cancel_trade(character, fmt::format("The trade lapsed: {} did not answer.",
                                        mine.trade->sides[1].character->name()));
  }
}

}  // namespace troupe
