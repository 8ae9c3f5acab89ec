#include <gmock/gmock.h>

#include <set>

#include "tests/unit/replica/fake_server.h"

namespace troupe::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct ClientProtocol : testing::Test, FakeServer {
  std::vector<uint64_t> heard_seqs() {
    std::vector<uint64_t> seqs;
    for (const msg::Request& request : heard<msg::Request>()) seqs.push_back(request.seq);
    return seqs;
  }

  void send_content(const Bytes& bytes) {
    for (size_t offset = 0; offset < bytes.size(); offset += 4'000) {
      const auto part =
          std::span(bytes).subspan(offset, std::min<size_t>(4'000, bytes.size() - offset));
      say(msg::ContentChunk{builtin_pack().hash, static_cast<uint32_t>(bytes.size()),
                            static_cast<uint32_t>(offset), Bytes(part.begin(), part.end())});
    }
  }
};

TEST_F(ClientProtocol, JoinsWithASharedPack) {
  EXPECT_TRUE(client.should_connect(now_ms));
  admit();
  EXPECT_EQ(client.status(), ClientStatus::joining);
  EXPECT_EQ(heard<msg::Join>().at(0).content_hash, builtin_pack().hash);
  welcome();
  EXPECT_EQ(client.status(), ClientStatus::playing);
  EXPECT_EQ(client.replica().content(), builtin_pack().content);
  EXPECT_EQ(client.sheet(), demo_sheet());
  EXPECT_EQ(*client.replica().find("Ann"), ann);
}

TEST_F(ClientProtocol, DownloadsContentAndChecksItsHash) {
  client = Client({.name = "Ann"});
  admit();
  Bytes damaged = *builtin_pack().compiled;
  ++damaged[100];
  send_content(damaged);
  ASSERT_TRUE(client.should_disconnect());
  EXPECT_THAT(client.close_refusal()->message, testing::HasSubstr("hash"));
  client.on_disconnected(now_ms);
  admit();
  send_content(*builtin_pack().compiled);
  welcome();
  EXPECT_EQ(client.status(), ClientStatus::playing);
  EXPECT_EQ(client.pack()->hash, builtin_pack().hash);
}

TEST_F(ClientProtocol, ListsCharactersAndTriesAnotherNameAfterARefusal) {
  admit();
  const uint64_t seq = must(client.request(cmd::Jump{}));
  say(msg::JoinRefused{{Error::name_taken, "Taken."}});
  EXPECT_EQ(client.status(), ClientStatus::lobby);
  EXPECT_EQ(client.join_refusal()->code, Error::name_taken);
  EXPECT_EQ(client.take_reply(seq)->refusal->code, Error::disconnected);
  client.list_characters();
  EXPECT_EQ(heard<msg::ListCharacters>().size(), 1);
  say(msg::Roster{{{"Bob", "human"}}});
  ASSERT_THAT(client.join(client.roster()->at(0).name), IsOk());
  EXPECT_EQ(heard<msg::Join>().at(0).name, "Bob");
  EXPECT_THAT(client.join("Cy"), IsRefused(Error::bad_request));
}

TEST_F(ClientProtocol, RetriesAFullServerButNeverAfterBeingReplaced) {
  admit();
  say(msg::JoinRefused{{Error::server_full, "Full."}});
  EXPECT_TRUE(client.should_disconnect());
  client.on_disconnected(now_ms);
  EXPECT_FALSE(client.should_connect(now_ms));
  EXPECT_TRUE(client.should_connect(now_ms + 250));
  join();
  const uint64_t seq = must(client.request(cmd::Jump{}));
  say(msg::Closed{Refusal{Error::replaced, "Replaced."}, false});
  client.on_disconnected(now_ms);
  EXPECT_EQ(client.status(), ClientStatus::closed);
  EXPECT_EQ(client.close_refusal()->code, Error::replaced);
  EXPECT_FALSE(client.should_connect(now_ms + 60'000));
  EXPECT_EQ(client.take_reply(seq)->refusal->code, Error::disconnected);
}

TEST_F(ClientProtocol, BacksOffWithJitterAndGivesUp) {
  std::set<int64_t> waits_ms;
  for (int64_t longest_ms = 250; now_ms < 301'000;
       longest_ms = std::min<int64_t>(2 * longest_ms, 8'000)) {
    client.on_disconnected(now_ms);
    const int64_t wait_ms = client.retry_at_ms().value() - now_ms;
    EXPECT_THAT(wait_ms, testing::AllOf(testing::Ge(longest_ms / 2), testing::Le(longest_ms)));
    waits_ms.insert(wait_ms);
    now_ms += wait_ms;
  }
  EXPECT_GT(waits_ms.size(), 30);
  client.on_disconnected(now_ms);
  EXPECT_EQ(client.status(), ClientStatus::closed);
}

TEST_F(ClientProtocol, ResendsWhatIsUnansweredButOnlyTheDurableAfterARestart) {
  join();
  for (const Command& command :
       {Command(cmd::Take{{1}}), Command(cmd::Jump{}), Command(cmd::Stop{})}) {
    must(client.request(command));
  }
  say(Reply{.seq = 3});
  client.on_disconnected(now_ms);
  admit();
  EXPECT_EQ(heard<msg::Join>().at(0).sent_through, 3);
  welcome();
  EXPECT_THAT(heard_seqs(), ElementsAre(1, 2));

  client.on_disconnected(now_ms);
  must(client.request(cmd::Jump{}));
  join(2);
  EXPECT_THAT(heard_seqs(), ElementsAre(1, 4));
  EXPECT_EQ(client.take_reply(2)->refusal->code, Error::disconnected);
  say(Reply{.seq = 1});
  say(Reply{.seq = 1});
  EXPECT_EQ(client.take_replies().size(), 2);
  EXPECT_EQ(client.counters().resent, 3);
}

TEST_F(ClientProtocol, KeepsNoMoreInFlightThanTheServerRemembers) {
  join();
  for (size_t count = 0; count < max_open_requests; ++count) must(client.request(cmd::Jump{}));
  EXPECT_THAT(client.request(cmd::Jump{}), IsRefused(Error::rate_limited));
  EXPECT_EQ(heard_seqs().size(), remembered_replies - 1);
  say(Reply{.seq = 2});
  EXPECT_THAT(heard_seqs(), IsEmpty());
  say(Reply{.seq = 1});
  EXPECT_THAT(heard_seqs(), ElementsAre(256, 257));
}

TEST_F(ClientProtocol, DoesNotComeBackAfterQuitting) {
  join();
  must(client.request(cmd::Quit{}));
  client.on_disconnected(now_ms);
  EXPECT_EQ(client.status(), ClientStatus::closed);
  EXPECT_EQ(client.close_refusal(), std::nullopt);
}

TEST_F(ClientProtocol, PingsAndNoticesADeadServer) {
  const uint64_t asked_offline = client.ping(now_ms);
  join();
  now_ms += 80;
  say(msg::Pong{heard<msg::Ping>().at(0).stamp});
  EXPECT_GE(client.answered_ping(), asked_offline);
  EXPECT_GT(client.rtt_ms(), 0);
  client.update(now_ms + 14'999);
  EXPECT_EQ(heard<msg::Ping>().size(), 1);
  EXPECT_FALSE(client.should_disconnect());
  client.update(now_ms + 15'000);
  EXPECT_TRUE(client.should_disconnect());
  EXPECT_EQ(client.close_refusal()->code, Error::timed_out);
}

TEST_F(ClientProtocol, APlantedMismatchIsCountedOnceAndCured) {
  join();
  ann.pose.guard = true;
  next_frame();  // lost, which a stream never does
  for (int count = 0; count < 60; ++count) send_frame();
  EXPECT_EQ(client.replica().counters().mismatches, 1);
  EXPECT_EQ(heard<msg::Resync>().size(), 1);
  EXPECT_FALSE(client.replica().in_sync());
  viewer.restart();
  for (int count = 0; count < 60; ++count) send_frame();
  EXPECT_TRUE(client.replica().in_sync());
  EXPECT_EQ(*client.replica().find("Ann"), ann);
  EXPECT_EQ(client.counters().resyncs, 1);
}

TEST_F(ClientProtocol, EffectsCountDownAndNoticesAreBounded) {
  join();
  say(SheetUpdate{.tick = tick, .sheet = {.effects = {{"bless", 100}}}});
  for (int count = 0; count < 30; ++count) send_frame();
  EXPECT_EQ(client.current_sheet().effects.at(0).ticks_left, 70);
  for (size_t count = 0; count <= max_queued_notices; ++count) say(Notice{.kind = "awake"});
  EXPECT_EQ(client.take_notices().size(), max_queued_notices);
  EXPECT_EQ(client.counters().notices_dropped, 1);
}

}  // namespace
}  // namespace troupe::test
