#include <cstdlib>
#include <iostream>
#include <thread>

#include "tests/faults/market.h"
#include "tests/support/proxy/proxy.h"

namespace troupe::test {
namespace {

uint64_t number_from(const char* variable, uint64_t usual) {
  const char* text = std::getenv(variable);
  return text == nullptr ? usual : std::stoull(text);
}

// Only what differs, since there are hundreds of items.
testing::AssertionResult agree(const Holdings& actual, const Holdings& expected) {
  if (actual == expected) return testing::AssertionSuccess();
  testing::AssertionResult failure = testing::AssertionFailure();
  const auto list = [&](const char* label, const Holdings& these, const Holdings& others) {
    for (const auto& [id, holding] : these) {
      if (others.contains(id) && others.at(id) == holding) continue;
      failure << "\n" << label << " item " << id << ": " << holding;
    }
  };
  list("found", actual, expected);
  list("expected", expected, actual);
  return failure;
}

TEST(Crash, KillsAtRandomMomentsLoseNothingAndDoubleNothing) {
  const uint64_t rounds = number_from("TROUPE_KILL_ROUNDS", 10);
  const uint64_t seed = number_from("TROUPE_KILL_SEED", 1);
  ServerProgram server;
  Flock flock(patience.count());
  Market market(flock, server, seed);
  // However slow the machine, every kind of change has then been made at least once.
  flock.until("each kind of change", [&] {
    market.trade_for(100);
    const auto counts = market.counts();
    const Words kinds = {"trades", "splits", "merges", "drops", "takes", "transfers", "grants"};
    return std::all_of(kinds.begin(), kinds.end(),
                       [&](const std::string& kind) { return counts.contains(kind); });
  });
  auto before = market.counts();

  Random moments(seed);
  for (uint64_t round = 1; round <= rounds; ++round) {
    SCOPED_TRACE(fmt::format("round {} of TROUPE_KILL_SEED={}", round, seed));
    market.trade_for(moments.between(150, 750));
    // A transaction takes a millisecond or two, so a kill has to aim for it.
    std::this_thread::sleep_for(std::chrono::microseconds(round % 2 * moments.between(0, 2000)));
    server.crash();
    server.start();
    market.reconnect();
    market.settle();
    ASSERT_TRUE(agree(market.seen(), market.expected()));
    ASSERT_TRUE(agree(Database(server.data_dir()).holdings(), market.expected()));
    ASSERT_TRUE(audits_clean(server.data_dir()));
  }

  auto counts = market.counts();
  std::cout << rounds << " kills";
  for (auto& [kind, count] : counts) std::cout << ", " << (count -= before[kind]) << " " << kind;
  std::cout << "\n";
  for (const char* kind : {"trades", "transfers", "commands resent", "transactions resent"}) {
    EXPECT_GE(counts[kind], rounds / 5) << kind;
  }
}

class CrashBehindAProxy : public testing::Test {
 protected:
  void kill_and_restart() {
    server.crash();
    proxy.cut();
    server.start();
    proxy.resume();
  }

  ServerProgram server;
  Proxy proxy{server.port()};
  Flock flock{patience.count()};
};

TEST_F(CrashBehindAProxy, ASplitThatWasStoredButNotAnsweredIsNotMadeAgain) {
  Client& ann = flock.join(guest(proxy.address(), "Ann"));
  const Item logs = item_of(ann, "log");
  const std::string stacks = "SELECT count(*) FROM items WHERE key = 'log'";
  proxy.stall_to_client();
  const uint64_t seq = Flock::send(ann, cmd::Put{logs.id, {}, 3});
  flock.until("the split", [&] { return Database(server.data_dir()).number(stacks) == 2; });
  kill_and_restart();

  const Reply reply = flock.await_reply(ann, seq);
  EXPECT_EQ(ann.counters().resent, 1);
  ASSERT_EQ(bots::describe(reply.refusal), "ok");
  const Holdings stored = Database(server.data_dir()).holdings();
  EXPECT_EQ(stored, holdings_of(ann));
  EXPECT_EQ(Database(server.data_dir()).number(stacks), 2);
  EXPECT_EQ(stored.at(logs.id.value).count, 7);
  EXPECT_EQ(stored.at(reply.item.value).count, 3);
}

TEST_F(CrashBehindAProxy, ASplitThatNeverArrivedIsMadeOnce) {
  Client& ann = flock.join(guest(proxy.address(), "Ann"));
  const Item logs = item_of(ann, "log");
  proxy.stall();
  const uint64_t seq = Flock::send(ann, cmd::Put{logs.id, {}, 3});
  flock.serve(0);
  kill_and_restart();

  EXPECT_EQ(bots::describe(flock.await_reply(ann, seq).refusal), "ok");
  EXPECT_EQ(ann.counters().resent, 1);
  EXPECT_EQ(Database(server.data_dir()).holdings().at(logs.id.value).count, 7);
}

TEST_F(CrashBehindAProxy, AResentCommandDoesNotReachWhoeverNowHasItsEntityId) {
  const Client& bob = flock.join(guest(server.address(), "Bob"));
  const EntityId bobs_entity = bob.replica().self();
  Client& ann = flock.join(guest(proxy.address(), "Ann"));
  proxy.stall();
  const uint64_t seq = Flock::send(ann, cmd::Trade{bobs_entity});
  flock.serve(0);
  flock.drop(bob);
  server.crash();
  proxy.cut();
  server.start();
  const Client& cy = flock.join(guest(server.address(), "Cy"));
  ASSERT_EQ(cy.replica().self(), bobs_entity);
  proxy.resume();

  const Reply reply = flock.await_reply(ann, seq);
  EXPECT_THAT(bots::describe(reply.refusal), testing::StartsWith("not_found"));
  EXPECT_EQ(ann.trade().partner, "");
}

}  // namespace
}  // namespace troupe::test
