#pragma once

#include <atomic>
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
                 int64_t wall_ms);
  ~BackupSchedule();
  BackupSchedule(const BackupSchedule&) = delete;
  BackupSchedule& operator=(const BackupSchedule&) = delete;

  // Files are named and rotated by the time, so it comes from a clock that does not jump.
  void set_time(int64_t wall_ms) { now_s_ = wall_ms / 1000; }
  const api::BackupStatus& status() const { return status_; }

 private:
  void run();
  Result<> back_up_and_prune(int64_t now_s);

  std::filesystem::path data_folder_;
  std::filesystem::path folder_;
  size_t keep_;
  api::BackupStatus status_;
  std::atomic<int64_t> now_s_;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::condition_variable stop_;
  std::thread thread_;
};

}  // namespace troupe
