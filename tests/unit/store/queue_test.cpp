#include <chrono>
#include <thread>

#include "server/store/store_queue.h"
#include "tests/unit/store/sample.h"

namespace troupe::test {
namespace {

class Queue : public SampleStore {
 protected:
  int work_until_idle(int64_t now_ms) {
    int steps = 0;
    while (queue.work(now_ms)) ++steps;
    queue.poll();
    return steps;
  }

  // Notes the last batch that the read saw, and the last that progress() counted at its answer.
  void ask() {
    queue.ask<StartingState>(
        [](Store& reading) { return reading.starting_state(); },
        [this](const Result<StartingState>& state) {
          answers.push_back(state ? fmt::format("{}/{}", state->last_batch, committed())
                                  : std::string(name_of(state.error().code)));
        });
  }

  uint64_t committed() const { return queue.progress().committed; }

  template <class Condition>
  bool poll_until(Condition condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    for (queue.poll(); !condition(); queue.poll()) {
      if (std::chrono::steady_clock::now() > deadline) return false;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return true;
  }

  using Answers = std::vector<std::string>;
  StoreQueue queue{*store, 3};
  Answers answers;
};

TEST_F(Queue, ConsecutiveBatchesShareACommitUpToABound) {
  for (uint64_t number = 4; number < 104; ++number) queue.submit(grant(number, 100 + number));
  EXPECT_EQ(queue.progress().waiting_operations, 100U);
  ASSERT_TRUE(queue.work(0));
  EXPECT_EQ(committed(), 3U);
  queue.poll();
  EXPECT_EQ(committed(), 67U);
  EXPECT_EQ(queue.progress().waiting_operations, 36U);
  EXPECT_EQ(work_until_idle(0), 1);
  EXPECT_EQ(committed(), 103U);
  EXPECT_EQ(queue.progress().waiting_operations, 0U);
}

TEST_F(Queue, AReadSeesTheBatchesBeforeItAndNoneAfter) {
  ask();
  queue.submit(grant(4, 100));
  queue.submit(grant(5, 101));
  ask();
  queue.submit(grant(6, 102));
  work_until_idle(0);
  EXPECT_EQ(answers, (Answers{"3/3", "5/5"}));
  EXPECT_EQ(committed(), 6U);
}

TEST_F(Queue, AnAnswerMayQueueMoreWork) {
  queue.ask<StartingState>([](Store& reading) { return reading.starting_state(); },
                           [this](const Result<StartingState>& state) {
                             queue.submit(grant(4, state->next_id));
                             ask();
                           });
  work_until_idle(0);
  work_until_idle(0);
  EXPECT_EQ(answers, Answers{"4/4"});
}

TEST_F(Queue, AFailedCommitIsKeptAndRetriedWhileReadsAreRefused) {
  storage::Database other = connect();
  other.run("BEGIN IMMEDIATE");
  queue.submit(grant(4, 100));
  ask();
  queue.submit(grant(5, 101));
  ask();
  work_until_idle(0);
  EXPECT_EQ(answers, (Answers{"storage_unavailable", "storage_unavailable"}));
  EXPECT_TRUE(queue.progress().failure);
  EXPECT_EQ(committed(), 3U);
  EXPECT_EQ(queue.progress().waiting_operations, 2U);
  EXPECT_EQ(work_until_idle(250), 1);

  other.run("ROLLBACK");
  EXPECT_EQ(work_until_idle(499), 0);
  work_until_idle(500);
  EXPECT_FALSE(queue.progress().failure);
  EXPECT_EQ(committed(), 5U);
  ask();
  work_until_idle(500);
  EXPECT_EQ(answers.back(), "5/5");
  expect_clean(audit_store(*store));
}

TEST_F(Queue, UpkeepComesOnceASecondEvenIfTheClockGoesBack) {
  EXPECT_EQ(work_until_idle(5000), 0);
  EXPECT_EQ(work_until_idle(5999), 0);
  EXPECT_EQ(work_until_idle(6000), 1);
  EXPECT_GT(queue.progress().wal_bytes, 0U);
  EXPECT_EQ(work_until_idle(10), 1);
  EXPECT_EQ(queue.progress().wal_bytes, 0U);
}

TEST_F(Queue, ItsThreadCommitsAndStopsEvenWhileTheDatabaseIsLocked) {
  storage::Database other = connect();
  {
    const StoreThread thread(queue);
    for (uint64_t number = 4; number <= 200; ++number) queue.submit(grant(number, 100 + number));
    ask();
    ASSERT_TRUE(poll_until([&] { return !answers.empty(); }));
    EXPECT_EQ(answers, Answers{"200/200"});

    other.wait_for_locks(60'000);
    other.run("BEGIN IMMEDIATE");
    queue.submit(grant(201, 900));
    ASSERT_TRUE(poll_until([&] { return queue.progress().failure.has_value(); }));
  }
  EXPECT_EQ(must(store->starting_state()).last_batch, 200U);
}

}  // namespace
}  // namespace troupe::test
