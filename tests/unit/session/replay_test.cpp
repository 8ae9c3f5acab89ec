#include "server/session/replay.h"

#include <gtest/gtest.h>

#include "server/session/notice_log.h"

namespace troupe::test {
namespace {

class Replaying : public testing::Test {
 protected:
  Replay open(uint64_t nonce, uint64_t sent_through = 0) {
    open_nonce(record, nonce, sent_through);
    return {record, nonce};
  }
  std::optional<Outcome> take_again(const Replay& replay, uint64_t seq) const {
    return replay.recall(record, {seq, cmd::Take{}});
  }
  std::optional<Outcome> jump_again(const Replay& replay, uint64_t seq) const {
    return replay.recall(record, {seq, cmd::Jump{}});
  }

  CharacterRecord record;
  const Refusal heavy{Error::too_heavy, "Too heavy."};
};

TEST_F(Replaying, TheLast256OutcomesAreKeptAndAnOlderRequestIsRefused) {
  Replay replay = open(7);
  for (uint64_t seq = 1; seq <= 300; ++seq) {
    ASSERT_FALSE(take_again(replay, seq));
    Reply reply{.seq = seq, .item = {seq}};
    if (seq == 100) reply.refusal = heavy;
    replay.remember(record, reply, true);
  }
  EXPECT_EQ(record.outcomes.size(), 256U);
  EXPECT_EQ(take_again(replay, 45)->item, ItemId{45});
  EXPECT_EQ(take_again(replay, 100)->refusal, heavy);
  EXPECT_EQ(take_again(replay, 44)->refusal.value().code, Error::bad_request);
}

TEST_F(Replaying, EachNonceCountsByItself) {
  open(7).remember(record, {.seq = 1, .item = {5}}, true);
  EXPECT_FALSE(take_again(open(8), 1));
  const Replay resumed = open(7, 2);
  EXPECT_EQ(take_again(resumed, 1)->item, ItemId{5});
  EXPECT_FALSE(take_again(resumed, 2));  // It was sent, but never arrived.
}

TEST_F(Replaying, UnderAForgottenNonceNothingThatWasSentBeforeRuns) {
  for (uint64_t nonce = 1; nonce <= remembered_nonces + 1; ++nonce) open(nonce);
  const Replay replay = open(1, 3);
  EXPECT_EQ(record.marks.size(), remembered_nonces);
  EXPECT_EQ(take_again(replay, 3)->refusal.value().code, Error::bad_request);
  EXPECT_FALSE(take_again(replay, 4));
}

TEST_F(Replaying, TransientOutcomesAreRepeatedButNotStored) {
  Replay replay = open(7);
  replay.remember(record, {.seq = 1, .item = {5}}, true);
  for (uint64_t seq = 2; seq <= 1000; ++seq)
    replay.remember(record, {seq, 0, seq == 900 ? std::optional(heavy) : std::nullopt}, false);
  EXPECT_EQ(record.outcomes.size(), 1U);
  EXPECT_EQ(take_again(replay, 1)->item, ItemId{5});
  EXPECT_FALSE(jump_again(replay, 899)->refusal);
  EXPECT_EQ(jump_again(replay, 900)->refusal, heavy);
  EXPECT_EQ(jump_again(open(7), 899)->refusal.value().code, Error::bad_request);
}

TEST_F(Replaying, ARequestThatWasPutOffSaysSoAlsoAfterARestart) {
  Replay replay = open(7);
  replay.remember(record, {.seq = 3}, false);
  EXPECT_EQ(take_again(replay, 1)->refusal.value().code, Error::rate_limited);
  EXPECT_EQ(jump_again(replay, 2)->refusal.value().code, Error::rate_limited);
  EXPECT_EQ(take_again(open(7), 1)->refusal.value().code, Error::rate_limited);
}

TEST(Notices, AClientThatSaysWhereItStoppedGetsEachOnce) {
  NoticeLog log(100);
  for (int number = 0; number < 40; ++number) {
    log.add({.kind = std::to_string(number)});
    ASSERT_EQ(log.take_unsent().size(), 1U);
  }
  log.rewind(0);
  EXPECT_FALSE(log.has_unsent());
  log.rewind(138);
  const std::span<const Notice> again = log.take_unsent();
  ASSERT_EQ(again.size(), 2U);
  EXPECT_EQ(again.front().kind, "38");
  log.rewind(7);
  EXPECT_EQ(log.take_unsent().size(), 17U);
}

TEST(Notices, AtMost1024Wait) {
  NoticeLog log(1);
  for (int number = 0; number < 2000; ++number) log.add({.kind = std::to_string(number)});
  const std::span<const Notice> kept = log.take_unsent();
  EXPECT_EQ(kept.size(), 1024U);
  EXPECT_EQ(kept.back().kind, "1999");
}

}  // namespace
}  // namespace troupe::test
