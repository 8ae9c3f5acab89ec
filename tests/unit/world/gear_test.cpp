// Sets, sockets, binding, durability and an item's own values, in the keep.
#include "tests/unit/world/scene.h"

namespace troupe::test {
namespace {

class Gear : public KeepScene {
 protected:
  Result<OpResult> edit(ItemId id, ItemRevision revision) {
    return run({{.op = op::EditItem{{id}, std::move(revision)}}});
  }
  // Of the item's changes, those that the ledger keeps.
  size_t rows_of(ItemId id) const {
    size_t rows = 0;
    for (const Deed& deed : deeds) {
      rows += std::count_if(deed.items.begin(), deed.items.end(), [&](const ItemChange& row) {
        return row.after && row.after->item->id == id && !row.is_mere_wear;
      });
    }
    return rows;
  }
  std::vector<std::string> drawn(const Character& character) const {
    Words keys;
    for (const WornPiece& piece : character.presence->state.figure.worn)
      keys.push_back(content().items[piece.item].key);
    return keys;
  }

  const ItemId sword = item(ken, "keep_sword");
  const ItemId helm = item(ken, "keep_helm");
  const ItemId rubies = item(ken, "ruby");
};

TEST_F(Gear, AnItemIsDormantWithoutTheTagThatItNeeds) {
  EXPECT_THAT(tries(ken, cmd::Equip{grant(ken, "staff")}),
              IsRefused(Error::requirement_unmet, "Mage"));
  change(mia, op::SetTag{"mage", false});
  EXPECT_EQ(points(mia, "int"), 40);
  change(mia, op::SetTag{"mage"});
  EXPECT_EQ(points(mia, "int"), 45);
  EXPECT_EQ(notices(mia), (Words{"dormant", "awake"}));
}

TEST_F(Gear, ASetCountsItsDifferentActivePieces) {
  does(ken, cmd::Equip{sword});
  EXPECT_EQ(points(ken, "dex"), 20);
  does(ken, cmd::Equip{helm});
  EXPECT_EQ(points(ken, "dex"), 25);
  does(ken, cmd::Equip{item(ken, "keep_band")});
  EXPECT_EQ(points(ken, "dex"), 25);
  EXPECT_EQ(tags(ken), (Words{"champion", "knight"}));
  must(edit(helm, {.durability = 0}));
  EXPECT_EQ(tags(ken), Words{"knight"});
}

TEST_F(Gear, SocketsTakeOnlyGemsWhichCountWhileTheItemIsActive) {
  EXPECT_THAT(tries(ken, cmd::Put{item(ken, "tonic"), sword}), IsRefused(Error::wrong_slot, "gem"));
  does(ken, cmd::Put{rubies, sword, 1});
  does(ken, cmd::Put{rubies, sword, 1});
  EXPECT_THAT(tries(ken, cmd::Put{rubies, sword}), IsRefused(Error::container_full));
  EXPECT_EQ(points(ken, "str"), 40);
  does(ken, cmd::Equip{sword});
  EXPECT_EQ(points(ken, "str"), 46);
  must(edit(sword, {.durability = 0}));
  EXPECT_EQ(points(ken, "str"), 40);
}

TEST_F(Gear, ASocketedItemIsNoBackpack) {
  const ItemId set = does(ken, cmd::Put{rubies, sword, 1});
  does(ken, cmd::Equip{sword});
  change(ken, op::Take{"ruby", 2});
  EXPECT_EQ(item(ken, "ruby"), set) << "the loose ones go first";
  does(ken, cmd::Unequip{"backpack"});
  EXPECT_EQ(ken.inventory.find(grant(ken, "ruby"))->location, Location{});
  EXPECT_EQ(ken.inventory.find(set)->count, 1);
  does(ken, cmd::Dress{{{helm}}});
  EXPECT_FALSE(ken.inventory.find(sword)->location.worn());
}

TEST_F(Gear, BindingComesWithAnyArrivalOrWithWearing) {
  EXPECT_TRUE(held(ken, "letter").bound);
  EXPECT_TRUE(mia.inventory.find(grant(mia, "letter"))->bound);
  const ItemId lying = must(run({{.op = op::Grant{{.key = "letter"}, {"keep"}}}})).item;
  EXPECT_FALSE(zone("keep").ground.at(lying).bundle.front().bound);
  EXPECT_TRUE(ken.inventory.find(does(ken, cmd::Take{lying}))->bound);

  does(ken, cmd::Drop{sword});
  does(ken, cmd::Take{sword});
  EXPECT_FALSE(held(ken, "keep_sword").bound);
  does(ken, cmd::Equip{sword});
  does(ken, cmd::Unequip{"main_hand"});
  EXPECT_TRUE(held(ken, "keep_sword").bound);
}

TEST_F(Gear, WhatIsBoundLeavesByNoWayAlsoInABag) {
  const ItemId letter = item(ken, "letter");
  const ItemId bag = item(ken, "bag");
  does(ken, cmd::Put{letter, bag});
  does(ken, cmd::Trade{entity(mia)});
  for (const ItemId id : {letter, bag}) {
    for (const Command& command : std::vector<Command>{cmd::Drop{id}, cmd::Offer{id},
                                                       cmd::Put{.item = id, .chest = "coffer"},
                                                       cmd::Put{.item = id, .chest = "vault"}})
      EXPECT_THAT(tries(ken, command), IsRefused(Error::bound, "Letter"));
    EXPECT_THAT(run({{"Mia", op::Transfer{{id}}}}), IsRefused(Error::bound));
  }
  does(ken, cmd::Put{.item = bag, .chest = "bank"});
  does(ken, cmd::Take{letter});
  must(edit(letter, {.bound = false}));
  must(run({{"Mia", op::Transfer{{letter}}}}));
  EXPECT_TRUE(held(mia, "letter").bound);
}

TEST_F(Gear, WhatBecomesBoundFallsOutOfAnOffer) {
  does(ken, cmd::Trade{entity(mia)});
  does(ken, cmd::Offer{sword});
  does(ken, cmd::Offer{item(ken, "bag")});
  does(mia, cmd::Accept{});
  does(ken, cmd::Equip{sword});
  does(ken, cmd::Put{item(ken, "letter"), item(ken, "bag")});
  does(ken, cmd::Accept{});
  does(mia, cmd::Accept{});
  EXPECT_EQ(notices(mia), Words{"trade_done"});
  EXPECT_EQ(units(mia, "keep_sword") + units(mia, "letter") + units(mia, "bag"), 0);
}

TEST_F(Gear, AToolWearsAndOnlyConditionsABreakAndARepairReachTheLedger) {
  does(ken, cmd::Equip{sword});
  const size_t rows = rows_of(sword);
  using Seen = std::tuple<int32_t, std::string, size_t>;
  for (const Seen& expected : {Seen{7, "", 0}, Seen{5, "worn", 1}, Seen{3, "battered", 2},
                               Seen{1, "battered", 2}, Seen{0, "battered", 3}}) {
    does(ken, cmd::Perform{"practice"});
    wait(seconds(1));
    const Item& now_held = held(come_back(ken), "keep_sword");
    EXPECT_EQ(Seen(*now_held.durability, now_held.condition, rows_of(sword) - rows), expected);
  }
  EXPECT_THAT(tries(ken, cmd::Perform{"practice"}), IsRefused(Error::missing_tool));
  must(edit(sword, {.durability = 1000}));
  EXPECT_EQ(held(ken, "keep_sword").durability, std::nullopt);
  EXPECT_EQ(held(ken, "keep_sword").condition, "");
  EXPECT_EQ(rows_of(sword) - rows, 4U);
}

TEST_F(Gear, ArmorWearsUnderBlowsButNotUnderPoison) {
  does(ken, cmd::Equip{helm});
  does(mia, cmd::Attack{entity(ken)});
  wait(seconds(1));
  wound(ken, 1);
  EXPECT_EQ(hits(ken), (Words{"4 by Mia", "1"}));
  does(mia, cmd::Cast{"envenom", entity(ken)});
  wait(seconds(6));
  EXPECT_EQ(held(ken, "keep_helm").durability, 4);
}

TEST_F(Gear, AGrantedConditionSetsTheDurability) {
  const ItemId used = change(mia, op::Grant{{.key = "keep_sword", .condition = "battered"}});
  EXPECT_EQ(mia.inventory.find(used)->durability, 3);
}

TEST_F(Gear, StacksMergeOnlyIfPropertiesAndBindingAreEqual) {
  const Item marked{.key = "ruby", .properties = {{"serial", {PropertyType::whole, 1}}}};
  const ItemId odd = change(ken, op::Grant{marked});
  EXPECT_NE(odd, rubies);
  EXPECT_EQ(change(ken, op::Grant{marked}), odd);
  EXPECT_THAT(tries(ken, cmd::Put{odd, rubies}), IsRefused(Error::bad_request, "identical"));
  must(edit(rubies, {.bound = true}));
  EXPECT_NE(grant(ken, "ruby"), rubies);
}

TEST_F(Gear, AnItemCanLookLikeAnotherOrBeHidden) {
  does(ken, cmd::Dress{{{helm}}});
  must(edit(helm, {.looks_like = "wizards_hat"}));
  EXPECT_EQ(drawn(ken), Words{"wizards_hat"});
  must(edit(helm, {.looks_like = "none"}));
  EXPECT_EQ(drawn(ken), Words{});
  EXPECT_EQ(points(ken, "armor"), 1);
  EXPECT_THAT(edit(helm, {.looks_like = "boots"}), IsRefused(Error::wrong_slot));
  EXPECT_THAT(edit(helm, {.looks_like = "orc_helm"}), IsRefused(Error::wrong_body));
  must(edit(helm, {.looks_like = "keep_helm"}));
  EXPECT_EQ(drawn(come_back(ken)), Words{"keep_helm"});
}

TEST_F(Gear, OnlyTheDrawnItemsPublicPropertiesAreShown) {
  EXPECT_EQ(ken.presence->state.status.piece_properties.size(), 0U);
  does(ken, cmd::Dress{{{sword}, {helm}}});
  must(run({{.op = op::SetProperty{{"charges", {sword}}, {PropertyType::whole, 3}}}}));
  const PublicProperty maker{
      1, content().properties.find("maker"), {.type = PropertyType::text, .text = "Wayland"}};
  EXPECT_EQ(drawn(ken), (Words{"keep_helm", "keep_sword"}));
  EXPECT_EQ(ken.presence->state.status.piece_properties, std::vector{maker});
}

}  // namespace
}  // namespace troupe::test
