#include <gtest/gtest.h>

#include "tests/sim/simulator.h"

namespace troupe::sim {
namespace {

constexpr uint64_t quick_seeds = 108;
constexpr uint64_t quick_marsh_seeds = 24;
constexpr uint64_t quick_cluster_seeds = 32;
constexpr uint64_t quick_staff_seeds = 40;

RunReport run(const RunOptions& options) {
  name_on_crash(options);
  return simulate(options);
}

// The first of the quick seeds to fail with this bug planted.
Failure first_failure(RunOptions options) {
  for (options.seed = 1; options.seed <= quick_seeds; ++options.seed) {
    if (const RunReport report = run(options); report.failure) return *report.failure;
  }
  return {"none", "every seed passed"};
}

TEST(Simulator, TheQuickSeedsPassAndReachEveryCommandAndFault) {
  Tally tally;
  for (uint64_t seed = 1; seed <= quick_seeds; ++seed) {
    const RunReport report = run({seed});
    if (report.failure) ADD_FAILURE() << describe({seed}, *report.failure);
    for (const auto& [what, times] : report.tally) tally[what] += times;
  }
  const auto expect_each = [&](const std::string& kind, std::initializer_list<const char*> names,
                               uint64_t least) {
    for (const char* name : names) EXPECT_GE(tally[kind + ": " + name], least) << kind << name;
  };
  expect_each("stored",
              {"equip", "unequip", "dress", "split", "merge", "drop", "take", "two-sided trade",
               "gather", "craft", "use", "decay"},
              20);
  expect_each("stored",
              {"trade of money", "buy_ruby", "sell_ruby", "tribute", "pray", "put in coffer",
               "put in bank", "put in vault", "take from coffer", "take from bank",
               "take from vault", "verb after its cooldown"},
              20);
  expect_each("stored",
              {"bound item in a bank", "item in a moved chest",
               "put in a vault that another had just read"},
              3);
  expect_each("refused", {"bound", "on_cooldown", "prevented", "not_enough"}, 5);
  expect_each("errand",
              {"gift", "pay", "mint", "burn", "arm", "litter", "post", "bind", "charge",
               "confiscate", "transfer", "facts"},
              3);
  expect_each("client", {"scrambles"}, 20);
  expect_each("seen", {"chest views", "chests open at the end", "full stacks"}, 20);
  expect_each("done",
              {"cast", "attack", "walk", "goto", "jump", "stance", "emote", "sit", "lift", "quit"},
              10);
  expect_each("fault",
              {"crash", "crash before the disk", "restart", "frozen server", "failed commit",
               "ambiguous commit", "slow disk", "stalled disk", "jumping clock",
               "stalled connection", "dropped connection", "half-open connection",
               "write half delivered", "double login", "killed client", "reload", "zombie writer"},
              15);
  expect_each("fault", {"failed directory call", "ambiguous directory call"}, 15);
  expect_each("backend",
              {"create", "transaction", "command", "read", "kick", "replayed", "put off"}, 15);
  expect_each("crash", {"stored, not acknowledged", "done, not stored"}, 10);
  expect_each("closed", {"replaced", "timed_out", "storage_unavailable"}, 15);
  expect_each("notice", {"dormant", "trade_cancelled"}, 20);
  expect_each("client", {"resent requests"}, 500);
  expect_each("fault", {"dark path", "changed port"}, 50);
  expect_each(
      "datagram",
      {"frames", "lost", "bursts", "repeated", "damaged", "fallbacks", "from a forged address"},
      50);
  expect_each(
      "seen",
      {"events", "several events in a tick", "state hashes", "derivations from downloaded content"},
      500);
}

TEST(Simulator, ASeedAlwaysGivesTheSameTrace) {
  const RunReport first = run({7});
  EXPECT_NE(run({8}).trace_hash, first.trace_hash);
  const RunReport again = run({7});
  EXPECT_EQ(again.trace_hash, first.trace_hash);
  EXPECT_EQ(again.tally, first.tally);
}

TEST(Simulator, CatchesAcknowledgingBeforeTheCommit) {
  const Failure failure = first_failure({.plant = Plant::early_ack});
  EXPECT_EQ(failure.check, "acknowledged") << failure.detail;
}

TEST(Simulator, CatchesSavingTheSidesOfATradeSeparately) {
  const Failure failure = first_failure({.plant = Plant::split_trade});
  EXPECT_EQ(failure.check, "trade") << failure.detail;
}

TEST(Simulator, CatchesADroppedEvent) {
  const Failure failure = first_failure({.plant = Plant::lost_event});
  EXPECT_EQ(failure.check, "events") << failure.detail;
}

TEST(Simulator, CatchesPayingWithoutCharging) {
  const Failure failure = first_failure({.plant = Plant::free_payment});
  EXPECT_EQ(failure.check, "money") << failure.detail;
}

TEST(Simulator, CatchesBrokenRules) {
  for (const auto& [plant, check] :
       {std::pair(Plant::loose_binding, "bound"), std::pair(Plant::extra_stack, "stacks"),
        std::pair(Plant::open_secret, "secret"), std::pair(Plant::lost_cooldown, "cooldown")}) {
    const Failure failure = first_failure({.plant = plant});
    EXPECT_EQ(failure.check, check) << failure.detail;
  }
}

TEST(Simulator, SaltmarshPassesTheQuickSeedsAndReachesItsRules) {
  Tally tally;
  for (uint64_t seed = 1; seed <= quick_marsh_seeds; ++seed) {
    const RunOptions options{.seed = seed, .saltmarsh = true};
    const RunReport report = run(options);
    if (report.failure) ADD_FAILURE() << describe(options, *report.failure);
    for (const auto& [what, times] : report.tally) tally[what] += times;
  }
  for (const char* what :
       {"stored: quests paid", "stored: timer forge", "stored: timer echo", "stored: call vanish",
        "stored: instance closed", "refused: refused", "refused: script_error",
        "refused: not_enough", "seen: messages", "seen: riders in motion", "done: attack Wolf",
        "fault: crash", "fault: crash before the disk", "fault: reload"}) {
    EXPECT_GE(tally[what], 3U) << what;
  }
  EXPECT_EQ(run({.seed = 5, .saltmarsh = true}).trace_hash,
            run({.seed = 5, .saltmarsh = true}).trace_hash);
}

TEST(Simulator, CatchesATimerThatFiresTwiceAndAMessageThatComesEarly) {
  EXPECT_EQ(first_failure({.plant = Plant::undying_timer, .saltmarsh = true}).check, "timer");
  EXPECT_EQ(first_failure({.plant = Plant::early_ack, .saltmarsh = true}).check, "no trace");
}

TEST(Simulator, StaffPassTheQuickSeedsAndDoEachOfTheirJobs) {
  Tally tally;
  for (uint64_t seed = 1; seed <= quick_staff_seeds; ++seed) {
    const RunOptions options{.seed = seed, .staff = true};
    const RunReport report = run(options);
    if (report.failure) ADD_FAILURE() << describe(options, *report.failure);
    for (const auto& [what, times] : report.tally) tally[what] += times;
  }
  for (const char* what : {"stored: rename", "stored: move", "stored: delete", "stored: undelete",
                           "stored: rollback", "stored: units brought back", "stored: erase",
                           "stored: link", "done: link", "done: delete", "seen: its own new name",
                           "fault: crash", "fault: crash before the disk", "fault: cut stream"}) {
    EXPECT_GE(tally[what], 3U) << what;
  }
  EXPECT_EQ(run({.seed = 5, .staff = true}).trace_hash, run({.seed = 5, .staff = true}).trace_hash);
}

TEST(Simulator, CatchesARollbackThatBringsBackTheSameTwice) {
  EXPECT_EQ(first_failure({.plant = Plant::forgetful_rollback, .staff = true}).check, "doubled");
}

TEST(Cluster, ThreeNodesPassTheQuickSeedsAndHandEverythingOver) {
  Tally tally;
  for (uint64_t seed = 1; seed <= quick_cluster_seeds; ++seed) {
    // Every eighth also plays each of the other two games.
    std::vector<RunOptions> runs = {{.seed = seed, .cluster = true}};
    if (seed % 8 == 0) runs.push_back({.seed = seed, .saltmarsh = true, .cluster = true});
    if (seed % 8 == 0) runs.push_back({.seed = seed, .staff = true, .cluster = true});
    for (const RunOptions& options : runs) {
      const RunReport report = run(options);
      if (report.failure) ADD_FAILURE() << describe(options, *report.failure);
      for (const auto& [what, times] : report.tally) tally[what] += times;
    }
  }
  for (const char* what :
       {"cluster: characters handed over", "cluster: zones handed over", "cluster: loans",
        "cluster: chests handed over", "cluster: nodes dismissed", "cluster: nodes drained",
        "cluster: writes fenced", "client: redirected in play", "fault: pause past the lease",
        "fault: database away", "fault: ambiguous commit", "stored: two-sided trade"}) {
    EXPECT_GE(tally[what], 1U) << what;
  }
}

TEST(Cluster, CatchesAMissingFenceAndARedirectBeforeTheCommit) {
  EXPECT_EQ(first_failure({.plant = Plant::missing_fence, .cluster = true}).check, "fenced");
  EXPECT_EQ(first_failure({.plant = Plant::early_redirect, .cluster = true}).check, "redirect");
}

TEST(Simulator, AFailureSaysHowToReplayIt) {
  EXPECT_EQ(describe({42, Plant::split_trade}, {"trade", "half is missing"}),
            "seed 42 failed `trade`: half is missing\n"
            "  replay: troupe_sim --seeds 42 --plant split-trade --verbose\n");
}

}  // namespace
}  // namespace troupe::sim
