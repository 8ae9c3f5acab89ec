#include "server/app/backup_schedule.h"

#include <algorithm>
#include <array>
#include <ctime>
#include <map>

#include "server/store/sqlite/backup.h"

namespace troupe {
namespace {

namespace fs = std::filesystem;

constexpr const char* name_format = "troupe-%Y%m%dT%H%M%SZ.db";
constexpr int64_t retry_s = 60;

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
                               int64_t wall_ms)
    : data_folder_(std::move(data_folder)),
      folder_(settings.folder.empty() ? data_folder_ / "backups" : fs::path(settings.folder)),
      keep_(settings.keep),
      status_{.interval_s = settings.every_s},
      now_s_(wall_ms / 1000) {
  if (settings.every_s > 0) thread_ = std::thread([this] { run(); });
}

BackupSchedule::~BackupSchedule() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  stop_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void BackupSchedule::run() {
  if (const Listing found = list(folder_); !found.backups.empty())
    status_.newest_s = found.backups.rbegin()->first;
  // A clock that was set back must not put the next one off.
  int64_t wait_s = std::min(status_.newest_s + status_.interval_s - now_s_, status_.interval_s);
  while (true) {
    std::unique_lock lock(mutex_);
    if (stop_.wait_for(lock, std::chrono::seconds(std::max<int64_t>(wait_s, 0)),
                       [this] { return stopping_.load(); }))
      return;
    lock.unlock();
    const Result<> done = back_up_and_prune(now_s_);
    wait_s = done ? status_.interval_s : std::min(status_.interval_s, retry_s);
    if (done || stopping_) continue;
    ++status_.failures;
    log(Severity::error, "the scheduled backup failed: {}", done.error().message);
  }
}

Result<> BackupSchedule::back_up_and_prune(int64_t now_s) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error)
    return refuse(Error::storage_unavailable, "Cannot make {}: {}.", folder_.string(),
                  error.message());
  Listing earlier = list(folder_);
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

  earlier.backups.erase(now_s);
  for (; earlier.backups.size() >= keep_; earlier.backups.erase(earlier.backups.begin())) {
    const fs::path& oldest = earlier.backups.begin()->second;
    fs::remove(oldest, error);
    if (error)
      return refuse(Error::storage_unavailable, "Cannot remove {}: {}.", oldest.string(),
                    error.message());
  }
  return {};
}

}  // namespace troupe
