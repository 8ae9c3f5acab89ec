#include "server/world/placement.h"
#include "server/world/trade.h"
#include "server/world/transaction.h"
#include "shared/sheet/moves.h"
#include "tests/unit/world/scene.h"

namespace troupe::test {
namespace {

class Ground : public Scene {
 protected:
  Character& ann = arrive("Ann");
  Character& bob = arrive("Bob");
  const ItemId bag = item(ann, "bag");
  const ItemId logs = item(ann, "log");
  const ItemId ore = item(ann, "iron_ore");
};

TEST_F(Ground, WhatIsDroppedIsTakenWithinReachAndKeepsItsId) {
  does(ann, cmd::Drop{bag});
  EXPECT_EQ(units(ann, "log"), 0);
  place(bob, {2001, 0, 0});
  EXPECT_THAT(tries(bob, cmd::Take{bag}), IsRefused(Error::out_of_reach, "Bag"));
  place(bob, {}, "arena");
  EXPECT_THAT(tries(bob, cmd::Take{bag}), IsRefused(Error::not_found));
  place(bob, {2000, 0, 0}, "village");
  EXPECT_THAT(tries(bob, cmd::Take{logs}), IsRefused(Error::not_found));
  does(bob, cmd::Take{bag});
  EXPECT_EQ(doing(bob), "pick_up");
  EXPECT_EQ(bob.inventory.find(bag)->location.container, item(bob, "backpack"));
  EXPECT_EQ(bob.inventory.find(logs)->location.container, bag);
}

TEST_F(Ground, OfTwoWhoTakeOneItemInOneTickOneHasIt) {
  does(ann, cmd::Drop{logs});
  tick([&] {
    EXPECT_THAT(execute(world, bob, cmd::Take{logs}), IsOk());
    EXPECT_THAT(execute(world, ann, cmd::Take{logs}), IsRefused(Error::not_found));
  });
  EXPECT_EQ(units(ann, "log"), 0);
  EXPECT_EQ(units(bob, "log"), 20);
}

TEST_F(Ground, WhatIsTooHeavyStaysWhereItLies) {
  does(ann, cmd::Drop{logs});
  grant(bob, "log", 40);
  EXPECT_THAT(tries(bob, cmd::Take{logs}), IsRefused(Error::too_heavy));
  EXPECT_TRUE(zone("village").ground.contains(logs));
}

TEST_F(Ground, NobodyTouchesTheItemsOfAnother) {
  for (const Command& command : std::vector<Command>{
           cmd::Drop{logs}, cmd::Equip{item(ann, "robe")}, cmd::Dress{{{item(ann, "robe")}}},
           cmd::Put{logs}, cmd::Put{item(bob, "log"), bag}, cmd::Use{logs}}) {
    EXPECT_THAT(tries(bob, command), IsRefused(Error::not_yours)) << name_of(command);
  }
  EXPECT_THAT(tries(bob, cmd::Drop{{999'999}}), IsRefused(Error::not_found));
}

TEST_F(Ground, AZoneHoldsOnlySoMany) {
  reload(pack_with("[zone.cell]\nbounds = { from = [-2, -2], to = [2, 2] }\nmax_ground_items = 2"));
  place(ann, {}, "cell");
  const ItemId first = does(ann, cmd::Drop{logs, 1});
  does(ann, cmd::Drop{logs, 1});
  EXPECT_THAT(tries(ann, cmd::Drop{logs, 1}), IsRefused(Error::container_full, "limit of 2"));
  EXPECT_EQ(units(ann, "log"), 8);
  EXPECT_THAT(tries(bob, cmd::Drop{item(bob, "log")}), IsOk());
  does(ann, cmd::Take{first});
  EXPECT_THAT(tries(ann, cmd::Drop{logs, 1}), IsOk());
}

TEST_F(Ground, AnItemDecaysAfterAnHourWithARowForEachThingInside) {
  does(ann, cmd::Drop{bag});
  now.wall_ms += 3'598'000;
  wait(seconds(1));
  EXPECT_EQ(zone("village").ground.size(), 1U);
  wait(seconds(2));
  EXPECT_TRUE(zone("village").ground.empty());
  EXPECT_EQ(deeds.back().cause.reason, "decay");
  ASSERT_EQ(deeds.back().items.size(), 4U);
  for (const ItemChange& row : deeds.back().items) EXPECT_TRUE(row.before && !row.after);
}

TEST_F(Ground, AResidentNeitherGivesNorTakes) {
  Character& cy = arrive_as_resident("Cy", "demo");
  does(ann, cmd::Drop{logs});
  EXPECT_THAT(tries(cy, cmd::Take{logs}), IsRefused(Error::not_yours));
  EXPECT_THAT(tries(cy, cmd::Drop{item(cy, "log")}), IsRefused(Error::not_yours));
  EXPECT_THAT(tries(ann, cmd::Trade{entity(cy)}), IsRefused(Error::not_yours));
}

using Deeds = Ground;

TEST_F(Deeds, ASplitNamesItsParentAndAMergeItsTarget) {
  const ItemId split = does(ann, cmd::Put{logs, {}, 3});
  ASSERT_EQ(deeds.back().items.size(), 2U);
  EXPECT_EQ(deeds.back().items[0].after->item->count, 7);
  EXPECT_FALSE(deeds.back().items[1].before);
  EXPECT_EQ(deeds.back().items[1].after->item->split_from, logs);

  does(ann, cmd::Put{split, logs});
  ASSERT_EQ(deeds.back().items.size(), 2U);
  EXPECT_TRUE(deeds.back().conserves);
  EXPECT_EQ(deeds.back().items[0].after->item->count, 10);
  EXPECT_FALSE(deeds.back().items[1].after);
  EXPECT_EQ(deeds.back().items[1].merged_into, logs);
}

TEST_F(Deeds, ASplitOfNothingOrOfTooMuchIsRefusedAndUsesNoId) {
  const uint64_t next_id = world.ids.next;
  for (const int32_t count : {0, -1, 11}) {
    EXPECT_THAT(tries(ann, cmd::Put{logs, {}, count}), IsRefused(Error::bad_request));
    EXPECT_THAT(tries(ann, cmd::Drop{logs, count}), IsRefused(Error::bad_request));
  }
  EXPECT_EQ(world.ids.next, next_id);
}

TEST_F(Deeds, AMoveBetweenHoldersIsOneRowForEachItem) {
  const auto expect_move = [&](CharacterId from, CharacterId to) {
    ASSERT_EQ(deeds.back().items.size(), 4U);
    for (const ItemChange& row : deeds.back().items) {
      ASSERT_TRUE(row.before && row.after);
      EXPECT_EQ(character_of(row.before->holder), from);
      EXPECT_EQ(character_of(row.after->holder), to);
    }
  };
  does(ann, cmd::Drop{bag});
  expect_move(ann.record.id, {});
  does(bob, cmd::Take{bag});
  expect_move({}, bob.record.id);
}

TEST_F(Deeds, NoIdIsUsedBeforeTheDiskHasReservedIt) {
  world.id_ceiling = world.ids.next;
  EXPECT_THAT(execute(world, ann, cmd::Drop{logs, 1}), IsRefused(Error::storage_unavailable));
  EXPECT_EQ(units(ann, "log"), 10);
  EXPECT_THAT(execute(world, ann, cmd::Drop{logs}), IsOk());
}

class Trading : public Ground {
 protected:
  Trading() { does(ann, cmd::Trade{entity(bob)}); }
};

TEST_F(Trading, BothSeeTheOffersInFullAndBothSidesMoveInOneDeed) {
  const ItemId sword = item(bob, "longsword");
  does(ann, cmd::Offer{logs});
  does(ann, cmd::Offer{bag});
  does(bob, cmd::Offer{sword});
  does(bob, cmd::Accept{});
  EXPECT_EQ(trade_view(content(), bob).theirs, ann.inventory.bundle(bag));
  EXPECT_TRUE(trade_view(content(), ann).they_accepted);
  EXPECT_EQ(units(bob, "log"), 10);
  does(ann, cmd::Accept{trade_view(content(), ann).revision});
  EXPECT_NE(ann.inventory.find(sword), nullptr);
  EXPECT_NE(bob.inventory.find(logs), nullptr);
  EXPECT_EQ(deeds.back().cause.reason, "trade");
  EXPECT_EQ(deeds.back().items.size(), 5U);
  EXPECT_EQ(notices(bob), Words{"trade_done"});
  EXPECT_EQ(trade_view(content(), bob), TradeView{});
}

TEST_F(Trading, DroppingOrSplittingOfferedOreClearsTheAcceptance) {
  does(ann, cmd::Offer{ore});
  for (const Command& swindle :
       std::vector<Command>{cmd::Put{ore, {}, 1}, cmd::Drop{ore, 1}, cmd::Drop{ore}}) {
    does(bob, cmd::Accept{});
    does(ann, swindle);
    EXPECT_FALSE(trade_view(content(), bob).i_accepted);
  }
  does(ann, cmd::Accept{});
  EXPECT_EQ(trade_view(content(), bob).theirs, std::vector<Item>{});
  does(bob, cmd::Accept{});
  EXPECT_EQ(units(ann, "iron_ore"), 1);
  EXPECT_EQ(units(bob, "iron_ore"), 5);
}

TEST_F(Trading, OnlyAChangeOfTheOfferOrItsContentsClearsAcceptance) {
  does(ann, cmd::Offer{bag});
  does(bob, cmd::Accept{});
  does(ann, cmd::Equip{item(ann, "robe")});
  EXPECT_TRUE(trade_view(content(), bob).i_accepted);
  const uint32_t seen = trade_view(content(), bob).revision;
  grant(ann, "log");
  EXPECT_FALSE(trade_view(content(), bob).i_accepted);
  EXPECT_THAT(tries(bob, cmd::Accept{seen}), IsRefused(Error::bad_request, "changed"));
  does(bob, cmd::Accept{});
  does(ann, cmd::Offer{bag, true});
  EXPECT_FALSE(trade_view(content(), bob).i_accepted);
}

TEST_F(Trading, NothingMovesIfEitherCannotHoldItsShare) {
  grant(bob, "log", 40);
  does(ann, cmd::Offer{bag});
  does(bob, cmd::Offer{item(bob, "torch")});
  const std::vector<Item> before = ann.sheet().items;
  does(bob, cmd::Accept{});
  EXPECT_THAT(tries(ann, cmd::Accept{}), IsRefused(Error::too_heavy, "Bob cannot hold"));
  EXPECT_EQ(ann.sheet().items, before);
}

TEST_F(Trading, CancellingDistanceDeathAndLeavingEndIt) {
  const std::vector<std::function<void()>> ends = {
      [&] { does(bob, cmd::Cancel{}); }, [&] { place(bob, {2001, 0, 0}); },
      [&] { place(bob, {}, "arena"); }, [&] { wound(bob, 1000); },
      [&] { leave_world(world, bob); }};
  for (const auto& end : ends) {
    place(bob, {2000, 0, 0}, "village");
    does(ann, cmd::Trade{entity(bob)});
    does(bob, cmd::Accept{});
    end();
    EXPECT_THAT(tries(ann, cmd::Accept{}), IsRefused(Error::bad_request, "not trading"));
    EXPECT_EQ(notices(ann), Words{"trade_cancelled"});
    wait(seconds(5));
  }
}

TEST_F(Trading, ItNeedsAnotherWhoIsNearAndFree) {
  Character& cy = arrive("Cy");
  does(bob, cmd::Trade{entity(ann)});
  EXPECT_THAT(tries(cy, cmd::Trade{entity(cy)}), IsRefused(Error::bad_request));
  EXPECT_THAT(tries(cy, cmd::Trade{entity(bob)}), IsRefused(Error::bad_request, "someone else"));
  EXPECT_THAT(tries(cy, cmd::Offer{item(cy, "log")}), IsRefused(Error::bad_request));
  EXPECT_THAT(tries(bob, cmd::Offer{logs}), IsRefused(Error::not_yours));
  place(cy, {2001, 0, 0});
  EXPECT_THAT(tries(ann, cmd::Trade{entity(cy)}), IsRefused(Error::out_of_reach));
  EXPECT_EQ(trade_view(content(), ann).partner, "Bob");
}

}  // namespace
}  // namespace troupe::test
