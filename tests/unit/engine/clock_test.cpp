#include "tests/unit/engine/rig.h"

namespace troupe::test {
namespace {

constexpr int64_t year_ms = int64_t{365} * 24 * 3600 * 1000;

class WrongClock : public Rig {
 protected:
  ItemId drop_a_log() { return does(ann, cmd::Drop{ann.item("log"), 1}); }
  bool lies_there(ItemId item) { return engine->world().is_on_ground(item); }

  void ban(const std::string& account, int64_t length_ms) {
    const int64_t at_ms = engine->world().now.wall_ms;
    engine->bans().impose({account, "", at_ms, at_ms + length_ms});
  }
  size_t bans() { return engine->bans().in_force().size(); }

  Player& ann = join("Ann");
};

TEST_F(WrongClock, ForAFewSecondsDestroysNothingAndAgesNothing) {
  for (const bool at_start_up : {false, true}) {
    for (const int64_t error_ms : {year_ms, -year_ms}) {
      const ItemId before = drop_a_log();
      engine->bans().impose({"eve", "", now.wall_ms, now.wall_ms + 3'600'000});
      wait(1);
      now.wall_ms += error_ms;
      if (at_start_up) start();
      const ItemId during = drop_a_log();
      wait(seconds(5));
      now.wall_ms -= error_ms;
      wait(seconds(32));
      EXPECT_TRUE(lies_there(before) && lies_there(during)) << at_start_up << error_ms;
      EXPECT_EQ(engine->bans().in_force().size(), 1U);
      EXPECT_EQ(engine->world().now.wall_ms, now.wall_ms);
    }
  }
}

TEST_F(WrongClock, AtStartUpLetsNoBannedPlayerIn) {
  ban(in_world("Ann")->record.account, 3'600'000);
  wait(2);
  now.wall_ms += year_ms;
  start();
  const Player& banned = connect(login("Ann"));
  settle(banned);
  EXPECT_EQ(banned.closed_with(), Error::banned);
  EXPECT_EQ(bans(), 1U);
}

TEST_F(WrongClock, ABanMadeInDoubtLastsItsLengthWhetherTheClockWasRightOrNot) {
  for (const bool was_right : {false, true}) {
    now.wall_ms += year_ms;
    start();
    ban("brief", 2000);
    ban("eve", 60'000);
    wait(seconds(3));
    EXPECT_EQ(bans(), 1U) << was_right;
    if (!was_right) now.wall_ms -= year_ms;
    wait(seconds(55));
    EXPECT_EQ(bans(), 1U) << was_right;
    wait(seconds(3));
    EXPECT_EQ(bans(), 0U) << was_right;
    drop_a_log();
    start();
    EXPECT_EQ(bans(), 0U) << was_right;
  }
}

TEST_F(WrongClock, IsBelievedOnceItHasHeld) {
  for (const bool at_start_up : {false, true}) {
    const ItemId item = drop_a_log();
    now.wall_ms += year_ms;
    if (at_start_up) start();
    wait(seconds(29));
    EXPECT_TRUE(lies_there(item));
    wait(seconds(2));
    EXPECT_FALSE(lies_there(item));
  }
}

}  // namespace
}  // namespace troupe::test
