#include "tests/unit/wire/samples.h"

#include "shared/wire/framing.h"
#include "shared/wire/message_codec.h"

namespace troupe::test {
namespace {

constexpr Intent intent{.heading = 1000, .facing = 65535, .gait = Gait::sprint, .speed_mm_s = 7500};

std::vector<Command> commands() {
  using namespace cmd;
  return {Equip{{17}, "ring"},
          Unequip{"hat", {18}},
          Dress{{{{19}, "head"}, {{20}, ""}}},
          Put{{21}, {22}, 3},
          Drop{{23}, 0},
          Take{{(uint64_t{1} << 63) - 1}},
          Use{{24}},
          Walk{intent},
          GoTo{-1500, 2500, 800, Gait::walk},
          Stop{},
          Face{49152},
          Jump{},
          Head{-300, 400},
          SetStance{Stance::prone},
          Sit{"bench_1"},
          Unsit{},
          Lift{"crate"},
          PutDown{},
          Emote{"dance"},
          Gather{"oak"},
          Craft{"plank"},
          Cast{"bless", {65540}},
          Guard{true},
          Block{},
          Attack{{65541}},
          Perform{"climb"},
          Trade{{65542}},
          Offer{{25}, true},
          Accept{9},
          Cancel{},
          Quit{},
          Open{"bank"},
          Call{"buy", R"({"count": 2})"},
          Follow{{65543}, 1500},
          Enter{"gate"},
          Ride{{65544}, "left"}};
}

Item ring() {
  return {.id = {30},
          .key = "gold_ring",
          .location = {.slot = "ring"},
          .modifiers = {{"str", 5000, -10}},
          .dye = Dye{90, 80, 70},
          .condition = "worn"};
}

Item logs() {
  return {
      .id = {32}, .key = "log", .count = 10, .location = {.container = {31}}, .split_from = {4}};
}

Sheet sheet() {
  return {.name = "Zoë",
          .looks = {"orc", "peak", {{"hair", "long"}}, {{"Head", {1, 2, 3}}}, 1100},
          .base = {{"dex", 25'000}, {"str", 45'000}},
          .vitals = {{"hits", 75}},
          .effects = {{"bless", 1200}, {"curse", 3}},
          .items = {ring(), {.id = {31}, .key = "bag"}, logs()}};
}

Item signed_sword() {
  return {.id = {33},
          .key = "sword",
          .bound = true,
          .durability = 0,
          .looks_like = "none",
          .properties = {{"maker", {.type = PropertyType::text, .text = "Zoë"}}}};
}

Sheet sheet_of_version_2() {
  return {.effects = {{"rage", 164, 3}},
          .items = {signed_sword()},
          .tags = {"knight", "mage"},
          .currencies = {{"gold", max_exact}},
          .properties = {{"kills", {PropertyType::whole, -max_exact}}},
          .cooldowns = {{"potion", 150}}};
}

Bytes without_header(const Bytes& packet) {
  std::span<const uint8_t> input = packet;
  PacketReader reader(packet.size());
  const std::span<const uint8_t> payload = reader.next(input).value().value().payload;
  return {payload.begin(), payload.end()};
}

}  // namespace

std::vector<Sample<ClientMessage>> client_samples() {
  const Creation creation{.template_key = "demo",
                          .stats = {{"dex", 30'000}, {"str", 50'000}},
                          .skills = {{"stealth", 12'500}},
                          .choices = {{"hair", "long"}},
                          .colors = {{"Torso", {250, 0, 9}}},
                          .scale = 950,
                          .seed = 0};
  const Report report{{1, -2, 3}, {-4, 5, -6}, true, false};
  std::vector<Sample<ClientMessage>> samples = {
      {"hello", msg::Hello{1, 2, "sixteen byte key", "a.b.c"}},
      {"list_characters", msg::ListCharacters{}},
      {"join", msg::Join{"Zoë", creation, 0xfedcba9876543210, 41, 0x8000000000000001}},
      {"input", Input{812, 3, intent, -100, 200, report}},
      {"ping", msg::Ping{0xffffffffffffffff}},
      {"resync", msg::Resync{}}};
  for (const Command& command : commands()) {
    samples.push_back({"request_" + std::string(name_of(command)), msg::Request{7, command}});
  }
  samples.insert(
      samples.end(),
      {{"hello_link", msg::Hello{1, 2, "sixteen byte key", "a.b.c", false, false, true}},
       {"delete_character", msg::DeleteCharacter{"Ann"}},
       {"hello_2", msg::Hello{1, 2, "sixteen byte key", "", true, true}},
       {"request_put_2", msg::Request{7, cmd::Put{.item = {21}, .chest = "bank"}}},
       {"request_take_2", msg::Request{7, cmd::Take{{21}, 4}}},
       {"request_offer_2", msg::Request{7, cmd::Offer{.currency = "gold", .amount = max_exact}}}});
  return samples;
}

std::vector<Sample<ServerMessage>> server_samples() {
  const Refusal refusal{Error::too_heavy, "It weighs 400; you can carry 215."};
  return {{"admitted", msg::Admitted{1, "guest:1f"}},
          {"roster", msg::Roster{{{"Ann", "human"}, {"Bob", "orc"}}}},
          {"join_refused", msg::JoinRefused{{Error::name_taken, "Ann is taken."}}},
          {"content_chunk", msg::ContentChunk{0x1122334455667788, 100, 97, {0, 255, 7}}},
          {"welcome", msg::Welcome{5, 6, true}},
          {"sheet_update", SheetUpdate{813, true, sheet(), {{2}, {uint64_t{1} << 40}}}},
          {"reply", Reply{7, 814, refusal, {33}}},
          {"notice", Notice{"dormant", "It needs Str 60.", Error::requirement_unmet, {34}}},
          {"trade_view", TradeView{"Bob", 4, {ring()}, {logs()}, true, false}},
          {"pong", msg::Pong{99, 815}},
          {"closed", msg::Closed{Refusal{Error::server_full, "Try again."}, true}},
          {"sheet_update_2",
           SheetUpdate{.tick = 816, .sheet = sheet_of_version_2(), .has_facts = true}},
          {"reply_2", Reply{.seq = 7, .tick = 817, .result = R"({"count":2})"}},
          {"notice_2", Notice{.kind = "message", .topic = "chat", .data = R"("hi")"}},
          {"trade_view_2", TradeView{.partner = "Bob",
                                     .my_money = {{"gold", 50}},
                                     .their_money = {{"favor", max_exact}}}},
          {"closed_2", msg::Closed{.retry = true, .redirect = "node-2:7400"}},
          {"chest_update", ChestUpdate{"bank", true, {signed_sword()}, {{5}}}},
          {"datagram_key", msg::DatagramKey{7, Bytes(16, 0x5a)}},
          {"other_nodes", msg::OtherNodes{{"10.0.0.2:7450", "b.example.com:7450"}}},
          {"delete_answer", msg::DeleteAnswer{"Ann", Refusal{Error::not_yours, "Not yours."}}},
          {"zone_view", ZoneView{"crypt", "party-7", {{"open", {PropertyType::flag, 1}}}}}};
}

Bytes payload_of(const ClientMessage& message) {
  Bytes packet;
  append_client_message(message, packet);
  return without_header(packet);
}

Bytes payload_of(const ServerMessage& message) {
  Bytes packet;
  append_server_message(message, packet);
  return without_header(packet);
}

}  // namespace troupe::test
