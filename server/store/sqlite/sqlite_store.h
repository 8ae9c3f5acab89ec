#pragma once

#include <filesystem>
#include <functional>

#include "server/store/store.h"

namespace troupe {

struct StoreOptions {
  int64_t ledger_retention_ms = 0;  // 0 keeps it for good
  uint64_t max_bytes = 0;           // past this the database acts as a full disk; 0 is no limit
  int64_t now_ms = 0;               // the wall clock, for a database that has gone back in time
  std::function<void(const std::string&)> warn;  // of that
  // The newest backup on the schedule, if any. A blank world's would soon rotate the real ones out.
  std::filesystem::path backup;
  std::function<int64_t()> clock;  // for leases, in a simulator
};

// Makes the folder and the database if need be, locks the folder and migrates. The refusal is one
// line for an operator.
Result<std::unique_ptr<Store>> open_store(const std::filesystem::path& data_folder,
                                          const StoreOptions& options = {});

// The same logic without a disk, for one thread.
Result<std::unique_ptr<Store>> open_memory_store(const StoreOptions& options = {});

// It only reads, so a server may be running. The refusal is for a database that is missing or
// cannot be opened.
Result<AuditReport> audit_folder(const std::filesystem::path& data_folder);

}  // namespace troupe
