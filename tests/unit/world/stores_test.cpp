// Money, properties and chests, in the keep.
#include "server/world/chests.h"
#include "server/world/trade.h"
#include "shared/sheet/money.h"
#include "tests/unit/world/scene.h"

namespace troupe::test {
namespace {

int64_t gold(const Character& character) {
  return balance_of(character.record.sheet, "gold");
}

Step pay(int64_t amount, std::string from, std::string to, std::string currency = "gold") {
  return {.op = op::Pay{std::move(currency), amount, std::move(from), std::move(to)}};
}

// The keep, with each of these texts replaced.
std::shared_ptr<const Content> keep_with(
    const std::vector<std::pair<std::string, std::string>>& edits) {
  std::vector<SourceFile> files = keep_files();
  std::string& text = files.end()[-2].text;
  for (const auto& [from, to] : edits) {
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
      text.replace(at, from.size(), to);
  }
  const LoadedContent loaded = load_content(files);
  if (!loaded.pack) throw std::runtime_error(describe(loaded.errors.front()));
  return loaded.pack->content;
}

using Money = KeepScene;

TEST_F(Money, AVerbPaysAndEarnsOrDoesNeither) {
  does(mia, cmd::Perform{"buy_ruby"});
  EXPECT_THAT(tries(mia, cmd::Perform{"buy_ruby"}),
              IsRefused(Error::not_enough, "30 Gold; you have 20"));
  EXPECT_EQ(units(mia, "ruby"), 1);
  must(run({pay(100, "", "Mia", "favor")}));
  EXPECT_THAT(tries(mia, cmd::Perform{"sell_ruby"}), IsRefused(Error::container_full, "100 Favor"));
  must(run({pay(1, "Mia", "", "favor")}));
  does(mia, cmd::Perform{"sell_ruby"});
  EXPECT_EQ(mia.record.sheet.currencies, (Balances{{"favor", 100}, {"gold", 30}}));
}

TEST_F(Money, ABalanceNeverWrapsOrGoesNegative) {
  must(run({pay(max_exact - 100, "", "Ken")}));
  EXPECT_THAT(run({pay(1, "Mia", "Ken")}), IsRefused(Error::container_full));
  EXPECT_THAT(run({pay(max_exact, "", "Ken")}), IsRefused(Error::container_full));
  EXPECT_THAT(run({pay(51, "Mia", "")}), IsRefused(Error::not_enough));
  must(run({pay(50, "Mia", ""), pay(max_exact, "Ken", "Mia"), pay(max_exact, "Mia", "Mia")}));
  EXPECT_EQ(gold(come_back(mia)), max_exact);
  EXPECT_EQ(gold(ken), 0);
}

TEST_F(Money, ItIsTradedWithItemsAndAnyChangeAsksAgain) {
  does(mia, cmd::Trade{entity(ken)});
  EXPECT_THAT(tries(mia, cmd::Offer{.currency = "gold", .amount = 51}),
              IsRefused(Error::not_enough));
  does(mia, cmd::Offer{.currency = "gold", .amount = 50});
  does(ken, cmd::Offer{item(ken, "ruby")});
  does(ken, cmd::Offer{.currency = "gold", .amount = 5});
  does(ken, cmd::Accept{});
  does(mia, cmd::Offer{.currency = "gold", .amount = 45});
  does(mia, cmd::Accept{});
  EXPECT_EQ(trade_view(content(), ken).their_money, (Balances{{"gold", 45}}));
  does(ken, cmd::Accept{});
  EXPECT_EQ(std::tuple(gold(ken), gold(mia), units(mia, "ruby")), std::tuple(140, 10, 3));
}

TEST_F(Money, WhatHasBeenSpentIsNoLongerOnOffer) {
  does(mia, cmd::Trade{entity(ken)});
  does(mia, cmd::Offer{.currency = "gold", .amount = 50});
  does(ken, cmd::Accept{});
  does(mia, cmd::Perform{"buy_ruby"});
  const TradeView view = trade_view(content(), ken);
  EXPECT_EQ(view.their_money, Balances{});
  EXPECT_FALSE(view.i_accepted);
}

TEST_F(Money, AFailedExpectationUndoesTheWholeTransaction) {
  using Subject = op::Expect::Subject;
  const Step has_left{"Ken", op::Expect{Subject::currency, {"gold"}, {}, 50'000}};
  EXPECT_THAT(run({pay(51, "Ken", "Mia"),
                   {"Ken", op::SetTag{"mage"}},
                   {.op =
                        op::SetProperty{
                            {.key = "visits", .zone = {"keep"}}, {PropertyType::whole, 1}, true}},
                   has_left}),
              IsRefused(Error::expectation_failed, "at least 50; it is 49"));
  EXPECT_EQ(std::tuple(gold(ken), gold(mia), tags(ken)), std::tuple(100, 50, Words{"knight"}));
  EXPECT_EQ(world.zone_properties["keep"], Properties{});
  must(run({pay(50, "Ken", "Mia"), has_left}));
}

TEST_F(Money, AReloadThatShortensACooldownShortensTheWait) {
  const cmd::Use quaff{item(ken, "tonic")};
  does(ken, quaff);
  reload(keep_with({{"cooldown = 8", "cooldown = 4"}}));
  EXPECT_THAT(tries(ken, quaff), IsRefused(Error::on_cooldown, "in 3.9"));
}

TEST_F(Money, ContentThatLosesOrRenamesFactsDestroysNone) {
  const Sheet before = ken.record.sheet;
  reload(keep_with({{"gold", "coin"},
                    {"guild", "clan"},
                    {"\"knight\"", "\"squire\""},
                    {"knight = {", "squire = {"}}));
  EXPECT_EQ(tags(ken), Words{});
  EXPECT_EQ(ken.presence->state.status.properties.size(), 0U);
  EXPECT_EQ(come_back(ken).record.sheet, before);

  reload(keep_with(
      {{"gold", "coin"},
       {"guild", "clan"},
       {"[currency]", "[alias]\ncurrency.gold = 'coin'\nproperty.guild = 'clan'\n[currency]"}}));
  EXPECT_EQ(ken.record.sheet.currencies, (Balances{{"coin", 100}}));
  EXPECT_EQ(ken.record.sheet.properties.at("clan").text, "Reeds");
  EXPECT_EQ(tags(ken), Words{"knight"});
}

class Chested : public KeepScene {
 protected:
  ItemId put(Character& character, std::string_view key, const std::string& chest,
             std::optional<int32_t> count = {}) {
    return does(character, cmd::Put{.item = item(character, key), .count = count, .chest = chest});
  }
  std::vector<Item> contents(Character& character, const std::string& chest) {
    does(character, cmd::Open{chest});
    return chest_update_for(content(), character, {.whole_chest = true}).items;
  }
};

TEST_F(Chested, EachKindOfOwnerSeesItsOwn) {
  Character& alt = arrive_on("ken's", "Alt", "mage");
  for (const char* chest : {"coffer", "bank", "vault"}) put(ken, "ruby", chest, 1);
  const auto counts = [&](Character& who) {
    return std::array{contents(who, "coffer").size(), contents(who, "bank").size(),
                      contents(who, "vault").size()};
  };
  EXPECT_EQ(counts(come_back(ken)), (std::array<size_t, 3>{1, 1, 1}));
  EXPECT_EQ(counts(alt), (std::array<size_t, 3>{1, 0, 1}));
  EXPECT_EQ(counts(mia), (std::array<size_t, 3>{1, 0, 0}));
  EXPECT_THAT(tries(mia, cmd::Take{contents(ken, "bank").at(0).id}), IsRefused(Error::not_found));
  EXPECT_THAT(tries(mia, cmd::Take{contents(ken, "vault").at(0).id}), IsRefused(Error::not_found));
}

TEST_F(Chested, OfTwoWhoReachInOneTickOneGetsIt) {
  Character& alt = arrive_on("ken's", "Alt", "mage");
  for (auto [chest, rival] : {std::pair("coffer", &mia), std::pair("vault", &alt)}) {
    const cmd::Take take{put(ken, "ruby", chest, 1)};
    tick([&, other = rival] {
      EXPECT_THAT(execute(world, *other, take), IsOk());
      EXPECT_THAT(execute(world, ken, take), IsRefused(Error::not_found));
    });
  }
  EXPECT_EQ(std::tuple(units(ken, "ruby"), units(mia, "ruby"), units(alt, "ruby")),
            std::tuple(1, 1, 1));
}

TEST_F(Chested, ItHasLimitsAndARefusalMovesNothing) {
  for (int count = 0; count < 5; ++count) put(mia, "log", "coffer", 1);
  EXPECT_THAT(tries(mia, cmd::Put{.item = item(mia, "log"), .count = 1, .chest = "coffer"}),
              IsRefused(Error::container_full, "coffer holds 5 items"));
  EXPECT_EQ(units(mia, "log"), 5);

  const ItemId logs = put(mia, "log", "bank");
  EXPECT_THAT(tries(mia, cmd::Take{logs, 6}), IsRefused(Error::bad_request));
  EXPECT_NE(does(mia, cmd::Take{logs, 2}), logs);
  EXPECT_EQ(contents(mia, "bank").at(0).count, 3);
}

TEST_F(Chested, ItWorksOnlyWithinReachAndClosesBeyondIt) {
  const ItemId rubies = put(ken, "ruby", "coffer");
  EXPECT_NE(ken.presence->open_chest, nullptr);
  place(ken, {5000, 0, 0});
  tick();
  EXPECT_EQ(ken.presence->open_chest, nullptr);
  for (const Command& command :
       std::vector<Command>{cmd::Open{"coffer"}, cmd::Take{rubies},
                            cmd::Put{.item = item(ken, "tonic"), .chest = "coffer"}})
    EXPECT_THAT(tries(ken, command), IsRefused(Error::out_of_reach));
  EXPECT_THAT(tries(arrive_as_resident("Guard", "knight"), cmd::Take{rubies}),
              IsRefused(Error::not_yours));
}

TEST_F(Chested, AViewShowsOnlyWhatItsAudienceAllows) {
  const ItemId sword = item(ken, "keep_sword");
  must(run({{.op = op::SetProperty{{"charges", {sword}}, {PropertyType::whole, 3}}}}));
  const auto keys = [](const Item& seen) {
    Words names;
    for (const auto& [key, value] : seen.properties) names.push_back(key);
    return names;
  };
  does(ken, cmd::Trade{entity(mia)});
  does(ken, cmd::Offer{sword});
  EXPECT_EQ(keys(trade_view(content(), ken).mine.at(0)), (Words{"charges", "maker"}));
  EXPECT_EQ(keys(trade_view(content(), mia).theirs.at(0)), Words{"maker"});
  put(ken, "keep_sword", "bank");
  EXPECT_EQ(keys(contents(ken, "bank").at(0)), (Words{"charges", "maker"}));
  does(ken, cmd::Take{sword});
  put(ken, "keep_sword", "coffer");
  EXPECT_EQ(keys(contents(mia, "coffer").at(0)), Words{"maker"});
}

TEST_F(Chested, OneThatIsLostMovedOrInARenamedZoneKeepsItsItems) {
  does(ken, cmd::Put{item(ken, "tonic"), item(ken, "bag")});
  const std::array chests = {"coffer", "bank", "vault"};
  const std::array ids = {put(ken, "bag", "coffer"), put(ken, "ruby", "bank"),
                          put(ken, "elixir", "vault")};
  reload(keep_with({{"kind = \"chest\", owner", "kind = \"prop\", position = [0, 0] } # "},
                    {"coffer = ", "trunk = "}}));
  EXPECT_EQ(ken.presence->open_chest, nullptr);
  for (const ItemId id : ids)
    EXPECT_THAT(tries(come_back(ken), cmd::Take{id}), IsRefused(Error::not_found));

  reload(keep_with({{"zone.keep", "zone.fort"},
                    {"zone = \"keep\"", "zone = \"fort\""},
                    {"[1, 0]", "[1, 1]"},
                    {"[0, 1]", "[0, -1]"},
                    {"[currency]", "[alias]\nzone.keep = 'fort'\n[currency]"}}));
  for (size_t index = 0; index < ids.size(); ++index) {
    EXPECT_FALSE(contents(ken, chests.at(index)).empty());
    does(ken, cmd::Take{ids.at(index)});
  }
  EXPECT_EQ(units(ken, "tonic"), 5);
}

TEST_F(Chested, AnAliasRenamesOneAndItStaysOpen) {
  const ItemId shared = put(ken, "elixir", "coffer");
  const ItemId own = put(ken, "ruby", "bank");
  reload(keep_with({{"coffer = ", "trunk = "},
                    {"bank = ", "safe = "},
                    {"[currency]", "[alias.chest]\ncoffer = 'trunk'\nbank = 'safe'\n[currency]"}}));
  ASSERT_NE(ken.presence->open_chest, nullptr);
  EXPECT_EQ(ken.presence->open_chest->holder.chest, "safe");
  EXPECT_EQ(contents(come_back(ken), "safe").at(0).id, own);
  EXPECT_EQ(contents(mia, "trunk").at(0).id, shared);
}

}  // namespace
}  // namespace troupe::test
