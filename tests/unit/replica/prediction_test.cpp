#include "shared/replica/prediction.h"

#include <gtest/gtest.h>

#include <deque>

#include "shared/core/geometry.h"
#include "shared/core/random.h"
#include "shared/replica/interpolation.h"
#include "tests/unit/replica/fake_server.h"

namespace troupe::test {
namespace {

constexpr int64_t frame_ms = 16;
constexpr PlayerControls running{.intent = {.speed_mm_s = full_speed}};

// One direction of a stream that takes 130 to 170 ms.
struct Wire {
  Random random;
  std::deque<std::pair<int64_t, Bytes>> in_flight;

  void send(Bytes bytes, int64_t now_ms) {
    if (!bytes.empty()) in_flight.emplace_back(now_ms + random.between(130, 170), std::move(bytes));
  }
  Bytes arrived(int64_t now_ms) {
    Bytes bytes;
    for (; !in_flight.empty() && in_flight.front().first <= now_ms; in_flight.pop_front()) {
      bytes.insert(bytes.end(), in_flight.front().second.begin(), in_flight.front().second.end());
    }
    return bytes;
  }
};

struct Lagged : testing::Test, FakeServer {
  Wire up{Random(1)};
  Wire down{Random(2)};
  std::deque<Input> queued;
  std::vector<Input> received;
  Intent intent;
  Predictor predictor;
  Prediction shown;

  void SetUp() override {
    now_ms = 700;
    client.on_connected(now_ms);
    now_ms += 300;
    say(msg::Admitted{protocol_version, "guest"});
    viewer = Viewer();
    Bytes bytes;
    append_server_message(msg::Welcome{.content_hash = builtin_pack().hash}, bytes);
    append_server_message(SheetUpdate{.whole = true, .sheet = demo_sheet()}, bytes);
    down.send(bytes, now_ms);
    while (client.status() != ClientStatus::playing) pass_frame();
  }

  void serve_tick() {
    Bytes pongs;
    for (const ClientMessage& message : messages_in(up.arrived(now_ms))) {
      if (const auto* ping = std::get_if<msg::Ping>(&message)) {
        append_server_message(msg::Pong{ping->stamp}, pongs);
      } else if (const auto* input = std::get_if<Input>(&message)) {
        queued.push_back(received.emplace_back(*input));
      }
    }
    for (; !queued.empty() && queued.front().tick <= tick + 1; queued.pop_front()) {
      frame_request.last_input_tick = queued.front().tick;
      if (queued.front().epoch == frame_request.epoch) intent = queued.front().intent;
    }
    steer(pack().rules, pack().zones[zone], intent, {}, ann.motion, ann.pose);
    frame_request.force = !pongs.empty();
    down.send(next_frame(), now_ms);
    down.send(pongs, now_ms);
  }

  void pass_frame() {
    up.send(client.take_outgoing(), now_ms);
    for (int64_t passed = 0; passed < frame_ms; ++passed) {
      if (++now_ms % tick_ms == 0) serve_tick();
    }
    client.receive(down.arrived(now_ms), now_ms);
    client.update(now_ms);
  }

