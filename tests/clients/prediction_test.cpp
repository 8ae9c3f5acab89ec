#include "shared/replica/prediction.h"

#include <gmock/gmock.h>

#include <iostream>
#include <set>

#include "client_stub/bots/flock.h"
#include "shared/core/geometry.h"
#include "tests/support/programs/programs.h"
#include "tests/support/proxy/proxy.h"
#include "tests/support/village/village.h"

namespace troupe::test {
namespace {

constexpr ProxyOptions far_away{.delay_ms = 150, .jitter_ms = 40};
constexpr int64_t frame_ms = 16;
// The predictor's margin covers less than this of a stall of the machine itself.
constexpr int64_t stall_ms = 40;

// A game's render loop.
class Player {
 public:
  Player(const std::string& address, const std::string& name, const std::string& template_key = {})
      : client_(flock_.join({.address = address,
                             .client = {.guest_secret = "the guest secret of " + name,
                                        .name = name,
                                        .create = Creation{template_key}}})) {}

  // Gives how the character is drawn on the last of the frames.
  Motion hold(const Intent& intent, int frames) {
    Motion drawn;
    for (int frame = 0; frame < frames; ++frame) {
      const int64_t began_ms = Connection::now_ms();
      flock_.run_for(frame_ms);
      const int64_t now_ms = Connection::now_ms();
      drawn = predictor_.update(client_, {intent}, now_ms).value().moment.motion;
      speeds_.insert(drawn.speed_mm_s);
      stalled_ = stalled_ || Connection::now_ms() - began_ms > frame_ms + stall_ms;
    }
    return drawn;
  }

  // As a game with its own physics: runs east at this share of the speed that it knows it has.
  void report_running(int32_t percent, int frames) {
    for (int frame = 0; frame < frames; ++frame) {
      const int64_t began_ms = Connection::now_ms();
      flock_.run_for(frame_ms);
      const int64_t now_ms = Connection::now_ms();
      const Replica& replica = client_.replica();
      const int32_t speed_mm_s = percent *
                                 speed_limit_mm_s(replica.content()->rules, {}, Gait::run,
                                                  {.speed_percent = replica.speed_percent()}) /
                                 100;
      body_.x += static_cast<int32_t>(speed_mm_s * (now_ms - began_ms) / 1000);
      body_ = reporter_.update(client_, {}, {body_, {speed_mm_s, 0, 0}}, now_ms).value_or(body_);
      speeds_.insert(speed_mm_s);
    }
  }
  void cast(const std::string& spell) { client_.request(cmd::Cast{spell}).value(); }
  void ride(const std::string& name) {
    client_.request(cmd::Ride{client_.replica().find(name)->entity}).value();
  }
  // Since it was last asked.
  size_t times_put_back() {
    const std::vector<Notice> notices = client_.take_notices();
    return std::count_if(notices.begin(), notices.end(),
                         [](const Notice& notice) { return notice.kind == "corrected"; });
  }

  const std::set<int32_t>& speeds() const { return speeds_; }
  Vec3 confirmed() const { return bots::own_state(client_).motion.position; }
  uint64_t corrections() const { return predictor_.corrections(); }
  int64_t rtt_ms() const { return client_.rtt_ms(); }
  bool stalled() const { return stalled_; }

