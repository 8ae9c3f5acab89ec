#include "server/app/backup_schedule.h"

#include <chrono>
#include <set>
#include <thread>

#include "server/store/sqlite/sqlite_store.h"
#include "tests/support/matchers.h"
#include "tests/support/paths.h"

namespace troupe::test {
namespace {

using Files = std::set<std::string>;

constexpr int64_t year_ms = int64_t{365} * 24 * 3600 * 1000;
constexpr int64_t today_ms = 1'735'689'600'000;
constexpr const char* older = "troupe-20241230T000000Z.db";
constexpr const char* yesterday = "troupe-20241231T000000Z.db";
constexpr const char* today = "troupe-20250101T000000Z.db";
constexpr const char* next_year = "troupe-20260101T000000Z.db";

bool comes_to_pass(const auto& condition) {
  for (int tries = 0; tries < 2000 && !condition(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return condition();
}

class ScheduledBackups : public testing::Test {
 protected:
  ScheduledBackups() {
    for (const char* name : {older, yesterday}) write_file(backups / name, "");
  }

  Files files() const {
    Files names;
    for (const auto& entry : std::filesystem::directory_iterator(backups.path()))
      names.insert(entry.path().filename());
    return names;
  }

  TempDir data;
  TempDir backups;
  std::unique_ptr<Store> store = must(open_store(data.path()));
  BackupSettings settings{.every_s = 3600, .keep = 2, .folder = backups.path()};
};

TEST_F(ScheduledBackups, OneNamedForTheFuturePutsNoneOffAndKeepsNoPlace) {
  write_file(backups / next_year, "");
  const BackupSchedule schedule(data.path(), settings, {.wall_ms = today_ms});
  EXPECT_TRUE(comes_to_pass([&] { return files() == Files{yesterday, today}; }));
  EXPECT_EQ(schedule.status().newest_s, today_ms / 1000);
}

TEST_F(ScheduledBackups, NoneIsDeletedUntilTheClockIsBelieved) {
  BackupSchedule schedule(data.path(), settings,
                          {.wall_ms = today_ms + year_ms, .settled_ms = today_ms});
  ASSERT_TRUE(comes_to_pass([&] { return schedule.status().newest_s > today_ms / 1000; }));
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  EXPECT_EQ(files(), (Files{older, yesterday, next_year}));

  schedule.tick({.wall_ms = today_ms});
  EXPECT_EQ(schedule.status().newest_s, today_ms / 1000);
  EXPECT_TRUE(comes_to_pass([&] { return files() == Files{yesterday, next_year}; }));
}

}  // namespace
}  // namespace troupe::test
