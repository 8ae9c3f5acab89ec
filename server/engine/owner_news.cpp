#include "server/engine/owner_news.h"

#include <algorithm>
#include <utility>

#include "server/world/chests.h"
#include "server/world/sheet_changes.h"
#include "server/world/trade.h"
#include "shared/sheet/properties.h"
#include "shared/wire/framing.h"

namespace troupe {
namespace {

// Others decide how large the view of a trade or a chest is, and how often it changes, so each is
// followed by a pause.
constexpr size_t view_bytes_per_tick = 8192 / ticks_per_second;
constexpr size_t max_view_pause_ticks = size_t{5} * ticks_per_second;
constexpr size_t items_in_a_small_trade = 4;

// Leaves room for the rest of the sheet.
constexpr size_t max_part_bytes = max_server_packet_bytes / 4 * 3;

// Never less than the wire takes.
size_t most_bytes_of(const Item& item) {
  size_t bytes = 160 + item.key.size() + item.location.slot.size() + item.condition.size() +
                 item.looks_like.size();
  for (const Modifier& modifier : item.modifiers) bytes += 48 + modifier.attribute.size();
  for (const auto& [key, value] : item.properties) bytes += 96 + key.size() + value.text.size();
  return bytes;
}

// Into as few runs as will each fit a packet, and at least one.
std::vector<std::vector<Item>> split_items(std::vector<Item> items, size_t removed) {
  std::vector<std::vector<Item>> runs(1);
  size_t bytes = removed * sizeof(ItemId);
  for (Item& item : items) {
    bytes += most_bytes_of(item);
    if (bytes > max_part_bytes) {
      runs.emplace_back();
      bytes = most_bytes_of(item);
    }
    runs.back().push_back(std::move(item));
  }
  return runs;
}

void pause_after(size_t view_bytes, Tick tick, Tick& next_view) {
  const size_t pause = std::min(view_bytes / view_bytes_per_tick, max_view_pause_ticks);
  next_view = std::max(next_view, tick + static_cast<Tick>(pause));
}

// One tick's telling. What has to wait goes back into the play's untold news.
class Teller {
 public:
  Teller(const World& world, Session& session, uint64_t barrier)
      : world_(world), play_(*session.play), outbox_(session.outbox), barrier_(barrier) {}

  size_t bytes() const { return bytes_; }

  size_t hold(const ServerMessage& message) {
    const size_t held = outbox_.hold(barrier_, message);
    bytes_ += held;
    return held;
  }

  void tell_sheet(const OwnerNews& news) {
    std::vector<SheetUpdate> parts =
        split_to_fit(sheet_update_for(*world_.content, *play_.character, news, world_.tick));
    play_.sheet_in_parts |= parts.size() > 1;
    // It shows only its own character. So a backend's change, which was answered when its batch was
    // stored, never waits for a later one.
    const uint64_t batch = play_.character->unsaved ? barrier_ : play_.character->saved_in;
    for (SheetUpdate& part : parts) bytes_ += outbox_.hold(batch, std::move(part));
  }

  void tell_trade() {
    if (world_.tick < play_.next_trade_view &&
        items_on_offer(*play_.character) > items_in_a_small_trade) {
      untold().trade = true;
    } else {
      pause_after(hold(trade_view(*world_.content, *play_.character)), world_.tick,
                  play_.next_trade_view);
    }
  }

  void tell_chest(OwnerNews& news) {
    if (world_.tick < play_.next_chest_view && !news.whole_chest) {
      untold().chest_items = std::move(news.chest_items);
      return;
    }
    ChestUpdate update = chest_update_for(*world_.content, *play_.character, news);
    const size_t before = bytes_;
    for (std::vector<Item>& run :
         split_items(std::exchange(update.items, {}), update.removed.size())) {
      update.items = std::move(run);
      hold(std::exchange(update, {update.chest}));
    }
    pause_after(bytes_ - before, world_.tick, play_.next_chest_view);
  }

  // A client shows only the properties that its content defines, so most packs need no view.
  void tell_zone() {
    const Content& content = *world_.content;
    const auto is_of_zones = [](const PropertyDef& def) { return def.on == PropertyOwner::zone; };
    if (!content.has_instances &&
        std::none_of(content.properties.begin(), content.properties.end(), is_of_zones))
      return;
    const std::string& address = play_.character->presence->zone->address;
    ZoneView view{key_in(address), instance_in(address)};
    if (const auto stored = world_.zone_properties.find(address);
        stored != world_.zone_properties.end())
      view.properties =
          visible_properties(content, PropertyOwner::zone, Audience::everyone, stored->second);
    hold(std::move(view));
  }

 private:
  OwnerNews& untold() { return play_.untold ? *play_.untold : play_.untold.emplace(); }

  const World& world_;
  Play& play_;
  Outbox& outbox_;
  uint64_t barrier_;
  size_t bytes_ = 0;
};

}  // namespace

std::vector<SheetUpdate> split_to_fit(SheetUpdate update) {
  auto runs = split_items(std::exchange(update.sheet.items, {}), update.removed.size());
  const Sheet& sheet = update.sheet;
  std::vector<SheetUpdate> parts(1);
  if (runs.size() > 1) {
    parts.resize(runs.size(), {.tick = update.tick,
                               .sheet = {.vitals = sheet.vitals,
                                         .effects = sheet.effects,
                                         .cooldowns = sheet.cooldowns}});
  }
  parts.front() = std::move(update);
  for (size_t index = 0; index < runs.size(); ++index)
    parts[index].sheet.items = std::move(runs[index]);
  return parts;
}

void gather_news(Session& session) {
  Play& play = *session.play;
  Presence& presence = *play.character->presence;
  for (Notice& notice : presence.notices) play.dialogue->notices.add(std::move(notice));
  presence.notices.clear();
  OwnerNews& fresh = presence.news;
  if (!fresh.any()) return;
  OwnerNews& news = play.untold ? *play.untold : play.untold.emplace();
  news.sheet |= fresh.sheet;
  news.facts |= fresh.facts;
  // In version 1, only a whole sheet carries the facts.
  news.whole_sheet |= fresh.whole_sheet || (fresh.facts && session.version < 2);
  news.trade |= fresh.trade;
  news.zone |= fresh.zone;
  news.whole_chest |= fresh.whole_chest;
  // Of two entries for an item the earlier stays, and that says whether the owner's copy has it.
  news.items.merge(fresh.items);
  news.chest_items.merge(fresh.chest_items);
  if (news.whole_sheet) news.items.clear();
  fresh = {};
}

size_t tell_owner(const World& world, Session& session, uint64_t barrier) {
  Play& play = *session.play;
  Teller teller(world, session, barrier);
  if (play.untold) {
    OwnerNews news = *std::exchange(play.untold, std::nullopt);
    // The zone comes before the sheet, with which a client starts to play.
    if (news.zone) teller.tell_zone();
    if (news.whole_chest || !news.chest_items.empty()) teller.tell_chest(news);
    if (news.sheet) teller.tell_sheet(news);
    if (news.trade) teller.tell_trade();
  }
  if (NoticeLog& notices = play.dialogue->notices; notices.has_unsent()) {
    for (const Notice& notice : notices.take_unsent()) teller.hold(notice);
  }
  for (const Reply& reply : std::exchange(play.durable_replies, {})) teller.hold(reply);
  return teller.bytes();
}

}  // namespace troupe
