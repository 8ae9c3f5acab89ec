#include <algorithm>

#include "shared/wire/message_codec.h"
#include "tests/unit/engine/rig.h"

namespace troupe::test {
namespace {

Error join_error(const Player& player) {
  return player.client.join_refusal() ? player.client.join_refusal()->code : Error::unknown;
}

int64_t stacks_of_logs(const Sheet& sheet) {
  return std::count_if(sheet.items.begin(), sheet.items.end(),
                       [](const Item& item) { return item.key == "log"; });
}

using Connection = Rig;

TEST_F(Connection, ADroppedCharacterStandsStillForTenSecondsAndThenLeaves) {
  Player& ann = join("Ann");
  const Player& bob = join("Bob");
  does(ann, cmd::Walk{{.speed_mm_s = full_speed}});
  ann.online = false;
  wait(seconds(10));
  ASSERT_EQ(bob.sees_doing("Ann"), "idle");
  const Vec3 last_seen = bob.sees("Ann")->motion.position;
  wait(2);
  EXPECT_EQ(bob.sees("Ann"), nullptr);
  EXPECT_EQ(stored("Ann").whereabouts.position, last_seen);
}

TEST_F(Connection, AWalkersStoredPositionIsNeverOverTenSecondsOld) {
  constexpr int32_t speed_mm_s = 400;
  constexpr int32_t ten_seconds_mm = 10 * speed_mm_s;
  Player& ann = join("Ann");
  does(ann, cmd::Walk{{.speed_mm_s = speed_mm_s}});
  const int32_t start = ann.self().motion.position.z;
  for (Tick tick = 0; tick < seconds(25); ++tick) {
    wait(1);
    ASSERT_LE(ann.self().motion.position.z - stored("Ann").whereabouts.position.z, ten_seconds_mm);
  }
  EXPECT_GT(ann.self().motion.position.z - start, 2 * ten_seconds_mm);
}

TEST_F(Connection, AClientThatReturnsResumesTheSameCharacterButNotItsTrade) {
  Player& ann = join("Ann");
  const Player& bob = join("Bob");
  does(ann, cmd::Trade{bob.self().entity});
  does(ann, cmd::Emote{"dance"});
  const EntityId entity = ann.self().entity;
  EXPECT_EQ(bob.client.trade().partner, "Ann");
  ann.online = false;
  wait(seconds(9));
  EXPECT_EQ(bob.client.trade().partner, "");
  ann.online = true;
  settle(ann);
  wait(seconds(11));
  EXPECT_EQ(ann.self().entity, entity);
  EXPECT_EQ(bob.sees_doing("Ann"), "emote_dance");
}

TEST_F(Connection, QuitLeavesAtOnce) {
  Player& ann = join("Ann");
  const Player& bob = join("Bob");
  does(ann, cmd::Quit{});
  wait(1);
  EXPECT_EQ(bob.sees("Ann"), nullptr);
  EXPECT_EQ(ann.client.status(), ClientStatus::closed);
  EXPECT_FALSE(ann.client.close_refusal());
}

TEST_F(Connection, ASecondLoginWinsAndTheFirstDoesNotRetry) {
  const Player& first = join("Ann");
  const EntityId entity = first.self().entity;
  const Player& second = join("ANN", "Ann");
  wait(seconds(12));
  EXPECT_EQ(first.closed_with(), Error::replaced);
  EXPECT_EQ(first.client.status(), ClientStatus::closed);
  EXPECT_EQ(second.client.status(), ClientStatus::playing);
  EXPECT_EQ(second.self().entity, entity);
}

TEST_F(Connection, AClientThatStopsReadingIsDroppedAndTheOthersPlayOn) {
  Player& ann = join("Ann");
  const Player& bob = join("Bob");
  ann.reading = false;
  const Wires::Wire& unread = *ann.wire;
  wait(seconds(10));
  EXPECT_FALSE(unread.closed);
  wait(10);
  EXPECT_TRUE(unread.closed);
  EXPECT_EQ(bob.client.status(), ClientStatus::playing);
  EXPECT_EQ(bob.client.counters().joins, 1U);
}

TEST_F(Connection, AFullServerRefusesUntilThereIsRoom) {
  options.limits.connections = 1;
  start();
  Player& ann = join("Ann");
  const Player& bob = connect(login("Bob"));
  wait(1);
  EXPECT_EQ(bob.closed_with(), Error::server_full);
  does(ann, cmd::Quit{});
  settle(bob);
  EXPECT_EQ(bob.client.status(), ClientStatus::playing);
}

TEST_F(Connection, EachAddressButLoopbackHasALimit) {
  options.limits.connections_per_address = 1;
  start();
  const auto from = [&](const std::string& name, const Peer& peer) {
    Player& player = connect(login(name));
    player.peer = peer;
    wait(1);
    return player.closed_with();
  };
  EXPECT_EQ(from("Ann", {"192.0.2.1"}), Error::unknown);
  EXPECT_EQ(from("Bob", {"192.0.2.1"}), Error::server_full);
  EXPECT_EQ(from("Cy", {"::1", true}), Error::unknown);
  EXPECT_EQ(from("Di", {"::1", true}), Error::unknown);
}

TEST_F(Connection, AClientWithNoVersionInCommonIsToldSo) {
  Player& ann = connect(login("Ann"));
  Wires::Wire& wire = dial(ann);
  ann.client.take_outgoing();
  append_client_message(msg::Hello{.oldest_version = 98, .version = 99}, wire.to_server);
  settle(ann);
  EXPECT_EQ(ann.closed_with(), Error::version_mismatch);
}

TEST_F(Connection, CommandsPastTheBurstAreRefusedAndTheConnectionLives) {
  Player& ann = join("Ann");
  for (int sent = 0; sent < 130; ++sent) must(ann.client.request(cmd::Stop{}));
  wait(1);
  const std::vector<Reply> replies = ann.client.take_replies();
  ASSERT_EQ(replies.size(), 130U);
  EXPECT_FALSE(replies[119].refusal);
  EXPECT_EQ(replies[120].refusal.value().code, Error::rate_limited);
  does(ann, cmd::Jump{});
}

using Joining = Rig;

TEST_F(Joining, AnAccountHasEightCharactersEvenIfAllAreMadeInOneTick) {
  std::vector<const Player*> players;
  for (int number = 1; number <= 9; ++number)
    players.push_back(&connect(login(fmt::format("Ann {}", number), "Ann")));
  settle(*players[7]);
  EXPECT_TRUE(players[7]->client.created());
  EXPECT_EQ(join_error(*players[8]), Error::character_limit);
  wait(seconds(2));
  EXPECT_EQ(join_error(join("Ann 10", "Ann")), Error::character_limit);
}

TEST_F(Joining, OfLookAlikeNamesMadeInOneTickOneExists) {
  const Player& latin = connect(login("Ann"));
  const Player& cyrillic = connect(login("\u0410nn"));
  const Player& capitals = connect(login("ANN"));
  settle(latin);
  EXPECT_TRUE(latin.client.created());
  settle(cyrillic);
  EXPECT_EQ(join_error(cyrillic), Error::name_taken);
  EXPECT_EQ(join_error(capitals), Error::name_taken);
}

TEST_F(Joining, NobodyPlaysTheCharacterOfAnotherOrAResident) {
  join("Ann");
  ClientOptions thief = login("Ann", "Bob");
  thief.create.reset();
  ClientOptions impostor = login("Cy");
  impostor.create->template_key = "villager";
  const Player& bob = connect(thief);
  const Player& cy = connect(impostor);
  EXPECT_EQ(join_error(join("Dancer")), Error::name_taken);
  EXPECT_EQ(join_error(join("x")), Error::name_invalid);
  EXPECT_EQ(join_error(bob), Error::not_yours);
  EXPECT_EQ(join_error(cy), Error::bad_request);
}

using Durability = Rig;

TEST_F(Durability, NoReplyOrSheetComesBeforeItsCommitButMovementGoesOn) {
  Player& ann = join("Ann");
  disk_stalled = true;
  const uint64_t split = must(ann.client.request(cmd::Put{ann.item("log"), {}, 3}));
  const uint64_t refused = must(ann.client.request(cmd::Equip{ann.item("plate_helm")}));
  does(ann, cmd::Jump{});
  wait(seconds(3));
  EXPECT_EQ(ann.client.unanswered(), 2U);
  EXPECT_EQ(stacks_of_logs(ann.client.sheet()), 1);
  disk_stalled = false;
  EXPECT_FALSE(reply_to(ann, split).refusal);
  EXPECT_EQ(stacks_of_logs(ann.client.sheet()), 2);
  EXPECT_EQ(stacks_of_logs(stored("Ann").sheet), 2);
  EXPECT_EQ(reply_to(ann, refused).refusal.value().code, Error::requirement_unmet);
}

TEST_F(Durability, ARequestResentAfterACrashTakesEffectOnce) {
  Player& ann = join("Ann");
  int64_t stacks = 1;
  for (const bool reached_the_disk : {true, false}) {
    disk_stalled = !reached_the_disk;
    const uint64_t split = must(ann.client.request(cmd::Put{ann.item("log"), {}, 3}));
    tick();
    ASSERT_EQ(ann.client.unanswered(), 1U);
    start();
    const ItemId made = reply_to(ann, split).item;
    EXPECT_NE(find_item(ann.client.sheet(), made), nullptr);
    EXPECT_EQ(stacks_of_logs(ann.client.sheet()), ++stacks);
  }
}

TEST_F(Durability, ABusyDiskRefusesCommandsAndOnlyPutsOffALogin) {
  options.limits.waiting_operations = 4;
  start();
  Player& ann = join("Ann");
  disk_stalled = true;
  uint64_t last = 0;
  for (int sent = 0; sent < 5; ++sent)
    last = must(ann.client.request(cmd::Put{ann.item("log"), {}, 1}));
  EXPECT_EQ(reply_to(ann, last).refusal.value().code, Error::rate_limited);
  const Player& bob = connect(login("Bob"));
  wait(seconds(1));
  disk_stalled = false;
  settle(bob);
  EXPECT_EQ(bob.client.status(), ClientStatus::playing);
  EXPECT_EQ(stacks_of_logs(ann.client.sheet()), 5);
}

TEST_F(Durability, TheGroundAndAPlaceSavedInPassingOutliveACrash) {
  Player& ann = join("Ann");
  const ItemId bag = does(ann, cmd::Drop{ann.item("bag")});
  does(ann, cmd::GoTo{1000, 500});
  wait(seconds(11));
  start();
  wait_until([&] { return ann.client.counters().joins == 2; });
  does(ann, cmd::Take{bag});
  EXPECT_EQ(ann.self().motion.position, (Vec3{1000, 0, 500}));
  EXPECT_EQ(stacks_of_logs(ann.client.sheet()), 1);
}

}  // namespace
}  // namespace troupe::test
