#pragma once

#include <array>
#include <string>
#include <vector>

#include "server/world/world.h"

namespace troupe {

struct TradeSide {
  Character* character = nullptr;
  std::vector<Item> offered;  // as they lie in the sheet; none is inside another
  std::vector<Bundle> bundles;
  Balances money;
  bool accepted = false;
};

struct Trade {
  std::array<TradeSide, 2> sides;
  uint32_t revision = 0;
  // The first side asked for it. Until the second answers, it is only a request.
  Tick asked_tick = 0;
  bool answered = false;
};

TradeView trade_view(const Content& content, const Character& character);
// How many the view would hold, without making it.
size_t items_on_offer(const Character& character);

// Each does nothing for a character that is not trading.
void cancel_trade(Character& character, const std::string& why);
// After any change of its sheet: if the offer is no longer the same, both must accept again.
void review_offer(World& world, Character& character);
// Cancels it if the two are out of reach, or if it has gone unanswered for too long.
void review_trade(const World& world, Character& character);

}  // namespace troupe
