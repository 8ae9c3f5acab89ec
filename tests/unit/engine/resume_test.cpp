#include <algorithm>

#include "shared/replica/prediction.h"
#include "shared/wire/message_codec.h"
#include "tests/unit/engine/rig.h"

namespace troupe::test {
namespace {

std::vector<std::string> verb_endings(Player& player) {
  std::vector<std::string> kinds;
  for (const Notice& notice : player.client.take_notices()) {
    if (notice.kind.starts_with("verb_")) kinds.push_back(notice.kind);
  }
  return kinds;
}

class Resuming : public Rig {
 protected:
  using Kinds = std::vector<std::string>;

  void come_back(Player& player) {
    player.online = true;
    player.reading = true;
    settle(player);
    wait(5);
  }
  void drop(Player& player) {
    player.online = false;
    wait(2);
  }
  void kick(std::string_view name) {
    engine->sessions().expel(*in_world(name), {Error::kicked, "Go away."}, false);
  }
};

TEST_F(Resuming, RequestsBeforeAQuitWhoseReplyWasLostGetTheirTrueAnswers) {
  Player& ann = join("Ann");
  ann.reading = false;
  const uint64_t jump = must(ann.client.request(cmd::Jump{}));
  must(ann.client.request(cmd::Quit{}));
  wait_until([&] { return ann.wire == nullptr; });
  ann.reading = true;
  EXPECT_EQ(reply_to(ann, jump).refusal, std::nullopt);
}

TEST_F(Resuming, NeverDisplacesALaterLoginNorRunsItsOldCommands) {
  for (const bool later_is_connected : {true, false}) {
    Player& tab = join("Ann");
    drop(tab);
    must(tab.client.request(cmd::Drop{tab.item("bag")}));
    Player& later = join("Ann");
    if (!later_is_connected) drop(later);
    come_back(tab);
    EXPECT_EQ(tab.closed_with(), Error::replaced);
    EXPECT_EQ(tab.client.status(), ClientStatus::closed);
    come_back(later);
    EXPECT_EQ(later.client.status(), ClientStatus::playing);
    EXPECT_TRUE(later.item("bag"));
  }
}

TEST_F(Resuming, AClientThatCountsNoNoticesDisplacesNoLaterLoginEither) {
  const ClientOptions first = login("Ann");
  Player& tab = connect(first);
  settle(tab);
  drop(tab);
  const Player& later = join("Ann");
  const Player& woken = connect(first);
  settle(woken);
  EXPECT_EQ(woken.closed_with(), Error::replaced);
  EXPECT_EQ(later.client.status(), ClientStatus::playing);
}

TEST_F(Resuming, NeverFollowsALaterLoginThatHasQuitEvenOverARestart) {
  for (const bool restarts : {false, true}) {
    Player& tab = join("Ann");
    drop(tab);
    must(tab.client.request(cmd::Drop{tab.item("bag")}));
    does(join("Ann"), cmd::Quit{});
    wait(seconds(2));
    if (restarts) start();
    come_back(tab);
    EXPECT_EQ(tab.closed_with(), Error::replaced) << restarts;
    EXPECT_TRUE(join("Ann").item("bag"));
  }
}

TEST_F(Resuming, ANonceThatLogsInAgainAfterAnotherIsTheLaterLogin) {
  const ClientOptions fixed = login("Ann");
  Player& first = connect(fixed);
  settle(first);
  drop(first);
  does(join("Ann"), cmd::Quit{});
  wait(seconds(2));
  Player& again = connect(fixed);
  settle(again);
  drop(again);
  start();
  come_back(again);
  EXPECT_EQ(again.client.status(), ClientStatus::playing);
}

TEST_F(Resuming, TheLaterLoginWinsAlsoIfAClientThatCountsNoNoticesCameBackWhileItWasAway) {
  const ClientOptions first = login("Ann");
  Player& tab = connect(first);
  settle(tab);
  does(tab, cmd::Jump{});
  drop(tab);
  Player& later = join("Ann");
  drop(later);
  wait(seconds(11));

  Wires::Wire& wire = dial(tab);
  tab.wire = nullptr;
  append_client_message(msg::Hello{.guest_secret = first.guest_secret}, wire.to_server);
  append_client_message(msg::Join{.name = "Ann", .nonce = first.nonce, .sent_through = 1},
                        wire.to_server);
  wait_until([&] { return in_world("Ann") != nullptr; });
  come_back(later);
  EXPECT_EQ(later.client.status(), ClientStatus::playing);
  EXPECT_TRUE(wire.closed);
}

TEST_F(Resuming, AKickThatTheClientMissedHoldsEvenOverARestart) {
  Player& ann = join("Ann");
  drop(ann);
  kick("Ann");
  wait(2);
  start();
  come_back(ann);
  EXPECT_EQ(ann.client.close_refusal(), (Refusal{Error::kicked, "Go away."}));
  EXPECT_EQ(in_world("Ann"), nullptr);
  EXPECT_EQ(join("Ann").client.status(), ClientStatus::playing);
}

TEST_F(Resuming, AVerbThatEndsDuringAnOutageIsReportedOnce) {
  Player& ann = join("Ann");
  for (const bool server_knows : {true, false}) {
    does(ann, cmd::Perform{"interact"});
    server_knows ? drop(ann) : void(ann.reading = false);
    wait(50);
    drop(ann);
    come_back(ann);
    EXPECT_EQ(verb_endings(ann), Kinds{"verb_done"});
  }
  drop(ann);
  come_back(ann);
  EXPECT_EQ(verb_endings(ann), Kinds{});
}

TEST_F(Resuming, AVerbStillRunningGoesOnAndOneCutOffByARestartFails) {
  Player& ann = join("Ann");
  does(ann, cmd::Perform{"climb"});
  drop(ann);
  come_back(ann);
  EXPECT_EQ(verb_endings(ann), Kinds{});
  wait(seconds(2));
  EXPECT_EQ(verb_endings(ann), Kinds{"verb_done"});

  for (const bool was_answered : {true, false}) {
    const uint64_t seq = must(ann.client.request(cmd::Perform{"climb"}));
    was_answered ? void(reply_to(ann, seq)) : tick();
    start();
    wait(seconds(4));
    EXPECT_EQ(verb_endings(ann), Kinds{"verb_failed"});
  }
}

TEST_F(Resuming, ARequestThatWasRateLimitedUnheardSaysSoWhenItIsSentAgain) {
  Player& ann = join("Ann");
  ann.reading = false;
  uint64_t limited = 0;
  for (int sent = 0; sent < 121; ++sent) limited = must(ann.client.request(cmd::Face{}));
  wait(2);
  const uint64_t later = must(ann.client.request(cmd::Put{ann.item("log"), {}, 1}));
  wait(2);
  drop(ann);
  wait(seconds(12));
  come_back(ann);
  EXPECT_EQ(reply_to(ann, limited - 1).refusal, std::nullopt);
  EXPECT_EQ(reply_to(ann, limited).refusal.value().code, Error::rate_limited);
  EXPECT_TRUE(reply_to(ann, later).item);
}

using Lobby = Rig;

// A hidden tab's timers stop, and its client runs only when a message comes.
TEST_F(Lobby, AClientThatRunsOnlyWhenWokenStaysConnected) {
  Player& idle = connect(login(""));
  idle.online = false;
  Wires::Wire& wire = dial(idle);
  idle.wire = nullptr;
  Client tab({.guest_secret = "the long secret of a tab"});
  tab.on_connected(now.steady_ms);
  wire.to_server = tab.take_outgoing();
  for (Tick waited = 0; waited < seconds(60); ++waited) {
    tick();
    if (wire.to_client.empty()) continue;
    tab.receive(std::exchange(wire.to_client, {}), now.steady_ms);
    tab.update(now.steady_ms);
    wire.to_server = tab.take_outgoing();
  }
  EXPECT_EQ(tab.status(), ClientStatus::lobby);
}

using Closing = Resuming;

TEST_F(Closing, AnswersWhatRanInItsTick) {
  Player& ann = join("Ann");
  const uint64_t split = must(ann.client.request(cmd::Put{ann.item("log"), {}, 1}));
  const uint64_t face = must(ann.client.request(cmd::Face{}));
  ann.wire->to_server = ann.client.take_outgoing();
  append_client_message(msg::Hello{}, ann.wire->to_server);
  wait_until([&] { return ann.client.status() == ClientStatus::closed; });
  EXPECT_EQ(ann.closed_with(), Error::bad_request);
  EXPECT_EQ(reply_to(ann, face).refusal, std::nullopt);
  EXPECT_NE(find_item(ann.client.sheet(), reply_to(ann, split).item), nullptr);
}

TEST_F(Closing, QuitIsAnsweredAtOnceInAFightButTheCharacterLingers) {
  for (const char* quitter : {"Ann", "Bob"}) {
    Player& ann = join("Ann");
    Player& bob = join("Bob");
    for (const char* name : {"Ann", "Bob"}) change(name, op::Teleport{{"arena"}});
    does(ann, cmd::Attack{bob.self().entity});
    Player& leaver = quitter == std::string_view("Ann") ? ann : bob;
    does(leaver, cmd::Quit{});
    wait(seconds(9));
    EXPECT_EQ(leaver.client.status(), ClientStatus::closed);
    EXPECT_NE(in_world(quitter), nullptr);
    wait(seconds(2));
    EXPECT_EQ(in_world(quitter), nullptr);
    does(&leaver == &ann ? bob : ann, cmd::Quit{});
    wait(1);
    EXPECT_EQ(in_world(&leaver == &ann ? "Bob" : "Ann"), nullptr);
  }
}

// A game that predicts, at 100 frames a second.
class Predicting : public Rig {
 protected:
  Prediction frame() {
    frame_ms_ += 10;
    if (frame_ms_ == tick_ms) {
      frame_ms_ = 0;
      tick();
    }
    return predictor_.update(ann.client, controls, now.steady_ms + frame_ms_).value();
  }
  void frames(int count) {
    for (; count > 0; --count) frame();
  }

