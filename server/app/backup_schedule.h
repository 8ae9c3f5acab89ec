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

  void watch_for_hang(int64_t steady_ms);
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
  std::atomic<bool> sleeping_;
  std::atomic<uint64_t> wakings_ = 1;  // the thread's start is the first
  // Only `tick` uses these three.
  uint64_t seen_wakings_ = 0;
  int64_t busy_since_ms_ = 0;
  int64_t patience_s_ = 0;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::condition_variable stop_;
  std::thread thread_;
};

}  // namespace troupe
