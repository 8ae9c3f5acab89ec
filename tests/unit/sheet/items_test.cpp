#include "tests/unit/sheet/workbench.h"

namespace troupe::test {
namespace {

using testing::ElementsAre;

struct Equipment : testing::Test, Workbench {};
struct Inventory : testing::Test, Workbench {};

TEST_F(Equipment, ASwapPutsTheOldItemWhereTheNewOneWas) {
  apply(put(id("longsword"), id("bag")));
  apply(equip("longsword"));
  EXPECT_EQ(place("hatchet").container, id("bag"));
}

TEST_F(Equipment, RefusalsNameTheCause) {
  EXPECT_EQ(equip("plate_helm").error().message, "Plate helm needs Str 80; you have 50.");
  EXPECT_THAT(equip("buckler"), IsRefused(Error::slot_blocked, "Hatchet"));
  EXPECT_THAT(equip("log"), IsRefused(Error::wrong_slot));
  EXPECT_THAT(plan_equip(content, sheet, id("robe"), "head"), IsRefused(Error::wrong_slot));
  EXPECT_THAT(plan_equip(content, sheet, {999}), IsRefused(Error::not_found));
  EXPECT_THAT(unequip("robe"), IsRefused(Error::not_found));
  apply(grant("top_hat"));
  EXPECT_THAT(equip("top_hat"), IsRefused(Error::wrong_body));
}

TEST_F(Equipment, AFullPackAllowsSwapsAndNothingElse) {
  fill_pack();
  apply(equip("longsword"));
  apply(equip("buckler"));
  apply(grant("gold_ring"));
  EXPECT_THAT(equip("hatchet"), IsRefused(Error::slot_blocked, "Buckler"));
  EXPECT_THAT(unequip("off_hand"), IsRefused(Error::container_full, "125 items"));
  require_str("buckler", 99);
  EXPECT_TRUE(dormant("buckler"));
}

TEST_F(Equipment, FiveHatsAndNoSixth) {
  sheet = sheet_from("round6");
  for (auto hat : {"top_hat", "straw_hat", "party_hat", "beanie", "bowler"}) apply(equip(hat));
  EXPECT_THAT(equip("paper_crown"), IsRefused(Error::slot_full, "takes 5"));
  EXPECT_EQ(must(unequip("hat")).subject, id("bowler"));
}

TEST_F(Equipment, NoItemHoldsUpItselfOrItsOwnSupport) {
  const ItemId bracelet = apply(grant("bracelet", 1, {{"str", 5000}}));
  require_str("bracelet", 50);
  apply(plan_equip(content, sheet, bracelet));
  EXPECT_EQ(value("str"), 55'000);
  require_str("gold_ring", 50);
  EXPECT_EQ(value("str"), 45'000);
  cast("bless");
  EXPECT_EQ(value("str"), 65'000);
}

TEST_F(Equipment, ADormantItemKeepsItsPenalties) {
  apply(plan_equip(content, sheet, apply(grant("bracelet", 1, {{"int", -2000, 50}}))));
  EXPECT_EQ(value("int"), 12'000);
  require_str("bracelet", 99);
  EXPECT_EQ(value("int"), 8'000);
}

TEST_F(Equipment, WhatContentOutlawsComesOffEvenWithAFullPack) {
  fill_pack();
  def("cloak").slots.clear();
  EXPECT_TRUE(dormant("cloak"));
  EXPECT_EQ(value("dex"), 25'000);
  apply(unequip("cloak"));
  EXPECT_EQ(place("cloak"), Location{});
}

TEST_F(Equipment, TheBackpackNeverEndsUpInsideItself) {
  const ItemId old = id("backpack");
  const ItemId fresh = apply(grant("backpack"));
  apply(plan_equip(content, sheet, fresh));
  EXPECT_EQ(item(old).location.container, fresh);
  apply(unequip("backpack"));
  EXPECT_EQ(item(fresh).location, Location{});
  EXPECT_EQ(item(apply(grant("torch"))).location, Location{});
}

TEST_F(Equipment, DressChecksOnlyTheFinishedOutfit) {
  require_str("longsword", 50);
  EXPECT_THAT(dress({"longsword"}), IsRefused(Error::requirement_unmet, "you have 45"));
  EXPECT_THAT(dress({"hatchet", "buckler"}), IsRefused(Error::slot_blocked));
  EXPECT_THAT(dress({"boots", "shoes"}), IsRefused(Error::slot_full));
  EXPECT_THAT(dress({"robe", "robe"}), IsRefused(Error::bad_request));
  apply(dress({"buckler", "longsword", "gold_ring"}));
  EXPECT_EQ(place("buckler").slot, "off_hand");
  EXPECT_EQ(place("backpack").slot, "backpack");
  EXPECT_EQ(place("shirt").container, id("backpack"));
}

TEST_F(Inventory, StacksMergeUpToTheCap) {
  def("wheat").max_stack = 100;
  const ItemId eighty = apply(grant("wheat", 140));
  const ItemId sixty{eighty.value + 1};
  const Plan split = must(put(eighty, sixty, 20));
  EXPECT_THAT(split.merges, ElementsAre(Merge{eighty, sixty}));
  sheet = split.sheet;
  apply(put(eighty, sixty));
  EXPECT_EQ(item(sixty).count, 100);
  EXPECT_EQ(item(eighty).count, 40);
  EXPECT_THAT(put(eighty, sixty), IsRefused(Error::container_full));
  EXPECT_THAT(put(eighty, id("log")), IsRefused(Error::bad_request));
}

TEST_F(Inventory, ASplitRecordsItsParent) {
  for (const int32_t count : {0, -1, 11}) {
    EXPECT_THAT(put(id("log"), {}, count), IsRefused(Error::bad_request, "1 to 10"));
    EXPECT_THAT(plan_release(content, sheet, id("log"), count, ids), IsRefused(Error::bad_request));
  }
  const ItemId part = apply(put(id("log"), {}, 4));
  EXPECT_EQ(item(part).split_from, id("log"));
  EXPECT_EQ(item(id("log")).count, 6);
}

TEST_F(Inventory, ContainersNestEightDeepAndNeverInACycle) {
  ItemId inner = id("bag");
  for (int depth = 3; depth <= 8; ++depth) inner = apply(put(apply(grant("bag")), inner));
  apply(put(id("torch"), inner));
  EXPECT_THAT(put(apply(grant("bag")), inner), IsRefused(Error::container_full, "9 deep"));
  EXPECT_THAT(put(id("bag"), inner), IsRefused(Error::container_cycle));
  EXPECT_THAT(put(inner, inner), IsRefused(Error::container_cycle));
}

TEST_F(Inventory, GrantsTopUpWhatTheContainersCanBear) {
  def("bag").container->max_weight = 50'000;
  EXPECT_EQ(apply(grant("log", 5)), id("log"));
  EXPECT_EQ(item(id("log")).count, 12);
  EXPECT_EQ(sheet.items.back().count, 3);
}

TEST_F(Inventory, GrantsAreChecked) {
  EXPECT_THAT(grant("log", 48), IsRefused(Error::too_heavy, "215 stones; this would make 216.2"));
  EXPECT_THAT(grant("gold_ring", INT32_MAX), IsRefused(Error::container_full));
  EXPECT_THAT(grant("log", 0), IsRefused(Error::bad_request));
  EXPECT_THAT(grant("gem"), IsRefused(Error::not_found));
  EXPECT_THAT(grant("log", 1, {{"luck", 1}}), IsRefused(Error::bad_request));
  EXPECT_THAT(grant("log", 1, {{"str", max_amount + 1}}), IsRefused(Error::bad_request));
  EXPECT_THAT(plan_grant(content, sheet, {.key = "log", .condition = "wet"}, ids),
              IsRefused(Error::bad_request));
  EXPECT_EQ(ids.next, 1000U);
}

TEST_F(Inventory, WhatIsOverALimitMayImproveButNotWorsen) {
  def("backpack").container->max_items = 3;
  apply(plan_set_base(content, sheet, "str", 10'000));
  EXPECT_THAT(grant("log"), IsRefused(Error::too_heavy));
  EXPECT_THAT(unequip("shirt"), IsRefused(Error::container_full));
  apply(put(id("torch"), id("bag")));
  const ItemId given[] = {id("robe")};
  const Bundle received[] = {{{.id = {500}, .key = "shoes"}}};
  EXPECT_THAT(plan_exchange(content, sheet, given, received), IsOk());
  EXPECT_THAT(plan_receive(content, sheet, received[0]), IsRefused(Error::too_heavy));
}

TEST_F(Inventory, AnInertBagKeepsItsContentsAndLetsThemOut) {
  remove_def("bag");
  EXPECT_THAT(put(id("torch"), id("bag")), IsRefused(Error::bad_request));
  EXPECT_NE(apply(grant("log")), id("log"));
  apply(put(id("iron_ore"), {}));
  content = pack();
  EXPECT_EQ(load_of(content, sheet, id("bag")), (Load{2, 20'100}));
  apply(put(id("torch"), id("bag")));
}

TEST_F(Inventory, ConsumingSparesWornItemsAndFullContainers) {
  apply(grant("shirt"));
  apply(plan_consume(content, sheet, "shirt", 1));
  EXPECT_TRUE(place("shirt").worn());
  EXPECT_THAT(plan_consume(content, sheet, "log", 11), IsRefused(Error::not_found, "have 10"));
  EXPECT_THAT(plan_consume(content, sheet, "bag", 1), IsRefused(Error::not_found));
  EXPECT_THAT(plan_destroy(content, sheet, id("bag"), 1), IsRefused(Error::bad_request));
}

}  // namespace
}  // namespace troupe::test
