#include "shared/datagram/lane.h"

#include <gmock/gmock.h>

#include <map>
#include <random>
#include <utility>

#include "shared/cipher/system_cipher.h"
#include "shared/datagram/little_endian.h"
#include "shared/wire/framing.h"

namespace troupe::datagram {
namespace {

// One end. Each item begins with its own count, which the other end checks.
struct Side {
  explicit Side(End end) : lane(end, 7, system_cipher()(Key{1})) {}

  void add(int64_t now_ms, size_t size = 20, bool needs_stream = false) {
    Bytes item(size);
    put(added++, item.data());
    lane.add(item, needs_stream, now_ms, stream);
  }

  Lane::TakeItem taker() {
    return [this](std::span<const uint8_t> item) { ASSERT_EQ(take<uint32_t>(item), taken++); };
  }

  void receive(Bytes datagram, int64_t now_ms) {
    const std::optional<Contents> contents = lane.open(datagram, now_ms);
    if (!contents) return;
    lane.unmute();
    const uint32_t before = taken;
    lane.take_items(*contents, now_ms, taker());
    taken_from_datagrams += taken - before;
  }

  void read(std::span<const uint8_t> bytes) {
    for (PacketReader reader(bytes.size()); !bytes.empty(); ++streamed_in)
      ASSERT_TRUE(lane.take_from_stream(reader.next(bytes).value().value().payload, taker()));
  }

  Lane lane;
  Bytes stream;
  std::multimap<int64_t, Bytes> flying;  // its datagrams, by when they arrive
  std::vector<int64_t> written_ms;
  std::function<bool()> loses = [] { return false; };
  uint32_t added = 0;
  uint32_t taken = 0;
  uint32_t taken_from_datagrams = 0;
  uint32_t streamed_in = 0;
};

// It begins with both ends open, after a first frame on the stream.
class Lanes : public testing::Test {
 protected:
  Lanes() {
    server.add(now);
    run(20);
    EXPECT_TRUE(client.lane.is_open() && server.lane.is_open());
  }

  void carry(Side& from, Side& to) {
    from.lane.review(now, from.stream);
    if (Bytes datagram; from.lane.write(now, datagram)) {
      EXPECT_LE(datagram.size(), max_bytes);
      from.written_ms.push_back(now);
      if (!from.loses()) from.flying.emplace(now + delay_ms(), datagram);
    }
    EXPECT_GT(from.lane.due_ms(), now);
    while (!from.flying.empty() && from.flying.begin()->first <= now)
      to.receive(from.flying.extract(from.flying.begin()).mapped(), now);
    if (!is_stream_stalled) to.read(std::exchange(from.stream, {}));
  }

  // Both ends add an item each `every_ms`, unless that is 0.
  void run(int64_t for_ms, int64_t every_ms = 0) {
    for (const int64_t end_ms = now + for_ms; now < end_ms; now += 5) {
      if (every_ms != 0 && now % every_ms == 0) {
        server.add(now);
        client.add(now);
      }
      carry(server, client);
      carry(client, server);
    }
  }

  void cut(bool is_cut) {
    client.loses = server.loses = [is_cut] { return is_cut; };
  }

  void expect_all_taken() const {
    EXPECT_EQ(client.taken, server.added);
    EXPECT_EQ(server.taken, client.added);
  }

  static std::vector<int64_t> gaps(const std::vector<int64_t>& times) {
    std::vector<int64_t> between;
    for (size_t at = 1; at < times.size(); ++at) between.push_back(times[at] - times[at - 1]);
    return between;
  }