  // Gives the furthest that the character was drawn to move in one frame.
  int64_t play(const PlayerControls& controls, int frames) {
    int64_t furthest_mm = 0;
    for (; frames > 0; --frames) {
      pass_frame();
      const Vec3 before = position();
      shown = predictor.update(client, controls, now_ms).value();
      furthest_mm = std::max(furthest_mm, distance_mm(before, position()));
    }
    return furthest_mm;
  }
  Vec3 position() const { return shown.moment.motion.position; }
};

TEST_F(Lagged, ThePlayerMovesOnTheFrameOfTheInputAndIsNeverCorrected) {
  play({}, 1);
  Random random(3);
  for (int round = 0; round < 30; ++round) {
    EXPECT_GT(play(running, 1), 30);
    for (int turn = 0; turn < 10; ++turn) {
      const auto heading = static_cast<Angle>(random.next());
      EXPECT_LT(play({.intent = {heading, heading, Gait::run, full_speed}}, random.between(1, 12)),
                130);
    }
    play({}, random.between(30, 40));
  }
  play({}, 60);
  EXPECT_EQ(predictor.corrections(), 0);
  EXPECT_EQ(position(), ann.motion.position);
  for (size_t index = 1; index < received.size(); ++index) {
    EXPECT_GT(received[index].tick, received[index - 1].tick);
    EXPECT_NE(received[index].intent, received[index - 1].intent);
  }
}

TEST_F(Lagged, AWallIsPredicted) {
  ann.motion.position.z = pack().zones[zone].bounds.max_z * tile_mm - 2'000;
  ++frame_request.epoch;
  play({}, 30);
  play(running, 120);
  EXPECT_EQ(ann.motion.speed_mm_s, 0);
  EXPECT_EQ(position(), ann.motion.position);
  EXPECT_EQ(predictor.corrections(), 0);
}

TEST_F(Lagged, AShoveIsCountedAndSmoothed) {
  play({}, 30);
  ann.motion.position.x += 500;
  EXPECT_LT(play({}, 90), 100);
  EXPECT_EQ(predictor.corrections(), 1);
  EXPECT_EQ(position(), ann.motion.position);
}

TEST_F(Lagged, ATeleportSnapsAndTheHeldControlsAreSentAgain) {
  play(running, 60);
  ann.motion.position.x = 50'000;
  ++frame_request.epoch;
  intent = {};
  EXPECT_GE(play(running, 90), 50'000);
  EXPECT_EQ(position().x, 50'000);
  EXPECT_EQ(ann.motion.speed_mm_s, 3'500);
  EXPECT_EQ(predictor.corrections(), 0);
}

TEST_F(Lagged, ReportsGoOutOnceATickWhileMovingAndYieldToTheServer) {
  Reporter reporter;
  Report report;
  int snaps = 0;
  const auto report_for = [&](int frames) {
    for (; frames > 0; --frames) {
      pass_frame();
      report.position.x += report.velocity_mm_s.x * static_cast<int32_t>(frame_ms) / 1'000;
      if (const auto placed = reporter.update(client, {}, report, now_ms)) {
        report.position = *placed;
        ++snaps;
      }
    }
  };
  report_for(100);
  EXPECT_EQ(received.size(), 1);
  report.velocity_mm_s.x = 3'000;
  report_for(125);
  report.velocity_mm_s.x = 0;
  report_for(30);
  EXPECT_NEAR(static_cast<double>(received.size()), 42, 2);
  ann.motion.position.z = 9'000;
  ++frame_request.epoch;
  report_for(40);
  EXPECT_EQ(snaps, 2);
  EXPECT_EQ(received.back().report->position, ann.motion.position);
  EXPECT_EQ(received.back().epoch, 1);
}

TEST_F(Lagged, OthersAreDrawnEvenlyThroughJitterAndSilence) {
  RenderClock clock;
  const auto drawn_z = [&] {
    pass_frame();
    return interpolate(client.replica(), ann.entity, clock.update(client, now_ms))
        ->motion.position.z;
  };
  intent = running.intent;
  int32_t last = 0;
  for (int frame = 0; frame < 400; ++frame) {
    const int32_t z = drawn_z();
    if (frame > 40) {
      ASSERT_NEAR(z - last, 56, 8) << frame;
    }
    last = z;
  }
  ann.motion.position.z += 40'000;
  int jumps = 0;
  for (int frame = 0; frame < 60; ++frame) {
    const int32_t z = drawn_z();
    jumps += z - last > 1'000 ? 1 : 0;
    last = z;
  }
  EXPECT_EQ(jumps, 1);
}

TEST(Blend, TurnsTheShorterWayRound) {
  const Moment from{.motion = {.position = {0, 0, 100}, .yaw = 65'436}, .pose = {.head = -100}};
  const Moment to{.motion = {.position = {50, 0, 0}, .yaw = 400}, .pose = {.head = 400}};
  const Moment between = blend(from, to, 20);
  EXPECT_EQ(between.motion.position, (Vec3{20, 0, 60}));
  EXPECT_EQ(between.motion.yaw, 100);
  EXPECT_EQ(between.pose.head, 100);
}

}  // namespace
}  // namespace troupe::test