  Player& ann = join("Ann");
  PlayerControls controls;

 private:
  Predictor predictor_;
  int64_t frame_ms_ = 0;
};

TEST_F(Predicting, AVerbOrEmoteJustAfterLettingGoFollowsTheStop) {
  for (int delay = 1; delay <= 10; ++delay) {
    controls.intent.speed_mm_s = full_speed;
    frames(30 + delay);
    controls.intent.speed_mm_s = 0;
    frames((delay + 1) / 2);
    const bool emotes = delay % 2 == 0;
    const uint64_t seq =
        must(ann.client.request(emotes ? Command{cmd::Emote{"dance"}} : cmd::Perform{"climb"}));
    frames(50);
    EXPECT_EQ(ann.client.take_reply(seq).value().refusal, std::nullopt) << delay;
    EXPECT_EQ(ann.sees_doing("Ann"), emotes ? "emote_dance" : "climb") << delay;
  }
}

TEST_F(Predicting, ItsOwnJumpIsDrawnWholeAndOnceFromTheFrameOfTheInput) {
  for (const bool server_is_heard : {true, false}) {
    frames(200);
    ann.reading = server_is_heard;
    must(ann.client.request(cmd::Jump{}));
    for (int drawn = 0; drawn < 58; ++drawn) ASSERT_TRUE(frame().moment.pose.airborne()) << drawn;
    ann.reading = true;
    frames(4);
    EXPECT_EQ(frame().moment.pose.action.kind, ActionKind::land);
    for (int drawn = 0; drawn < 100; ++drawn) ASSERT_FALSE(frame().moment.pose.airborne()) << drawn;
  }
}

TEST_F(Predicting, AJumpThatIsRefusedIsTakenBack) {
  frames(50);
  must(ann.client.request(cmd::SetStance{Stance::crouch}));
  must(ann.client.request(cmd::Jump{}));
  frames(25);
  EXPECT_FALSE(frame().moment.pose.airborne());
}

}  // namespace
}  // namespace troupe::test
