#include <chrono>

#include "server/world/reload.h"
#include "server/world/sheet_changes.h"
#include "shared/sheet/moves.h"
#include "tests/unit/world/scene.h"

namespace troupe::test {
namespace {

class Transactions : public Scene {
 protected:
  // Touches every kind of thing that a transaction can.
  void stage_everything(Transaction& transaction) {
    const Bundle part = must(transaction.edit_items(ann, release_item, logs, 4));
    transaction.drop(zone("village"), part, {}, now.wall_ms);
    must(transaction.edit_items(bob, receive_item, transaction.pick_up(zone("village"), lying)));
    must(stager(transaction).stage({"Bob", op::Transfer{{item(ann, "bag")}}}));
    must(stage(transaction, ann, op::SetBase{"str", 20'000}));
    must(stage(transaction, ann, op::ApplyEffect{"bless"}));
    must(stage(transaction, bob, op::Teleport{{"arena"}}));
    must(stage(transaction, ann, op::Damage{1000}));
    transaction.notify(ann, {.kind = "verb_done"});
  }

  void expect_no_trace_of(const std::function<void()>& attempt) {
    const Sheet ann_before = ann.sheet();
    const Sheet bob_before = bob.sheet();
    const Thing pile_before = zone("village").ground.at(lying).thing;
    const uint64_t next_id = world.ids.next;
    events(ann);
    attempt();
    EXPECT_EQ(ann.sheet(), ann_before);
    EXPECT_EQ(bob.sheet(), bob_before);
    EXPECT_EQ(bob.presence->zone, &zone("village"));
    ASSERT_EQ(zone("village").ground.size(), 1U);
    EXPECT_EQ(zone("village").ground.at(lying).thing, pile_before);
    EXPECT_EQ(world.ids.next, next_id);
    EXPECT_TRUE(world.unsaved.deeds.empty());
    EXPECT_TRUE(world.unsaved.characters.empty());
    EXPECT_FALSE(ann.presence->news.sheet || !ann.presence->news.items.empty());
    EXPECT_EQ(events(ann), Words{});
    EXPECT_EQ(notices(ann), Words{});
  }

  Character& ann = arrive("Ann");
  Character& bob = arrive("Bob");
  const ItemId logs = item(ann, "log");
  const ItemId lying = does(ann, cmd::Drop{item(ann, "torch")});
};

TEST_F(Transactions, OneThatIsDroppedLeavesNoTrace) {
  expect_no_trace_of([&] {
    Transaction dropped(world, server_cause("test"));
    stage_everything(dropped);
    EXPECT_EQ(bob.inventory.find(logs)->count, 6);
    EXPECT_EQ(&dropped.zone_of(bob), &zone("arena"));
  });
}

TEST_F(Transactions, OneThatCommitRefusesLeavesNoTrace) {
  world.id_ceiling = world.ids.next;
  expect_no_trace_of([&] {
    Transaction refused(world, server_cause("test"));
    stage_everything(refused);
    EXPECT_THAT(refused.commit(), IsRefused(Error::storage_unavailable));
  });
}

TEST_F(Transactions, AllThatWasStagedHappensAtTheCommit) {
  Transaction transaction(world, server_cause("test"));
  stage_everything(transaction);
  EXPECT_FALSE(pose(ann).dead());
  must(transaction.commit());
  EXPECT_TRUE(pose(ann).dead());
  EXPECT_EQ(notices(ann).back(), "verb_done");
  EXPECT_EQ(bob.presence->zone, &zone("arena"));
  EXPECT_EQ(zone("arena").characters.at(entity(bob)), &bob);
  EXPECT_EQ(zone("village").characters.size(), 1U);
  EXPECT_EQ(world.unsaved.deeds.size(), 1U);
}

TEST_F(Transactions, OneWhoWasStoredDeadIsLoadedWithoutDyingAgain) {
  wound(ann, 1000);
  Character loaded{.record = ann.record};
  loaded.record.sheet = ann.sheet();
  reconcile(world, loaded);
  EXPECT_EQ(loaded.sheet(), ann.sheet());
  EXPECT_EQ(loaded.stats, ann.stats);
  EXPECT_TRUE(world.unsaved.deeds.empty());
  EXPECT_TRUE(world.unsaved.characters.empty());
}

TEST_F(Transactions, OnlyOneIsOpenAtATime) {
  const Transaction outer(world, server_cause("test"));
  EXPECT_DEATH(Transaction(world, server_cause("test")), "in_transaction");
}

TEST_F(Transactions, AnUpdateNamesOnlyItemsThatTheOwnerHasOrHadAndFactsOnlyIfOneChanged) {
  const ItemId robe = item(ann, "robe");
  tick([&] {
    must(execute(world, ann, cmd::Drop{must(execute(world, ann, cmd::Put{logs, {}, 4}))}));
    must(execute(world, ann, cmd::Drop{robe}));
    const SheetUpdate update = sheet_update_for(content(), ann, ann.presence->news, world.tick);
    EXPECT_FALSE(update.whole || update.has_facts);
    EXPECT_EQ(update.sheet.items, std::vector{*ann.inventory.find(logs)});
    EXPECT_EQ(update.removed, std::vector{robe});
    set_base(ann, "str", 60);
    const SheetUpdate with_facts = sheet_update_for(content(), ann, ann.presence->news, world.tick);
    EXPECT_TRUE(with_facts.has_facts);
    EXPECT_EQ(with_facts.sheet.base, ann.record.sheet.base);
    EXPECT_EQ(with_facts.sheet.items, update.sheet.items);
  });
}

TEST_F(Transactions, AZoneKeepsItsIdOverAReloadThatRenumbersItsDefinition) {
  const ZoneId id = zone("village").id;
  const Ref<ZoneDef> definition = zone("village").definition;
  reload(pack_with("[zone.a_cell]\nbounds = { from = [-2, -2], to = [2, 2] }"));
  EXPECT_NE(zone("village").definition, definition);
  EXPECT_EQ(zone("village").id, id);
  EXPECT_EQ(zone("village").characters.size(), 2U);
  EXPECT_TRUE(zone("village").ground.contains(lying));
  reload(pack_with("[alias.zone]\na_cell = \"village\""));
  EXPECT_EQ(zone("village").id, id);
}

TEST_F(Transactions, AnOpCostsWhatItTouchesAndNotTheSheet) {
  reload(pack_with(R"([item.pebble]
weight = 0
[item.hoard]
weight = 0
slot = "backpack"
container = { max_items = 100000, max_weight = 1000 })"));
  does(ann, cmd::Equip{grant(ann, "hoard")});
  // The best of several, so that a busy machine does not count.
  const auto time_of_ops = [&] {
    auto best = std::chrono::steady_clock::duration::max();
    for (int round = 0; round < 30; ++round) {
      const auto start = std::chrono::steady_clock::now();
      transact(world, "test", [&](Transaction& moves) {
        must(stager(moves).stage({"Bob", op::Transfer{{logs}}}));
        must(stager(moves).stage({"Ann", op::Transfer{{logs}}}));
        must(stage(moves, ann, op::Take{"pebble"}));
        must(stage(moves, ann, op::ApplyEffect{"bless"}));
      });
      best = std::min(best, std::chrono::steady_clock::now() - start);
    }
    return best;
  };
  grant(ann, "pebble", 40);
  const auto with_few = time_of_ops();
  for (int thousands = 0; thousands < 10; ++thousands) grant(ann, "pebble", 1000);
  ASSERT_GT(ann.inventory.size(), 10'000U);
  EXPECT_LT(time_of_ops(), with_few * 4);
}

// A client resends these after a restart, which is safe only if their outcomes were stored.
TEST(Commands, ThoseThatRevealStoredStateAreThoseThatClientsResend) {
  [&]<size_t... Kinds>(std::index_sequence<Kinds...>) {
    for (const Command& command : {Command(std::in_place_index<Kinds>)...})
      EXPECT_EQ(reveals_stored_state(command), is_durable(command)) << name_of(command);
  }(std::make_index_sequence<std::variant_size_v<Command>>());
}

}  // namespace
}  // namespace troupe::test
