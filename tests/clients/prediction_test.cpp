#include "shared/replica/prediction.h"

#include <gmock/gmock.h>

#include <iostream>

#include "client_stub/bots/flock.h"
#include "shared/core/geometry.h"
#include "tests/support/programs/programs.h"
#include "tests/support/proxy/proxy.h"

namespace troupe::test {
namespace {

constexpr ProxyOptions far_away{.delay_ms = 150, .jitter_ms = 40};
constexpr int64_t frame_ms = 16;
// The predictor's margin covers less than this of a stall of the machine itself.
constexpr int64_t stall_ms = 40;

// A game's render loop.
class Player {
 public:
  Player(const std::string& address, const std::string& name)
      : client_(flock_.join({.address = address,
                             .client = {.guest_secret = "the guest secret of " + name,
                                        .name = name,
                                        .create = Creation{}}})) {}

  // Gives how the character is drawn on the last of the frames.
  Motion hold(const Intent& intent, int frames) {
    Motion drawn;
    for (int frame = 0; frame < frames; ++frame) {
      const int64_t began_ms = Connection::now_ms();
      flock_.run_for(frame_ms);
      const int64_t now_ms = Connection::now_ms();
      drawn = predictor_.update(client_, {intent}, now_ms).value().moment.motion;
      stalled_ = stalled_ || Connection::now_ms() - began_ms > frame_ms + stall_ms;
    }
    return drawn;
  }

  Vec3 confirmed() const { return bots::own_state(client_).motion.position; }
  uint64_t corrections() const { return predictor_.corrections(); }
  int64_t rtt_ms() const { return client_.rtt_ms(); }
  bool stalled() const { return stalled_; }

 private:
  bots::Flock flock_{patience.count()};
  Client& client_;
  Predictor predictor_;
  bool stalled_ = false;
};

Intent run_towards(int degrees) {
  const Angle heading = angle_from_degrees(degrees);
  return {heading, heading, Gait::run, full_speed};
}

TEST(Prediction, AFarPlayerMovesAtOnceAndIsNotCorrectedOnOpenGround) {
  const ServerProgram server;
  const Proxy proxy(server.port(), far_away);
  for (int attempt = 1; attempt <= 8; ++attempt) {
    Player ann(proxy.address(), fmt::format("Ann {}", attempt));
    const Vec3 start = ann.hold({}, 10).position;
    EXPECT_GE(ann.rtt_ms(), 2 * far_away.delay_ms);

    const Motion first = ann.hold(run_towards(90), 1);
    EXPECT_EQ(first.speed_mm_s, 3500);
    // A frame on the very millisecond of a tick has covered none of its step yet.
    EXPECT_GT(ann.hold(run_towards(90), 1).position.x, std::max(start.x, first.position.x));
    for (int turn = 1; turn <= 30; ++turn) ann.hold(run_towards(90 + 47 * turn), 3 + turn % 11);
    ann.hold(run_towards(0), 40);
    const Vec3 end = ann.hold({}, 60).position;
    if (ann.corrections() > 0 && ann.stalled()) {
      std::cout << "the machine stalled, so this attempt says nothing\n";
      continue;
    }
    EXPECT_EQ(ann.corrections(), 0);
    EXPECT_EQ(end, ann.confirmed());
    EXPECT_GT(ground_distance_mm(start, end), 500);
    return;
  }
  FAIL() << "Every attempt was corrected.";
}

}  // namespace
}  // namespace troupe::test
