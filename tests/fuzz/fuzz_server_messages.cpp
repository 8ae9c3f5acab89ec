// One message from a server, and what a client then does with a sheet, a chest or a trade in it.
#include <nlohmann/json.hpp>

#include "shared/command/figure_of.h"
#include "shared/sheet/stats.h"
#include "shared/text/answers_json.h"
#include "shared/wire/message_codec.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/wire/samples.h"

namespace troupe::fuzz {
namespace {

Sheet busy_knight() {
  Sheet sheet = knight_sheet();
  sheet.effects = {{"poison", 40, 2}, {"rage", 90, 3}};
  sheet.cooldowns = {{"potion", 150}};
  for (Item& item : sheet.items) {
    if (item.key != "keep_sword") continue;
    item.location = {.slot = "main_hand"};
    item.bound = true;
    item.durability = 4;
    item.looks_like = hidden_look;
  }
  return sheet;
}

std::vector<Bytes> server_messages_seeds() {
  const Sheet knight = busy_knight();
  const std::vector<ServerMessage> messages = {
      SheetUpdate{.whole = true, .sheet = default_sheet()},
      SheetUpdate{.whole = true, .sheet = knight},
      ChestUpdate{.chest = "coffer", .items = {{.id = {91}, .key = "ruby"}}, .removed = {{92}}},
      TradeView{.partner = "Bob", .my_money = knight.currencies, .their_money = {{"favor", 1}}},
      ZoneView{.zone = "keep", .properties = {{"weather", {PropertyType::text, 0, "rain"}}}},
  };
  std::vector<Bytes> payloads;
  payloads.reserve(messages.size() + test::server_samples().size());
  for (const ServerMessage& message : messages) payloads.push_back(test::payload_of(message));
  for (const auto& sample : test::server_samples()) {
    payloads.push_back(test::payload_of(sample.message));
  }
  return payloads;
}

void check_server_messages(std::span<const uint8_t> input) {
  const Result<ServerMessage> message = decode_server_message(input);
  if (!message) return;
  TROUPE_ASSERT(decode_server_message(test::payload_of(*message)).value() == *message);
  const Content& content = *keep().content;
  if (const auto* trade = std::get_if<TradeView>(&*message)) offers_json(content, *trade);
  if (const auto* change = std::get_if<ChestUpdate>(&*message)) {
    ChestView chest{"coffer", {{.id = {92}, .key = "log"}}};
    apply_chest_update(*change, chest);
    chest_json(content, content.zones.find("keep"), chest);
  }
  const auto* update = std::get_if<SheetUpdate>(&*message);
  if (update == nullptr) return;
  Sheet sheet = default_sheet();
  apply_sheet_update(*update, sheet);
  settle_vitals(content, evaluate(content, sheet), sheet);
  derive(content, {.figure = figure_of(content, sheet)}, 0);
  show(content, sheet);
  const Inventory items(content, sheet.items);
  for (const Item& item : sheet.items) TROUPE_ASSERT(!items.bundle(item.id).empty());
}

const Target server_messages_target("server_messages", server_messages_seeds,
                                    check_server_messages);

}  // namespace
}  // namespace troupe::fuzz
