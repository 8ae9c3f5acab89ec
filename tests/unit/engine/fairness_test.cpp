#include <algorithm>

#include "tests/unit/engine/rig.h"

namespace troupe::test {
namespace {

class Fair : public Rig {
 protected:
  Fair() {
    pack = with_pebbles();
    start();
  }

  // Drops or takes it once more, unless many of its requests wait.
  static void haul(Player& player, ItemId item, Tick tick) {
    if (player.client.unanswered() > 100) return;
    must(player.client.request(tick % 2 == 0 ? Command{cmd::Drop{item}} : cmd::Take{item}));
  }

  Tick ticks_to_answer(Player& player, const Command& command,
                       const std::function<void()>& each_tick = {}) {
    const uint64_t seq = must(player.client.request(command));
    const Tick began = engine->world().tick;
    std::optional<Reply> reply;
    wait_until([&] {
      if (each_tick) each_tick();
      return (reply = player.client.take_reply(seq)).has_value();
    });
    EXPECT_EQ(reply->refusal, std::nullopt);
    return engine->world().tick - began;
  }
};

TEST_F(Fair, HaulersAreHeldToTheirRateAndAnInnocentIsAnsweredAsUsual) {
  Player& ann = join("Ann");
  const Tick usual = ticks_to_answer(ann, cmd::Dress{});
  std::vector<std::pair<Player*, ItemId>> haulers;
  for (const char* name : {"Bob", "Cy", "Di", "Ed"}) {
    Player& player = join(name);
    haulers.emplace_back(&player, give_crate(player, 99));
  }
  const uint64_t rows_before = ledger_rows();
  const Tick began = engine->world().tick;
  const auto haul_all = [&] {
    for (const auto& [player, crate] : haulers) haul(*player, crate, engine->world().tick);
  };
  Tick slowest = 0;
  while (engine->world().tick - began < seconds(10))
    slowest = std::max(slowest, ticks_to_answer(ann, cmd::Dress{}, haul_all));
  EXPECT_EQ(slowest, usual);
  // Each has a burst of 2,000 rows, and then 200 a second. Without a limit it would write 20,000.
  EXPECT_NEAR(static_cast<double>(ledger_rows() - rows_before) / 4, 4200, 300);
  EXPECT_GT(engine->statistics().slowed, 0U);
  for (const auto& [player, crate] : haulers) EXPECT_EQ(player->client.counters().joins, 1U);
}

TEST_F(Fair, WhoeverWouldWaitLongIsRefusedAndCanStillMoveAndComeBackToTheSameDebt) {
  Player& ann = join("Ann");
  const ItemId crate = give_crate(ann, 4000);
  does(ann, cmd::Drop{crate});
  const Reply refused = reply_to(ann, must(ann.client.request(cmd::Take{crate})));
  EXPECT_EQ(refused.refusal.value().code, Error::rate_limited);
  EXPECT_THAT(refused.refusal->message, testing::HasSubstr("200 items a second"));
  EXPECT_LE(ticks_to_answer(ann, cmd::Jump{}), 2);
  Player& again = join("Ann");
  EXPECT_EQ(reply_to(again, must(again.client.request(cmd::Take{crate}))).refusal.value().code,
            Error::rate_limited);
  wait(seconds(6));
  does(again, cmd::Take{crate});
}

TEST_F(Fair, SmallCommandsAtTheFullRateAreNeverSlowed) {
  Player& ann = join("Ann");
  const std::vector<ItemId> hats = {change("Ann", op::Grant{{.key = "leather_cap"}}),
                                    ann.item("leather_cap")};
  for (size_t sent = 0; sent < size_t{60} * 15; ++sent) {
    must(ann.client.request(cmd::Equip{hats[sent % 2]}));
    if (sent % 3 == 2) tick();
  }
  wait(2);
  for (const Reply& reply : ann.client.take_replies()) ASSERT_EQ(reply.refusal, std::nullopt);
  EXPECT_EQ(ann.client.unanswered(), 0U);
  EXPECT_EQ(engine->statistics().slowed, 0U);
}

TEST_F(Fair, TimeIsChargedAsRowsAreAndHeavySpendersShareAFifthOfATick) {
  int64_t cpu_us = 0;
  options.cpu_clock = [&] { return cpu_us += 2500; };
  start();
  Player& ann = join("Ann");
  does(ann, cmd::Stop{});
  for (int sent = 0; sent < 40; ++sent) must(ann.client.request(cmd::Stop{}));
  wait(1);
  EXPECT_EQ(ann.client.take_replies().size(), 4U);
  wait(9);
  EXPECT_EQ(ann.client.unanswered(), 0U);
  options.cpu_clock = {};
  start();
}

TEST_F(Fair, TasksHaveTheirOwnShareAndAProbeNeverWaits) {
  int64_t cpu_us = 0;
  options.cpu_clock = [&] { return cpu_us; };
  start();
  int ran = 0;
  bool probed = false;
  for (int posted = 0; posted < 64; ++posted) {
    const auto kind = posted % 2 == 0 ? TaskQueue::Kind::change : TaskQueue::Kind::plain;
    engine->post([&](Engine& /*engine*/) { cpu_us += 5000, ++ran; }, kind);
  }
  engine->post([&](Engine& /*engine*/) { probed = true; }, TaskQueue::Kind::probe);
  tick();
  EXPECT_EQ(ran, 3);
  EXPECT_TRUE(probed);
  wait(21);
  EXPECT_EQ(ran, 64);
  options.cpu_clock = {};
  start();
}

TEST_F(Fair, NewCharactersWaitForTheirAddressButReturningAndDistantPlayersDoNot) {
  options.limits.new_characters_per_second = 1;
  start();
  does(join("Old"), cmd::Quit{});
  std::vector<const Player*> guests;
  guests.reserve(40);
  for (int number = 0; number < 40; ++number)
    guests.push_back(&connect(login(fmt::format("Guest {}", number))));
  wait(seconds(3));
  const Player& old = connect(login("Old"));
  Player& distant = connect(login("Far"));
  distant.peer = {"192.0.2.1"};
  wait(10);
  EXPECT_EQ(old.client.status(), ClientStatus::playing);
  EXPECT_EQ(distant.client.status(), ClientStatus::playing);
  const auto count_playing = [&] {
    return std::count_if(guests.begin(), guests.end(), [](const Player* guest) {
      return guest->client.status() == ClientStatus::playing;
    });
  };
  EXPECT_EQ(count_playing(), 22);  // the burst of 20, less Old, and one a second
  wait(seconds(19));
  EXPECT_EQ(count_playing(), 40);
  for (const Player* guest : guests) EXPECT_EQ(guest->closed_with(), Error::unknown);
}

TEST_F(Fair, AStrangersOffersReachItsVictimSlowlyButEndAtTheNewest) {
  Player& ann = join("Ann");
  Player& bob = join("Bob");
  const ItemId crate = give_crate(bob, 120);
  does(bob, cmd::Trade{ann.self().entity});
  does(bob, cmd::Offer{crate});
  const uint64_t before = ann.client.counters().bytes_received;
  const Tick began = engine->world().tick;
  for (bool withdraw = false; engine->world().tick - began < seconds(10); withdraw = !withdraw) {
    const size_t offered = bob.client.trade().mine.size();
    does(bob, cmd::Offer{bob.item("leather_cap"), withdraw});
    ASSERT_EQ(bob.client.trade().mine.size(), withdraw ? offered - 1 : offered + 1);
  }
  EXPECT_LT(ann.client.counters().bytes_received - before, 100'000U);
  wait(seconds(1));
  EXPECT_EQ(ann.client.trade().revision, bob.client.trade().revision);
}

TEST_F(Fair, OnlyDurableOutcomesAreStored) {
  Player& ann = join("Ann");
  for (int step = 0; step < 20; ++step) does(ann, cmd::Face{static_cast<Angle>(step)});
  does(ann, cmd::Dress{});
  EXPECT_EQ(stored("Ann").outcomes.size(), 1U);
}

using Bulk = Fair;

TEST_F(Bulk, ASheetOfAnySizeLogsInWholeOverASlowLink) {
  Player& ann = join("Ann");
  const std::vector<Modifier> modifiers(16, Modifier{"lumberjacking", 1000, 1});
  give_crate(ann, 7000, modifiers);
  does(ann, cmd::Quit{});
  Player& back = connect(login("Ann"));
  back.bytes_per_tick = 20'000;
  settle(back);
  ASSERT_EQ(back.client.status(), ClientStatus::playing);
  EXPECT_GT(back.client.counters().bytes_received, max_server_packet_bytes);
  EXPECT_EQ(back.client.counters().joins, 1U);
  EXPECT_TRUE(back.client.sheet().items == in_world("Ann")->inventory.items());
}

TEST_F(Bulk, ChangesBehindALargeSheetAreMergedAndTheirRepliesFollowThem) {
  Player& ann = join("Ann");
  give_crate(ann, 8000);
  ann.bytes_per_tick = 10'000;
  const uint64_t before = ann.client.counters().bytes_received;
  for (Milli dex = 20'000; dex < 30'000; dex += 1000) change("Ann", op::SetBase{"dex", dex});
  const ItemId split = does(ann, cmd::Put{ann.item("log"), {}, 1});
  EXPECT_NE(find_item(ann.client.sheet(), split), nullptr);
  EXPECT_EQ(ann.client.sheet().base.at("dex"), 29'000);
  EXPECT_LT(ann.client.counters().bytes_received - before, 8000U * 64 * 2);
}

class BigReload : public Fair {
 protected:
  static Pack big(const std::string& stem) {
    std::string toml;
    for (int number = 0; number < 1500; ++number)
      toml += fmt::format("[item.{}_{}]\nname = \"{:x<60}\"\nweight = 1\n", stem, number, number);
    return with_pebbles(toml);
  }
};

TEST_F(BigReload, PlayGoesOnWhileItArrivesAndItIsInForceOnceAllHaveIt) {
  const Pack next = big("new");
  Player& ann = join("Ann");
  Player& slow = join("Bob");
  slow.bytes_per_tick = 6000;
  bool settled = false;
  engine->switch_pack(next);
  engine->after_switch([&] { settled = true; });
  int rounds = 0;
  for (; !settled && rounds < 200; ++rounds) {
    ASSERT_EQ(engine->pack().hash, pack.hash);
    ASSERT_LE(ticks_to_answer(ann, cmd::Face{}), 2);
    ASSERT_LE(engine->world().tick - slow.client.replica().tick(), 10);
  }
  EXPECT_GT(rounds, 5);
  wait(seconds(1));
  EXPECT_EQ(ann.client.pack()->hash, next.hash);
  EXPECT_EQ(slow.client.pack()->hash, next.hash);
  EXPECT_LT(slow.client.counters().bytes_received, next.compiled->size() * 11 / 10);
}

TEST_F(BigReload, ANewerOneReplacesItAndALaggardCatchesUpAfterTheWait) {
  options.limits.reload_wait_ms = 1000;
  start();
  Player& slow = join("Bob");
  slow.bytes_per_tick = 2000;
  std::weak_ptr<const Bytes> abandoned;
  {
    const Pack first = big("first");
    abandoned = first.compiled;
    engine->switch_pack(first);
  }
  wait(10);
  const Pack second = big("second");
  engine->switch_pack(second);
  EXPECT_TRUE(abandoned.expired());
  wait(11);
  EXPECT_EQ(engine->pack().hash, second.hash);
  does(slow, cmd::Dress{});
  EXPECT_EQ(slow.client.pack()->hash, second.hash);
  EXPECT_EQ(slow.client.counters().joins, 1U);
}

}  // namespace
}  // namespace troupe::test
