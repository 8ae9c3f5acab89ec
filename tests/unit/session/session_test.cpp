#include <gtest/gtest.h>

#include <algorithm>

#include "server/session/inbox.h"
#include "server/session/outbox.h"
#include "server/session/replay.h"
#include "shared/wire/message_codec.h"
#include "tests/support/matchers.h"

namespace troupe::test {
namespace {

Error code_of(const std::optional<Refusal>& refusal) {
  return refusal ? refusal->code : Error::unknown;
}

Bytes packets(const ClientMessage& message, int count = 1) {
  Bytes bytes;
  for (int made = 0; made < count; ++made) append_client_message(message, bytes);
  return bytes;
}

class Incoming : public testing::Test {
 protected:
  void greet() { EXPECT_EQ(admitted(msg::Hello{}, 1, 0), 1); }

  int64_t admitted(const ClientMessage& message, int count, int64_t now_ms) {
    inbox.receive(packets(message, count), now_ms);
    const std::vector<Arrival> arrivals = inbox.take();
    return std::count_if(arrivals.begin(), arrivals.end(),
                         [](const Arrival& arrival) { return !arrival.too_frequent; });
  }

  const msg::Request jump{1, cmd::Jump{}};
  Limits limits;
  Inbox inbox{limits, 0};
};

TEST_F(Incoming, MessagesCutAnywhereComeWholeAndInOrder) {
  for (const ClientMessage& message : {ClientMessage{msg::Hello{}}, ClientMessage{jump}}) {
    for (const uint8_t byte : packets(message)) inbox.receive({&byte, 1}, 0);
  }
  const std::vector<Arrival> arrivals = inbox.take();
  ASSERT_EQ(arrivals.size(), 2U);
  EXPECT_TRUE(arrivals[1].message == ClientMessage{jump});
}

TEST_F(Incoming, CommandsComeInABurstOf120AndThen60ASecond) {
  greet();
  EXPECT_EQ(admitted(jump, 200, 0), 120);
  EXPECT_EQ(admitted(jump, 200, 1000), 60);
  EXPECT_EQ(admitted(jump, 200, 11'000), 120);
  EXPECT_FALSE(inbox.fault(11'000));
}

TEST_F(Incoming, InputsAndPingsHaveAllowancesOfTheirOwn) {
  greet();
  admitted(jump, 200, 0);
  EXPECT_EQ(admitted(msg::Ping{}, 1, 0), 1);
  EXPECT_EQ(admitted(Input{}, 200, 0), 80);
  for (int64_t tick = 1; tick <= 200; ++tick) ASSERT_EQ(admitted(Input{}, 1, tick * tick_ms), 1);
}

TEST_F(Incoming, AClientThatNeverHeedsTheLimitIsClosed) {
  greet();
  inbox.receive(packets(jump, 6000), 0);
  EXPECT_EQ(code_of(inbox.fault(0)), Error::rate_limited);
  EXPECT_EQ(inbox.take().size(), 5120U);
}

TEST_F(Incoming, AMessageOverTheLimitIsAFaultFromItsHeaderOn) {
  greet();
  Bytes oversized;
  append_packet(Channel::message, Bytes(4097), oversized);
  inbox.receive(std::span(oversized).first(2), 0);
  EXPECT_EQ(code_of(inbox.fault(0)), Error::too_large);
}

TEST_F(Incoming, AFaultKeepsWhatCameBeforeItAndNothingAfter) {
  Bytes frame;
  append_packet(Channel::frame, Bytes(3), frame);
  Bytes garbage;
  append_packet(Channel::message, Bytes(9, 0xff), garbage);
  for (const Bytes& fault : {frame, garbage, packets(msg::Hello{})}) {
    Inbox fresh(limits, 0);
    for (const Bytes& bytes : {packets(msg::Hello{}), fault, packets(jump)})
      fresh.receive(bytes, 0);
    EXPECT_EQ(code_of(fresh.fault(0)), Error::bad_request);
    EXPECT_EQ(fresh.take().size(), 1U);
  }
}

TEST_F(Incoming, HelloComesFirst) {
  EXPECT_EQ(admitted(jump, 1, 0), 0);
  EXPECT_EQ(code_of(inbox.fault(0)), Error::bad_request);
}

TEST_F(Incoming, TheHandshakeHasFiveSecondsHoweverItTrickles) {
  const Bytes hello = packets(msg::Hello{});
  inbox.receive(std::span(hello).first(hello.size() - 1), 4000);
  EXPECT_FALSE(inbox.fault(5000));
  EXPECT_EQ(code_of(inbox.fault(5001)), Error::timed_out);
}

TEST_F(Incoming, SilenceMayLastFifteenSeconds) {
  greet();
  admitted(msg::Ping{}, 1, 10'000);
  EXPECT_FALSE(inbox.fault(25'000));
  EXPECT_EQ(code_of(inbox.fault(25'001)), Error::timed_out);
}

class Outgoing : public testing::Test {
 protected:
  using Stamps = std::vector<uint64_t>;

  // Makes one tick's write, and gives its pongs. Its content is added to `downloaded`.
  Stamps write(size_t backlog_bytes = 0) {
    Bytes bytes;
    outbox.take(backlog_bytes, bytes);
    Stamps stamps;
    PacketReader reader(max_server_packet_bytes);
    std::span<const uint8_t> rest = bytes;
    while (const std::optional<Packet> packet = must(reader.next(rest))) {
      const ServerMessage message = must(decode_server_message(packet->payload));
      if (const auto* chunk = std::get_if<msg::ContentChunk>(&message)) {
        downloaded.insert(downloaded.end(), chunk->bytes.begin(), chunk->bytes.end());
      } else {
        stamps.push_back(std::get<msg::Pong>(message).stamp);
      }
    }
    return stamps;
  }

  static Pack pack_of(size_t size) {
    auto compiled = std::make_shared<Bytes>(size);
    for (size_t index = 0; index < size; ++index)
      (*compiled)[index] = static_cast<uint8_t>(index % 251);
    return {.compiled = compiled, .hash = 1};
  }

  Limits limits;
  Outbox outbox;
  Bytes downloaded;
};

TEST_F(Outgoing, WhatIsHeldWaitsInOrderForItsBatch) {
  outbox.hold(5, msg::Pong{1});
  outbox.hold(6, msg::Pong{2});
  outbox.hold(4, msg::Pong{3});
  outbox.send(msg::Pong{4});
  outbox.release(4);
  EXPECT_EQ(write(), Stamps{4});
  outbox.release(5);
  EXPECT_EQ(write(), Stamps{1});
  EXPECT_TRUE(outbox.is_holding());
  outbox.release(9);
  EXPECT_EQ(write(), (Stamps{2, 3}));
  EXPECT_FALSE(outbox.is_holding());
}

TEST_F(Outgoing, ContentGoesAsFastAsItIsTakenAndNothingOvertakesIt) {
  const Pack large = pack_of(2'000'000);
  outbox.send(msg::Pong{1});
  outbox.send_content(large);
  outbox.send(msg::Pong{2});
  EXPECT_EQ(write(100'000), Stamps{1});
  EXPECT_TRUE(downloaded.empty());
  EXPECT_FALSE(outbox.check_pace(limits, 100'000, 0));
  int writes = 1;
  for (; write().empty() && writes < 100; ++writes) EXPECT_TRUE(outbox.is_congested(0));
  EXPECT_EQ(writes, 31);  // of 64 KiB
  EXPECT_TRUE(downloaded == *large.compiled);
  EXPECT_FALSE(outbox.is_congested(0));
}

TEST_F(Outgoing, AMebibyteUnsentIsTooSlowAndWhatIsHeldCounts) {
  EXPECT_FALSE(outbox.check_pace(limits, limits.unsent_bytes, 0));
  outbox.hold(1, msg::Pong{});
  EXPECT_EQ(code_of(outbox.check_pace(limits, limits.unsent_bytes, 0)), Error::too_slow);
}

TEST_F(Outgoing, TenSecondsBehindIsTooSlowButASteadyBacklogIsNot) {
  for (int64_t now_ms = 0; now_ms < 30'000; now_ms += 1000) {
    outbox.send(msg::Pong{});
    write();
    ASSERT_FALSE(outbox.check_pace(limits, 10, now_ms));
  }
  EXPECT_FALSE(outbox.check_pace(limits, 10, 39'000));
  EXPECT_EQ(code_of(outbox.check_pace(limits, 10, 39'001)), Error::too_slow);
}

TEST(Replay, TheLast256OutcomesAreKeptAndAnOlderRequestIsRefused) {
  CharacterRecord record;
  open_nonce(record, 7, 0);
  const Refusal heavy{Error::too_heavy, "Too heavy."};
  for (uint64_t seq = 1; seq <= 300; ++seq) {
    ASSERT_FALSE(recall(record, 7, seq));
    Outcome outcome{.nonce = 7, .seq = seq, .item = {seq}};
    if (seq == 100) outcome.refusal = heavy;
    remember(record, outcome);
  }
  EXPECT_EQ(record.outcomes.size(), 256U);
  EXPECT_EQ(recall(record, 7, 45)->item, ItemId{45});
  EXPECT_EQ(recall(record, 7, 100)->refusal, heavy);
  EXPECT_EQ(code_of(recall(record, 7, 44)->refusal), Error::bad_request);
}

TEST(Replay, EachNonceCountsByItself) {
  CharacterRecord record;
  open_nonce(record, 7, 0);
  remember(record, {.nonce = 7, .seq = 1, .item = {5}});
  open_nonce(record, 8, 0);
  EXPECT_FALSE(recall(record, 8, 1));
  open_nonce(record, 7, 2);
  EXPECT_EQ(recall(record, 7, 1)->item, ItemId{5});
  EXPECT_FALSE(recall(record, 7, 2));  // It was sent, but never arrived.
}

TEST(Replay, UnderAForgottenNonceNothingThatWasSentBeforeRuns) {
  CharacterRecord record;
  for (uint64_t nonce = 1; nonce <= remembered_nonces + 1; ++nonce) open_nonce(record, nonce, 0);
  open_nonce(record, 1, 3);
  EXPECT_EQ(record.marks.size(), remembered_nonces);
  EXPECT_EQ(code_of(recall(record, 1, 3)->refusal), Error::bad_request);
  EXPECT_FALSE(recall(record, 1, 4));
}

}  // namespace
}  // namespace troupe::test
