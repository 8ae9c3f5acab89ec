#include "server/engine/owner_news.h"

#include <algorithm>
#include <utility>

#include "server/world/sheet_changes.h"
#include "server/world/trade.h"
#include "shared/wire/framing.h"

namespace troupe {
namespace {

// A partner decides how large a view is, and how often it changes, so each is followed by a pause.
constexpr size_t trade_bytes_per_tick = 8192 / ticks_per_second;
constexpr size_t max_trade_pause_ticks = size_t{5} * ticks_per_second;
constexpr size_t items_in_a_small_trade = 4;

// Leaves room for the rest of the sheet.
constexpr size_t max_part_bytes = max_server_packet_bytes / 4 * 3;

// Never less than the wire takes.
size_t most_bytes_of(const Item& item) {
  size_t bytes = 128 + item.key.size() + item.location.slot.size() + item.condition.size();
  for (const Modifier& modifier : item.modifiers) bytes += 48 + modifier.attribute.size();
  return bytes;
}

}  // namespace

std::vector<SheetUpdate> split_to_fit(SheetUpdate update) {
  std::vector<Item> items = std::exchange(update.sheet.items, {});
  size_t bytes = update.removed.size() * sizeof(ItemId);
  std::vector<SheetUpdate> parts;
  parts.push_back(std::move(update));
  for (Item& item : items) {
    bytes += most_bytes_of(item);
    if (bytes > max_part_bytes) {
      const SheetUpdate& first = parts.front();
      SheetUpdate next{.tick = first.tick,
                       .sheet = {.vitals = first.sheet.vitals, .effects = first.sheet.effects}};
      parts.push_back(std::move(next));
      bytes = most_bytes_of(item);
    }
    parts.back().sheet.items.push_back(std::move(item));
  }
  return parts;
}

void gather_news(Play& play) {
  Presence& presence = *play.character->presence;
  for (Notice& notice : presence.notices) play.dialogue->notices.add(std::move(notice));
  presence.notices.clear();
  OwnerNews& fresh = presence.news;
  if (!fresh.sheet && !fresh.trade) return;
  OwnerNews& news = play.untold ? *play.untold : play.untold.emplace();
  news.sheet |= fresh.sheet;
  news.whole_sheet |= fresh.whole_sheet;
  news.trade |= fresh.trade;
  // Of two entries for an item the earlier stays, and that says whether the owner's copy has it.
  news.items.merge(fresh.items);
  if (news.whole_sheet) news.items.clear();
  fresh = {};
}

size_t tell_owner(Play& play, Outbox& outbox, Tick tick, uint64_t barrier) {
  const Character& character = *play.character;
  size_t bytes = 0;
  if (play.untold) {
    const OwnerNews news = *std::exchange(play.untold, std::nullopt);
    if (news.sheet) {
      std::vector<SheetUpdate> parts = split_to_fit(sheet_update_for(character, news, tick));
      play.sheet_in_parts |= parts.size() > 1;
      for (SheetUpdate& part : parts) bytes += outbox.hold(barrier, std::move(part));
    }
    if (news.trade && tick < play.next_trade_view &&
        items_on_offer(character) > items_in_a_small_trade) {
      play.untold = OwnerNews{.trade = true};
    } else if (news.trade) {
      const size_t view_bytes = outbox.hold(barrier, trade_view(character));
      const size_t pause = std::min(view_bytes / trade_bytes_per_tick, max_trade_pause_ticks);
      play.next_trade_view = std::max(play.next_trade_view, tick + static_cast<Tick>(pause));
      bytes += view_bytes;
    }
  }
  if (NoticeLog& notices = play.dialogue->notices; notices.has_unsent()) {
    for (const Notice& notice : notices.take_unsent()) bytes += outbox.hold(barrier, notice);
  }
  for (const Reply& reply : std::exchange(play.durable_replies, {}))
    bytes += outbox.hold(barrier, reply);
  return bytes;
}

}  // namespace troupe
