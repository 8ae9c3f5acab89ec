#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "server/store/store.h"

namespace troupe {

struct StoreOptions {
  int64_t ledger_retention_ms = 0;  // 0 keeps it for good
  uint64_t max_bytes = 0;           // past this the database acts as a full disk; 0 is no limit
};

// Makes the folder and the database if need be, locks the folder and migrates. The refusal is one
// line for an operator.
Result<std::unique_ptr<Store>> open_store(const std::filesystem::path& data_folder,
                                          const StoreOptions& options = {});

// The same logic without a disk.
Result<std::unique_ptr<Store>> open_memory_store(const StoreOptions& options = {});

}  // namespace troupe