  int64_t now = 0;
  Side client{End::client};
  Side server{End::server};
  bool is_stream_stalled = false;
  std::function<int64_t()> delay_ms = [] { return 0; };
};

TEST_F(Lanes, ItemsKeepOffTheStreamAcrossTheWrapOfTheirNumbersAndOfTheDatagrams) {
  run(700'000, 10);
  expect_all_taken();
  EXPECT_GT(client.written_ms.size(), 66'000);
  EXPECT_GT(server.written_ms.size(), 66'000);
  EXPECT_EQ(client.streamed_in, 1);
  EXPECT_EQ(server.streamed_in, 0);
}

TEST_F(Lanes, ItemsArriveOnceAndInOrderUnderLossDelayAndStalls) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): so that a failure repeats
  delay_ms = [&] { return static_cast<int64_t>(random() % 150); };
  // Their numbers wrap on the way.
  for (int count = 0; count < 64'000; ++count) {
    server.add(now, 4, true);
    client.add(now, 4, true);
  }
  for (const unsigned percent : {5, 30, 60, 100, 90, 10}) {
    client.loses = server.loses = [&] { return random() % 100 < percent; };
    for (int tick = 0; tick < 600; ++tick) {
      for (Side* side : {&client, &server}) {
        side->add(now, 4 + random() % (random() % 20 == 0 ? 1500 : 200), random() % 100 == 0);
        if (random() % 30 == 0) side->lane.before_message(side->stream);
      }
      is_stream_stalled = random() % 10 != 0;
      run(tick_ms);
    }
    is_stream_stalled = false;
    run(3000);
    expect_all_taken();
  }
  // Both carriers had a part in it.
  for (const Side* side : {&client, &server}) {
    EXPECT_GT(side->taken - side->taken_from_datagrams, 64'500);
    EXPECT_GT(side->taken_from_datagrams, 300);
  }
}

TEST_F(Lanes, AnItemThatIsHeldBackUntilItsNumberComesRoundIsNotTakenAgain) {
  for (const auto& [from, to] : {std::pair(&client, &server), std::pair(&server, &client)}) {
    from->add(now);
    Bytes held;
    ASSERT_TRUE(from->lane.write(now + 10, held));
    for (int count = 0; count < 65'535; ++count) from->add(now, 4, true);
    to->read(std::exchange(from->stream, {}));
    to->receive(held, now);
    ASSERT_EQ(to->taken, from->added);

    is_stream_stalled = true;
    run(1000, tick_ms);
    expect_all_taken();
    is_stream_stalled = false;
    run(500);
  }
}

TEST_F(Lanes, TheNextDatagramMakesUpForALostOne) {
  is_stream_stalled = true;
  cut(true);
  run(3 * int64_t{tick_ms}, tick_ms);
  EXPECT_EQ(client.taken, 1);
  cut(false);
  run(tick_ms, tick_ms);
  expect_all_taken();
}

TEST_F(Lanes, NoDatagramOvertakesAnItemThatNeedsTheStream) {
  is_stream_stalled = true;
  server.add(now, 20, true);
  server.add(now);
  run(100);
  EXPECT_EQ(client.taken, 1);
  is_stream_stalled = false;
  run(500);
  expect_all_taken();
}

TEST_F(Lanes, AMessageTakesWhatIsUnacknowledgedOntoTheStream) {
  client.add(now);
  EXPECT_TRUE(client.stream.empty());
  client.lane.before_message(client.stream);
  server.read(client.stream);
  EXPECT_EQ(server.taken, 1);
}

TEST_F(Lanes, TheServerUsesTheStreamTooAfter600MsAndAloneAfterTwoSeconds) {
  cut(true);
  server.add(now);
  run(600);
  EXPECT_EQ(client.taken, 1);
  run(5);
  EXPECT_EQ(client.taken, 2);
  run(1395);
  EXPECT_TRUE(server.lane.is_open());
  run(5);
  EXPECT_FALSE(server.lane.is_open());
  server.written_ms.clear();
  run(20'000, tick_ms);
  expect_all_taken();
  EXPECT_LE(server.written_ms.size(), 1);
}

TEST_F(Lanes, TheClientGivesUpAfterASecondOfSilenceAndProbesEverLessOften) {
  server.add(now);
  run(5);
  cut(true);
  run(995);
  EXPECT_TRUE(client.lane.is_open());
  client.written_ms.clear();
  run(5);
  EXPECT_FALSE(client.lane.is_open());
  run(24'000, tick_ms);
  EXPECT_THAT(gaps(client.written_ms),
              testing::ElementsAre(250, 500, 1000, 2000, 4000, 8000, 8000));

  cut(false);
  run(client.written_ms.back() + 8000 - now, tick_ms);
  EXPECT_FALSE(client.lane.is_open() || server.lane.is_open());
  run(20, tick_ms);
  EXPECT_TRUE(client.lane.is_open() && server.lane.is_open());
  expect_all_taken();
}

TEST_F(Lanes, APathThatWorksOnlyOneWayIsGivenUp) {
  for (Side* side : {&client, &server}) {
    side->loses = [] { return true; };
    run(5000, tick_ms);
    EXPECT_FALSE(client.lane.is_open() || server.lane.is_open());
    expect_all_taken();
    cut(false);
    run(9000, tick_ms);
    EXPECT_TRUE(client.lane.is_open() && server.lane.is_open());
  }
}

TEST_F(Lanes, TheRateBacksOffUnderHeavyLossAndRecovers) {
  const std::vector<std::pair<int, int64_t>> gap_by_fifths_lost{
      {2, 2 * tick_ms - 10}, {3, 4 * tick_ms - 10}, {0, 10}};
  for (Side* side : {&client, &server}) {
    for (const auto& [fifths, gap_ms] : gap_by_fifths_lost) {
      side->loses = [lost = fifths, count = 0]() mutable { return (count++ * lost) % 5 < lost; };
      run(30'000, 10);
      side->written_ms.clear();
      run(2000, 10);
      EXPECT_GT(side->written_ms.size(), 5);
      EXPECT_THAT(gaps(side->written_ms), testing::Each(gap_ms)) << fifths;
    }
  }
}

TEST_F(Lanes, WhereOnlyDatagramsAreLostNoItemWaitsAndTheStreamRestsOnceTheyAreNot) {
  for (const int one_in : {2, 3, 5}) {
    client.loses = server.loses = [one_in, count = 0]() mutable { return ++count % one_in == 0; };
    run(10'000, tick_ms);
    for (int ticks = 0; ticks < 100; ++ticks) {
      run(tick_ms, tick_ms);
      expect_all_taken();
    }
  }
  client.loses = server.loses = [count = 0]() mutable { return ++count % 20 == 0; };
  run(10'000, tick_ms);
  client.streamed_in = server.streamed_in = 0;
  run(10'000, tick_ms);
  EXPECT_EQ(client.streamed_in + server.streamed_in, 0);
}

TEST(Lane, AServerSendsOnlyChallengesUntilOneIsAnsweredAndNoneLargerThanItsPrompt) {
  Side client(End::client);
  Side server(End::server);
  Bytes probe;
  EXPECT_FALSE(client.lane.write(0, probe));
  server.add(0, 1000);
  client.read(server.stream);
  ASSERT_TRUE(client.lane.write(0, probe));
  const size_t probe_bytes = probe.size();
  EXPECT_TRUE(server.lane.open(probe, 0).value().items.empty());
  Bytes challenge;
  EXPECT_FALSE(server.lane.write(0, challenge));
  ASSERT_TRUE(server.lane.write_challenge(42, challenge));
  EXPECT_LE(challenge.size(), probe_bytes);

  client.receive(challenge, 0);
  Bytes echo;
  ASSERT_TRUE(client.lane.write(10, echo));
  EXPECT_EQ(server.lane.open(echo, 10).value().token, 42);
  EXPECT_FALSE(server.lane.is_open());
  server.lane.unmute();
  EXPECT_TRUE(server.lane.is_open());

  // As for a new address, while frames wait to be acknowledged.
  server.add(10, 1000);
  challenge.clear();
  ASSERT_TRUE(server.lane.write_challenge(43, challenge));
  EXPECT_LE(challenge.size(), probe_bytes);
}

TEST(Lane, AStreamPacketWithNoNumberOrAfterAGapIsRefused) {
  Side side(End::server);
  EXPECT_FALSE(side.lane.take_from_stream(Bytes{0}, side.taker()));
  EXPECT_FALSE(side.lane.take_from_stream(Bytes{1, 0, 0, 0, 0, 0}, side.taker()));
  EXPECT_TRUE(side.lane.take_from_stream(Bytes{255, 255, 0, 0, 0, 0}, side.taker()));
  EXPECT_EQ(side.taken, 0);
}

}  // namespace
}  // namespace troupe::datagram
