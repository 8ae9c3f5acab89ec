#include "shared/text/grammar.h"

#include <nlohmann/json.hpp>

#include <set>

#include "shared/core/random.h"
#include "shared/text/command_json.h"
#include "tests/support/matchers.h"
#include "tests/support/village/village.h"

namespace troupe::test {
namespace {

class Grammar : public testing::Test {
 protected:
  Scope scope() const {
    const auto find_character = [](std::string_view name) {
      return name == "Mary O'Neil" ? mary : EntityId{};
    };
    return {pack(), sheet, zone, {}, things, find_character, 7, offered};
  }
  Result<Statement> parse(std::string_view text) const { return parse_statement(scope(), text); }
  Result<Command> parse_object(std::string_view json) const {
    return parse_command_json(scope(), nlohmann::ordered_json::parse(json));
  }
  template <class Kind>
  Kind command(std::string_view text) const {
    return std::get<Kind>(std::get<Command>(must(parse(text))));
  }
  ItemId add(const std::string& key) {
    sheet.items.push_back({.id = {sheet.items.back().id.value + 1}, .key = key});
    return sheet.items.back().id;
  }

  static constexpr EntityId mary{70'000};
  Sheet sheet = demo_sheet();
  Ref<ZoneDef> zone = pack().zones.find("village");
  std::vector<Thing> things;
  std::vector<Item> offered;
};

TEST_F(Grammar, EveryCommandIsReachedByItsOwnWord) {
  things.push_back({.item = {900}, .key = "log"});
  const std::vector<std::string> lines = must(split_statements(
      "equip robe; unequip head; dress robe; put log root; drop log; take log; use log; walk 0;"
      "goto oak; stop; face 1; jump; head 1 2; stance prone; sit x; unsit; lift x; putdown;"
      "emote x; gather x; craft x; cast x; guard on; block; attack \"Mary O'Neil\"; perform x;"
      "trade \"Mary O'Neil\"; offer log; accept; cancel; quit; open x; call x;"
      "follow \"Mary O'Neil\"; enter x; ride \"Mary O'Neil\""));
  EXPECT_EQ(lines.size(), std::variant_size_v<Command> - 1) << "all but Unreadable";
  for (const std::string& line : lines) {
    EXPECT_EQ(name_of(std::get<Command>(must(parse(line)))), line.substr(0, line.find(' ')));
  }
}

TEST_F(Grammar, EveryCommandHasAnObjectThatMeansTheSame) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"equip 12 head", R"("item": "12", "slot": "head")"},
      {"unequip head", R"("slot": "head", "item": null)"},
      {"dress robe,12@head", R"("items": ["robe", {"item": 12, "slot": "head"}])"},
      {R"(dress "")", R"("items": [])"},
      {"put log root 2", R"("count": 2.0, "item": "log", "into": "root")"},
      {"drop log", R"("item": "log")"},
      {"take 900 3", R"("item": 900, "count": 3)"},
      {"open bank", R"("chest": "bank")"},
      {"use log", R"("item": "log")"},
      {"walk -12.5 facing 90", R"("heading": -12.5, "facing": 90)"},
      {"goto oak sprint", R"("fixture": "oak", "gait": "sprint")"},
      {"goto 0 1.25", R"("x": 1e-9, "z": 1.25)"},
      {R"(follow "Mary O'Neil" 2)", R"("target": "Mary O'Neil", "metres": 2)"},
      {"enter gate", R"("door": "gate")"},
      {"face 10", R"("yaw": 10)"},
      {"head 1 2", R"("pitch": 1, "yaw": 2)"},
      {"stance prone", R"("stance": "prone")"},
      {"sit x", R"("seat": "x")"},
      {R"(ride "Mary O'Neil" x)", R"("target": 70000, "seat": "x")"},
      {"lift x", R"("prop": "x")"},
      {"emote x", R"("key": "x")"},
      {"gather x", R"("node": "x")"},
      {"craft x", R"("recipe": "x")"},
      {"cast x", R"("spell": "x")"},
      {"guard off", R"("on": false)"},
      {R"(attack "Mary O'Neil")", R"("target": 70000.0)"},
      {"perform x", R"("verb": "x")"},
      {R"(trade "Mary O'Neil")", R"("target": 70000)"},
      {"offer log", R"("item": "log")"},
      {"offer 50 gold", R"("currency": "gold", "amount": 50)"},
      {"withdraw 12", R"("item": "12")"},
      {"accept 3", R"("revision": 3)"},
      {R"(call say {"text":"a \"b\"; c\\"})", R"("name": "say", "args": {"text": "a \"b\"; c\\"})"},
      {"stop", ""},
      {"jump", ""},
      {"unsit", ""},
      {"putdown", ""},
      {"block", ""},
      {"cancel", ""},
      {"quit", ""}};
  std::set<size_t> kinds;
  for (const auto& [line, fields] : cases) {
    const Command expected = std::get<Command>(must(parse(line)));
    const std::string json =
        fmt::format(R"({{"command": "{}"{}{}}})", line.substr(0, line.find(' ')),
                    fields.empty() ? "" : ", ", fields);
    EXPECT_EQ(must(parse_object(json)), expected) << json;
    kinds.insert(expected.index());
  }
  EXPECT_EQ(kinds.size(), std::variant_size_v<Command> - 1) << "all but Unreadable";
}

TEST_F(Grammar, AWrongObjectIsRefusedByItsField) {
  for (const auto& [json, words] : std::vector<std::pair<std::string, std::string>>{
           {"{}", "command is missing"},
           {R"({"command": "sheet"})", "no command for the server"},
           {R"({"command": "put", "item": "log", "count": 2})", "into is missing"},
           {R"({"command": "drop", "item": "log", "cuont": 2})", "cuont is not a known field"},
           {R"({"command": "drop", "item": ["log"]})", "item must be a string or a number"},
           {R"({"command": "drop", "item": "log", "count": 1.5})", "whole number"},
           {R"({"command": "goto", "fixture": "oak", "x": 1})", "x is not a known field"},
           {R"({"command": "attack", "target": -1})", "a name or an entity"},
           {R"({"command": "dress", "items": [{"slot": "head"}]})", "items[0].item is missing"},
           {R"({"command": "face", "yaw": 1e300})", "YAW must be from"}}) {
    EXPECT_THAT(parse_object(json), IsRefused(Error::bad_request, words)) << json;
  }
  EXPECT_EQ(must(parse_object(R"({"command": "emote", "key": "dance; quit"})")),
            Command(cmd::Emote{"dance; quit"}));
}

TEST(GrammarOfTheKeep, ChestsAndMoneyAreToldFromItems) {
  const Pack keep = keep_pack();
  const Content& content = *keep.content;
  const Sheet sheet{.items = {{.id = {1}, .key = "ruby"}, {.id = {2}, .key = "bag"}}};
  const std::vector<Item> in_chest = {{.id = {8}, .key = "log"}};
  const std::vector<Thing> things = {{.item = {9}, .key = "log"}, {.item = {10}, .key = "wheat"}};
  const auto parse = [&](std::string_view text) {
    return parse_statement({.content = content,
                            .sheet = sheet,
                            .zone = content.zones.find("keep"),
                            .things = things,
                            .in_chest = in_chest},
                           text);
  };
  const auto command = [&](std::string_view text) { return std::get<Command>(must(parse(text))); };
  EXPECT_EQ(command("put ruby bank 2"),
            Command(cmd::Put{.item = {1}, .count = 2, .chest = "bank"}));
  EXPECT_EQ(command("put ruby bag"), Command(cmd::Put{{1}, {2}}));
  EXPECT_EQ(command("take log 3"), Command(cmd::Take{{8}, 3}));
  EXPECT_EQ(command("take wheat"), Command(cmd::Take{{10}}));
  EXPECT_EQ(command("offer 50 gold"), Command(cmd::Offer{.currency = "gold", .amount = 50}));
  EXPECT_EQ(command("withdraw gold"), Command(cmd::Offer{.withdraw = true, .currency = "gold"}));
  EXPECT_THAT(parse("offer 9007199254740992 gold"), IsRefused(Error::bad_request, "AMOUNT"));
  EXPECT_THAT(parse("offer -1 gold"), IsRefused(Error::bad_request, "AMOUNT"));
}

TEST_F(Grammar, SplitsOutsideQuotesOnly) {
  EXPECT_THAT(must(split_statements(" jump ;; look \"a;b\";\r")),
              testing::ElementsAre("jump", "look \"a;b\""));
  EXPECT_THAT(split_statements("look \"Ann"), IsRefused(Error::bad_request, "quote"));
  EXPECT_THAT(split_statements(" ; \r"), IsRefused(Error::bad_request, "no command"));
  EXPECT_THAT(split_statements("look \xff"), IsRefused(Error::bad_request, "UTF-8"));
}

TEST_F(Grammar, NamesWhatIsWrongWithALine) {
  for (const auto& [line, words] : std::vector<std::pair<const char*, const char*>>{
           {"fly", "no command \"fly\""},
           {"equip", "ITEM is missing"},
           {"jump high", "\"high\""},
           {"face nan", "must be a number"},
           {"face 1e3", "must be a number"},
           {"face .", "must be a number"},
           {"face 1.2.3", "must be a number"},
           {"face 99999999999999999999", "must be from"},
           {"goto 100001 0", "X must be from"},
           {"goto 5", "Z is missing"},
           {"drop log 1.5", "whole number"},
           {"drop log 4294967297", "COUNT must be from"},
           {"equip 99999999999999999999", "id must be from"},
           {"wait -1", "TICKS must be from"},
           {"walk 0 fast", "walk, run or sprint"},
           {"stance", "stand, crouch or prone"},
           {"dress robe,,shoes", "ITEM is missing"},
           {"dress robe shoes", "\"shoes\""},
           {"dress robe@", "SLOT is missing"},
           {"drop unheard_of many", "whole number"}}) {
    EXPECT_THAT(parse(line), IsRefused(Error::bad_request, words)) << line;
  }
  for (const char* line : {"equip crown", "equip 0", "take log", "goto moon", "trade Zed"}) {
    EXPECT_THAT(parse(line), IsRefused(Error::not_found)) << line;
  }
}

TEST_F(Grammar, AKeyPrefersWhatIsNotWornAndAnIdIsPassedOn) {
  EXPECT_EQ(command<cmd::Equip>("equip boots").item, find(sheet, "boots"));
  const ItemId spare = add("boots");
  EXPECT_EQ(command<cmd::Equip>("equip boots feet\r"), (cmd::Equip{spare, "feet"}));
  EXPECT_EQ(command<cmd::Unequip>("unequip feet boots").item, find(sheet, "boots"));
  EXPECT_EQ(command<cmd::Drop>("drop 5000 -1"), (cmd::Drop{{5000}, -1}));
}

TEST_F(Grammar, PutPrefersAnotherItemAsItsTarget) {
  const ItemId logs = find(sheet, "log");
  EXPECT_EQ(command<cmd::Put>("put log root 0"), (cmd::Put{logs, {}, 0}));
  EXPECT_EQ(command<cmd::Put>("put log backpack").target, find(sheet, "backpack"));
  const ItemId more = add("log");
  EXPECT_EQ(command<cmd::Put>("put log log"), (cmd::Put{logs, more}));
}

TEST_F(Grammar, DressPicksDistinctItemsAndWornOnesFirst) {
  const ItemId worn = find(sheet, "gold_ring");
  const ItemId spare = add("gold_ring");
  EXPECT_EQ(command<cmd::Dress>("dress gold_ring@ring, gold_ring"),
            (cmd::Dress{{{worn, "ring"}, {spare, ""}}}));
  EXPECT_EQ(command<cmd::Dress>(fmt::format("dress gold_ring,{}", worn.value)),
            (cmd::Dress{{{spare, ""}, {worn, ""}}}));
  EXPECT_THAT(parse("dress robe,robe"), IsRefused(Error::not_found, "more often"));
  EXPECT_TRUE(command<cmd::Dress>("dress \"\"").outfit.empty());
}

TEST_F(Grammar, TakeAndGotoUseWhereThingsAreNow) {
  things = {
      {.position = {5000, 0, 0}, .item = {901}, .key = "log"},
      {.position = {0, 0, 900}, .item = {902}, .key = "log"},
      {.entity = pack().find_fixture(zone, "crate"), .position = {11, 0, 22}, .key = "crate"}};
  EXPECT_EQ(command<cmd::Take>("take log").item, ItemId{902});
  EXPECT_EQ(command<cmd::GoTo>("goto crate walk"), (cmd::GoTo{11, 22, 1000, Gait::walk}));
  EXPECT_EQ(command<cmd::GoTo>("goto -.5 +2.0005"), (cmd::GoTo{-500, 2001, 0, Gait::run}));
}

TEST_F(Grammar, HeadingsWrapButTheHeadDoesNot) {
  const Angle west = angle_from_degrees(270);
  EXPECT_EQ(command<cmd::Walk>("walk -90").intent, (Intent{west, west, Gait::run, full_speed}));
  EXPECT_EQ(command<cmd::Walk>("walk 630 sprint facing 0").intent,
            (Intent{west, 0, Gait::sprint, full_speed}));
  EXPECT_EQ(command<cmd::Head>("head 200 -3600"), (cmd::Head{32767, -32767}));
}

TEST_F(Grammar, LookTakesANameATickOrBoth) {
  const auto look = [&](const char* text) { return std::get<Query>(must(parse(text))); };
  EXPECT_EQ(look("look at 5"), (Query{Query::Kind::look, "", 5}));
  EXPECT_EQ(look("look at"), (Query{Query::Kind::look, "at"}));
  EXPECT_EQ(look("look \"Mary O'Neil\" at 0"), (Query{Query::Kind::look, "Mary O'Neil", 0}));
}

TEST_F(Grammar, TradeWordsFollowTheOpenTrade) {
  const ItemId more = add("log");
  offered = {sheet.items.back()};
  EXPECT_EQ(command<cmd::Offer>("withdraw log"), (cmd::Offer{more, true}));
  EXPECT_EQ(command<cmd::Offer>("offer log"), (cmd::Offer{find(sheet, "log"), false}));
  EXPECT_EQ(command<cmd::Accept>("accept").revision, 7U);
}

TEST_F(Grammar, AnyMixOfWordsParsesOrIsRefusedWithAKnownCode) {
  const std::vector<Usage> usages = statement_usages();
  const std::vector<std::string> words = {"log", "-",  "\"\"", "\"",  "9999999999", "at",     ",",
                                          "@",   "0.", "root", "oak", "facing",     "\x1b[2J"};
  Random random(1);
  for (int round = 0; round < 5000; ++round) {
    const std::string_view syntax = usages[random.below(usages.size())].syntax;
    std::string line(syntax.substr(0, syntax.find(' ')));
    while (!random.one_in(3)) line += " " + words[random.below(words.size())];
    const Result<Statement> parsed = parse(line);
    if (parsed) continue;
    ASSERT_THAT(parsed.error().code, testing::AnyOf(Error::bad_request, Error::not_found)) << line;
    ASSERT_EQ(parsed.error().message.find('\x1b'), std::string::npos) << line;
  }
}

}  // namespace
}  // namespace troupe::test
