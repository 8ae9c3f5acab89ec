#include "server/session/fairness.h"

#include <gtest/gtest.h>

#include <vector>

#include "shared/core/units.h"

namespace troupe::test {
namespace {

class Spending : public testing::Test {
 protected:
  Fairness::Payer player(const std::string& account, const std::string& network = "192.0.2.1") {
    Fairness::Payer payer = fairness.open(network, network == "127.0.0.1");
    fairness.identify(payer, account);
    payer.playing = true;
    return payer;
  }
  void wait_ms(int64_t ms) { fairness.begin_tick(now_ms += ms, 0); }

  Limits limits;
  Fairness fairness{limits};
  int64_t now_ms = 0;
};

TEST_F(Spending, ThirtySmallCommandsASecondStayOrdinary) {
  const Fairness::Payer ann = player("ann");
  for (int round = 0; round < 600; ++round) {
    for (int command = 0; command < 3; ++command) fairness.charge(ann, {.rows = 3}, 1);
    ASSERT_TRUE(fairness.is_ordinary(ann));
    wait_ms(100);
  }
}

TEST_F(Spending, OneDearRequestOfAnyKindMakesAnAccountHeavyOnAllItsConnections) {
  int account = 0;
  for (const Cost& cost :
       {Cost{.rows = 112}, Cost{.cpu_us = 2800}, Cost{.bytes = int64_t{112} * 2048}}) {
    const std::string name = std::to_string(++account);
    fairness.charge(player(name), cost, 1);
    wait_ms(39'000);
    EXPECT_FALSE(fairness.is_ordinary(player(name, "192.0.2.2")));
    EXPECT_TRUE(fairness.is_ordinary(player("innocent")));
    wait_ms(1000);
    EXPECT_TRUE(fairness.is_ordinary(player(name)));
  }
}

TEST_F(Spending, ACrowdedAddressSlowsItsHeaviestSpendersAlone) {
  std::vector<Fairness::Payer> busy;
  busy.reserve(200);
  for (int number = 0; number < 200; ++number) busy.push_back(player(std::to_string(number)));
  const Fairness::Payer neighbour = player("neighbour");
  const Fairness::Payer elsewhere = player("elsewhere", "192.0.2.2");
  for (Tick tick = 0; tick < 100; ++tick) {
    for (const Fairness::Payer& payer : busy) fairness.charge(payer, {.rows = 4}, 1);
    fairness.charge(elsewhere, {.rows = 4}, 1);
    if (tick % 5 == 0) fairness.charge(neighbour, {.rows = 3}, 1);
    wait_ms(tick_ms);
  }
  EXPECT_FALSE(fairness.is_ordinary(busy.front()));
  EXPECT_TRUE(fairness.is_ordinary(neighbour));
  EXPECT_TRUE(fairness.is_ordinary(elsewhere));
}

TEST_F(Spending, ARecordGoesOnceItIsAsGoodAsNew) {
  {
    const Fairness::Payer ann = player("ann");
    fairness.charge_ledger(ann, 4000);
  }
  wait_ms(9000);
  EXPECT_EQ(fairness.ledger_wait_ms(player("ann")), 1000);
  wait_ms(11'000);
  EXPECT_EQ(fairness.records(), 0U);
}

TEST(Shares, AnOverrunIsPaidBackAndRowsHoldTheirRoomUntilStored) {
  Share share(400);
  share.spend({.rows = 400, .cpu_us = 25'000}, 7);
  share.begin_tick();
  EXPECT_FALSE(share.has_time());
  share.begin_tick();
  share.on_commit(6);
  EXPECT_TRUE(share.has_time());
  EXPECT_FALSE(share.has_disk());
  share.on_commit(7);
  EXPECT_TRUE(share.has_disk());
}

}  // namespace
}  // namespace troupe::test
