#include "server/app/backup_schedule.h"

#include <algorithm>
#include <array>
#include <ctime>
#include <map>
#include <utility>

#include "server/store/sqlite/backup.h"
#include "shared/core/thread_name.h"

namespace troupe {
namespace {

namespace fs = std::filesystem;

constexpr const char* name_format = "troupe-%Y%m%dT%H%M%SZ.db";
constexpr int64_t retry_s = 60;
constexpr int64_t longest_patience_s = 60;
constexpr std::chrono::milliseconds doubt_poll{100};

std::string name_for(time_t at) {
  tm parts{};
  gmtime_r(&at, &parts);
  std::array<char, 64> name{};
  return {name.data(), strftime(name.data(), name.size(), name_format, &parts)};
}

struct Listing {
  std::map<int64_t, fs::path> backups;  // by when they were made
  std::vector<fs::path> leftovers;      // of backups that a crash cut short
  std::vector<fs::path> unsound;
};

// Only files that the schedule itself names count, so nothing else in the folder is ever deleted.
Listing list(const fs::path& folder) {
  Listing listing;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    tm parts{};
    const char* rest = strptime(name.c_str(), name_format, &parts);
    if (rest == nullptr) continue;
    if (*rest == '\0') listing.backups[timegm(&parts)] = entry->path();
    if (name.ends_with(".partial")) listing.leftovers.push_back(entry->path());
    if (rest == unsound_suffix) listing.unsound.push_back(entry->path());
  }
  return listing;
}

}  // namespace

fs::path newest_backup(const BackupSettings& settings) {
  const Listing found = settings.every_s > 0 ? list(settings.folder) : Listing{};
  return found.backups.empty() ? fs::path() : found.backups.rbegin()->second;
}

BackupSchedule::BackupSchedule(fs::path data_folder, const BackupSettings& settings,
                               const Clocks& now)
    : data_folder_(std::move(data_folder)),
      folder_(settings.folder.empty() ? data_folder_ / "backups" : fs::path(settings.folder)),
      keep_(settings.keep),
      status_{.interval_s = settings.every_s},
      now_s_(now.wall_ms / 1000),
      clock_in_doubt_(now.settled_ms.has_value()),
      sleeping_(settings.every_s == 0) {
  if (settings.every_s > 0)
    thread_ = std::thread([this] {
      name_this_thread("backup");
      run();
    });
}

BackupSchedule::~BackupSchedule() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  stop_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void BackupSchedule::tick(const Clocks& now) {
  const int64_t now_s = now.wall_ms / 1000;
  now_s_ = now_s;
  clock_in_doubt_ = now.settled_ms.has_value();
  // The clock has gone back, and a time in the future would hide that backups are overdue.
  if (int64_t newest_s = status_.newest_s; newest_s > now_s)
    status_.newest_s.compare_exchange_strong(newest_s, now_s);
  watch_for_hang(now.steady_ms);
}

// On the caller's thread, since one that hangs can say nothing itself.
void BackupSchedule::watch_for_hang(int64_t steady_ms) {
  const uint64_t wakings = wakings_;
  if (std::exchange(seen_wakings_, wakings) != wakings || sleeping_) {
    busy_since_ms_ = steady_ms;
    patience_s_ = std::min(status_.interval_s, longest_patience_s);
  } else if (steady_ms - busy_since_ms_ >= patience_s_ * 1000) {
    log(Severity::warning, "the scheduled backup to {} has not ended after {} s", folder_.string(),
        patience_s_);
    patience_s_ *= 2;
  }
}

bool BackupSchedule::sleep_until(Clock::time_point until) {
  std::unique_lock lock(mutex_);
  sleeping_ = true;
  const bool stops = stop_.wait_until(lock, until, [this] { return stopping_.load(); });
  ++wakings_;
  sleeping_ = false;
  return !stops;
}

void BackupSchedule::run() {
  using std::chrono::seconds;
  // A name in the future says nothing of when its backup was made.
  const int64_t started_s = now_s_;
  for (const auto& [made_s, file] : list(folder_).backups) {
    if (made_s <= started_s) status_.newest_s = made_s;
  }
  auto due = Clock::now() +
             seconds(std::max<int64_t>(status_.newest_s + status_.interval_s - started_s, 0));
  while (sleep_until(due)) {
    const int64_t made_s = now_s_;
    Result<> done = make_backup(made_s);
    due = Clock::now() + seconds(status_.interval_s);
    while (done && clock_in_doubt_ && Clock::now() < due) {
      if (!sleep_until(Clock::now() + doubt_poll)) return;
    }
    if (done && !clock_in_doubt_) done = prune(made_s);
    if (done || stopping_) continue;
    due = Clock::now() + seconds(std::min(status_.interval_s, retry_s));
    ++status_.failures;
    log(Severity::error, "the scheduled backup failed: {}", done.error().message);
  }
}

Result<> BackupSchedule::make_backup(int64_t now_s) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error)
    return refuse(Error::storage_unavailable, "Cannot make {}: {}.", folder_.string(),
                  error.message());
  const Listing earlier = list(folder_);
  for (const fs::path& leftover : earlier.leftovers) fs::remove(leftover, error);

  const fs::path file = folder_ / name_for(now_s);
  const Result<uint64_t> bytes = back_up(data_folder_, file, &stopping_);
  // Only the newest copy of a database that fails its audit is kept.
  if (const fs::path newest = file.string().append(unsound_suffix); fs::exists(newest, error)) {
    for (const fs::path& older : earlier.unsound) {
      if (older != newest) fs::remove(older, error);
    }
  }
  TROUPE_TRY(bytes);
  status_.newest_s = now_s;
  log(Severity::info, "backed up {} bytes to {}", *bytes, file.string());
  return {};
}

// Those named for the future go first, or they would keep their places until that time came.
Result<> BackupSchedule::prune(int64_t just_made_s) {
  std::map<int64_t, fs::path> others = list(folder_).backups;
  others.erase(just_made_s);
  while (others.size() >= keep_) {
    const auto future = others.upper_bound(now_s_);
    const fs::path oldest =
        others.extract(future != others.end() ? future : others.begin()).mapped();
    std::error_code error;
    fs::remove(oldest, error);
    if (error)
      return refuse(Error::storage_unavailable, "Cannot remove {}: {}.", oldest.string(),
                    error.message());
  }
  return {};
}

}  // namespace troupe