 private:
  bots::Flock flock_{patience.count()};
  Client& client_;
  Predictor predictor_;
  Reporter reporter_;
  Vec3 body_;
  std::set<int32_t> speeds_;  // that it has moved at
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

TEST(Prediction, AFarDriverSteersAtOnceAndIsNotCorrected) {
  const TempDir content;
  for (const SourceFile& file : example_files("saltmarsh"))
    write_file(content / file.path, file.text);
  write_file(content / "scripts/hire.lua", R"(troupe.on("joined", function(e)
    troupe.run { op = "spawn", template = "cart", zone = "town", name = "Cart of " .. e.character }
  end))");
  const ServerProgram server({"--content", content.path().string()});
  const Proxy proxy(server.port(), far_away);
  for (int attempt = 1; attempt <= 8; ++attempt) {
    const std::string name = fmt::format("Ann {}", attempt);
    Player ann(proxy.address(), name);
    ann.hold({}, 10);
    ann.ride("Cart of " + name);
    const Vec3 start = ann.hold({}, 60).position;
    EXPECT_EQ(start, (Vec3{0, 900, 800}));
    const uint64_t before = ann.corrections();
    EXPECT_GT(ann.hold(run_towards(0), 3).position.z, start.z);
    for (int turn = 1; turn <= 20; ++turn) ann.hold(run_towards(47 * turn), 3 + turn % 11);
    const Vec3 end = ann.hold({}, 60).position;
    if (ann.corrections() > before && ann.stalled()) {
      std::cout << "the machine stalled, so this attempt says nothing\n";
      continue;
    }
    EXPECT_EQ(ann.corrections(), before);
    EXPECT_EQ(end, ann.confirmed());
    return;
  }
  FAIL() << "Every attempt was corrected.";
}

// The keep, with a spell on oneself for each change of speed. Each wears off within a test.
class Speeds : public testing::Test {
 protected:
  static Words content_flags(const TempDir& folder) {
    for (const SourceFile& file : keep_files(R"(
[effect]
dash = { duration = 1, modifiers = [{ attribute = "speed", percent = 50 }] }
limp = { duration = 1, modifiers = [{ attribute = "speed", percent = -50 }] }
daze = { duration = 1, tags = ["stunned"] }
[verb]
dash = { kind = "cast", at_once = true, effect = "dash" }
limp = { kind = "cast", at_once = true, effect = "limp" }
daze = { kind = "cast", at_once = true, effect = "daze" }
haste = { kind = "cast", at_once = true, effect = "haste" }
[template.rider]
body = "human"
zone = "moor")")) {
      write_file(folder / file.path, file.text);
    }
    return {"--content", folder.path().string()};
  }

  static constexpr int two_seconds = 2000 / frame_ms;
  TempDir content;
  ServerProgram server{content_flags(content)};
  Proxy proxy{server.port(), far_away};
};

TEST_F(Speeds, APredictingPlayerIsCorrectedAtMostOnceForEachChange) {
  for (int attempt = 1; attempt <= 4; ++attempt) {
    Player ann(proxy.address(), fmt::format("Ann {}", attempt), "knight");
    ann.hold({}, 10);
    ann.hold(run_towards(90), 30);
    std::vector<uint64_t> corrections;
    for (const char* spell : {"dash", "limp", "daze"}) {
      const uint64_t before = ann.corrections();
      ann.cast(spell);
      EXPECT_EQ(ann.hold(run_towards(90), two_seconds).speed_mm_s, 3500) << "after " << spell;
      corrections.push_back(ann.corrections() - before);
    }
    const Vec3 end = ann.hold({}, 60).position;
    // Each spell makes two changes: it starts, and it ends.
    const auto at_most_two = testing::Each(testing::Le(2U));
    if (!testing::Value(corrections, at_most_two) && ann.stalled()) {
      std::cout << "the machine stalled, so this attempt says nothing\n";
      continue;
    }
    EXPECT_THAT(corrections, at_most_two);
    EXPECT_THAT(ann.speeds(), testing::ElementsAre(0, 1750, 3500, 5250));
    EXPECT_EQ(end, ann.confirmed());
    return;
  }
  FAIL() << "Every attempt was corrected too often.";
}

TEST_F(Speeds, AReportedZoneLetsHonestChangesThroughAndCatchesACheat) {
  Player ann(proxy.address(), "Ann", "rider");
  ann.report_running(100, 30);
  ann.cast("limp");
  ann.report_running(100, two_seconds);
  ann.cast("haste");
  // Long enough to use up the credit for lag, were the haste not allowed for.
  ann.report_running(100, 3 * two_seconds);
  EXPECT_THAT(ann.speeds(), testing::ElementsAre(1750, 3500, 5250));
  EXPECT_EQ(ann.times_put_back(), 0U);

  ann.cast("daze");
  ann.report_running(100, two_seconds);
  EXPECT_EQ(ann.times_put_back(), 1U);

  ann.report_running(300, two_seconds);
  EXPECT_GE(ann.times_put_back(), 1U);
}

}  // namespace
}  // namespace troupe::test
