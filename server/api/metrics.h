#pragma once

#include <atomic>
#include <cstdint>

#include "server/api/call.h"
#include "server/transport/game_port.h"

namespace troupe::api {

// Written by the thread that makes scheduled backups.
struct BackupStatus {
  int64_t interval_s = 0;             // 0 if none are scheduled
  std::atomic<int64_t> newest_s = 0;  // since 1970
  std::atomic<uint64_t> failures = 0;
};

// Answers in Prometheus's text format. Both arguments must outlive the job.
Job report_metrics(GamePort& port, const BackupStatus& backups);

}  // namespace troupe::api
