#include "server/authoring/load.h"
#include "tests/unit/engine/rig.h"

namespace troupe::test {
namespace {

// After a stop of over 30 s the wall clock is in doubt, and that is when zones open.
class ScriptTimers : public Rig {
 protected:
  void restart_an_hour_later() {
    join("Ann");
    shut_down();
    std::vector<SourceFile> files = builtin_files();
    files.push_back({"scripts/bell.lua", R"(
      troupe.timer("bell", function(_, seconds) print(seconds) end)
      troupe.on("zone_opened", function(e)
        for _, seconds in ipairs(e.zone == "village" and { 2, 40 } or {}) do
          troupe.run { op = "schedule", zone = e.zone, timer = "bell", seconds = seconds, args = seconds }
        end
      end))"});
    pack = load_content(files).pack.value();
    options.script_log = [this](bool /*is_error*/, const std::string& /*line*/) { ++rung; };
    now.wall_ms += hour_ms;
    start();
  }

  void expect_each_on_time(Tick waited) {
    for (const auto& [second, count] : {std::pair(3, 1), std::pair(39, 1), std::pair(41, 2)}) {
      wait(seconds(second) - std::exchange(waited, seconds(second)));
      EXPECT_EQ(rung, count) << "after " << second << " s";
    }
  }

  static constexpr int64_t hour_ms = 3'600'000;
  int rung = 0;
};

TEST_F(ScriptTimers, ThoseSetJustAfterALongStopAreNeitherEarlyNorLate) {
  restart_an_hour_later();
  expect_each_on_time(0);
}

TEST_F(ScriptTimers, SoTooIfTheClockWasWrongAndIsSetRight) {
  restart_an_hour_later();
  wait(seconds(1));
  now.wall_ms -= hour_ms;
  expect_each_on_time(seconds(1));
}

}  // namespace
}  // namespace troupe::test
