#include <gtest/gtest.h>

#include <algorithm>

#include "server/session/content_transfer.h"
#include "server/session/inbox.h"
#include "server/session/outbox.h"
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
  Stamps write() {
    Bytes bytes;
    outbox.take(bytes);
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

  std::optional<Refusal> check_pace(size_t backlog_bytes, int64_t now_ms) {
    outbox.set_backlog(backlog_bytes);
    return outbox.check_pace(limits, now_ms);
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

TEST_F(Outgoing, ContentGoesAsFastAsItIsTaken) {
  const Pack large = pack_of(2'000'000);
  ContentTransfer transfer;
  outbox.set_backlog(100'000);
  EXPECT_FALSE(transfer.send(large, SIZE_MAX, outbox));
  write();
  EXPECT_TRUE(downloaded.empty());
  outbox.set_backlog(0);
  int writes = 0;
  for (bool done = false; !done && writes < 100; ++writes) {
    done = transfer.send(large, SIZE_MAX, outbox);
    write();
  }
  EXPECT_EQ(writes, 31);  // of 64 KiB
  EXPECT_TRUE(downloaded == *large.compiled);
}

TEST_F(Outgoing, ContentSentAheadWaitsForAClearLinkAndKeepsBackItsLastByte) {
  const Pack large = pack_of(500'000);
  ContentTransfer transfer;
  outbox.set_backlog(1);
  transfer.send_ahead(large, SIZE_MAX, outbox);
  EXPECT_EQ(transfer.bytes_left(large), 500'000U);
  outbox.set_backlog(0);
  for (int tick = 0; tick < 20; ++tick) {
    transfer.send_ahead(large, SIZE_MAX, outbox);
    write();
  }
  EXPECT_EQ(downloaded.size(), 499'999U);
  EXPECT_TRUE(transfer.send(large, SIZE_MAX, outbox));
  write();
  EXPECT_TRUE(downloaded == *large.compiled);
}

TEST_F(Outgoing, ALargeMessageMayTakeAnyTimeWhileItKeepsMoving) {
  const size_t bytes =
      outbox.hold(1, msg::ContentChunk{.total_bytes = 3'000'000, .bytes = Bytes(3'000'000)});
  EXPECT_FALSE(check_pace(0, 0));
  outbox.release(1);
  write();
  int64_t now_ms = 0;
  size_t backlog = bytes;
  for (; backlog > 1'500'000; backlog -= 10'000) {
    ASSERT_FALSE(check_pace(backlog, now_ms += 1000));
    ASSERT_TRUE(outbox.is_delivering_bulk());
  }
  check_pace(backlog, now_ms);
  EXPECT_EQ(code_of(check_pace(backlog, now_ms + 10'001)), Error::too_slow);
}

TEST_F(Outgoing, TheStatedPaceIsEnoughEvenIfItShowsInLumps) {
  constexpr size_t lump_bytes = 24 << 10;
  const size_t bytes =
      outbox.hold(1, msg::ContentChunk{.total_bytes = 400'000, .bytes = Bytes(400'000)});
  outbox.release(1);
  write();
  int64_t now_ms = 0;
  for (size_t taken = 0; taken < bytes; taken += 660)
    ASSERT_FALSE(check_pace(bytes - taken / lump_bytes * lump_bytes, now_ms += 100)) << taken;
}

TEST_F(Outgoing, WhatQueuedBehindALargeMessageMayBeTakenAtTheSamePace) {
  int64_t now_ms = 0;
  size_t backlog = 0;
  const auto play_a_second = [&](size_t sent_bytes) {
    outbox.stream().resize(sent_bytes);
    Bytes written;
    outbox.take(written);
    backlog += sent_bytes - std::min<size_t>(backlog + sent_bytes, 7500);
    return check_pace(backlog, now_ms += 1000);
  };
  backlog = outbox.hold(1, msg::ContentChunk{.total_bytes = 400'000, .bytes = Bytes(400'000)});
  outbox.release(1);
  write();
  while (backlog > 0) ASSERT_FALSE(play_a_second(5000)) << now_ms;

  // Once it has caught up, that pace is no excuse.
  std::optional<Refusal> refusal;
  for (int second = 0; second < 30 && !refusal; ++second) refusal = play_a_second(20'000);
  EXPECT_EQ(code_of(refusal), Error::too_slow);
}

TEST_F(Outgoing, AMebibyteUnsentIsTooSlowAndWhatIsHeldCounts) {
  while (outbox.unsent_bytes() < limits.unsent_bytes) outbox.send(msg::Pong{1});
  write();
  EXPECT_FALSE(check_pace(limits.unsent_bytes, 0));
  outbox.hold(1, msg::Pong{});
  EXPECT_EQ(code_of(check_pace(limits.unsent_bytes, 0)), Error::too_slow);
}

TEST_F(Outgoing, TenSecondsBehindIsTooSlowButASteadyBacklogIsNot) {
  for (int64_t now_ms = 0; now_ms < 30'000; now_ms += 1000) {
    outbox.send(msg::Pong{});
    write();
    ASSERT_FALSE(check_pace(10, now_ms));
  }
  EXPECT_FALSE(check_pace(10, 39'000));
  EXPECT_EQ(code_of(check_pace(10, 39'001)), Error::too_slow);
}

}  // namespace
}  // namespace troupe::test
