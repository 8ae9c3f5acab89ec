#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <thread>

#include "server/api/metrics.h"
#include "server/app/settings.h"

namespace troupe {

// In `backup-dir`. Empty if there is no schedule, or it has made none there.
std::filesystem::path newest_backup(const BackupSettings& settings);

// Backs the database up on a thread of its own, and keeps the newest few. The schedule follows the
// files, so restarts neither skip a backup nor add one. Destroying it abandons one under way.
class BackupSchedule {
 public:
  BackupSchedule(std::filesystem::path data_folder, const BackupSettings& settings,
                 const Clocks& now);
  ~BackupSchedule();
  BackupSchedule(const BackupSchedule&) = delete;
  BackupSchedule& operator=(const BackupSchedule&) = delete;

  // With the world's clocks. Files are named by them, and none is deleted while they are in doubt.
  void tick(const Clocks& now);
  const api::BackupStatus& status() const { return status_; }

 private:
  using Clock = std::chrono::steady_clock;

  void run();
  // False if it is stopping.
  bool sleep_until(Clock::time_point until);
  Result<> make_backup(int64_t now_s);
  Result<> prune(int64_t just_made_s);

  std::filesystem::path data_folder_;
  std::filesystem::path folder_;
  size_t keep_;
  api::BackupStatus status_;
  std::atomic<int64_t> now_s_;
  std::atomic<bool> clock_in_doubt_;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::condition_variable stop_;
  std::thread thread_;
};

}  // namespace troupe
