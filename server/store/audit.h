#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "server/store/store.h"

namespace troupe {

struct AuditReport {
  uint64_t items = 0;
  uint64_t characters = 0;
  uint64_t ledger_rows = 0;
  std::vector<std::string> problems;  // a printable line each, and a bounded number of each kind

  bool ok() const { return problems.empty(); }
};

// Proves one snapshot of the database against its ledger. It only reads, so a server may be
// running. The refusal is for a database that is missing or cannot be opened.
Result<AuditReport> audit_folder(const std::filesystem::path& data_folder);

// For a store that open_store or open_memory_store gave, on the thread that uses it.
Result<AuditReport> audit_store(Store& store);

namespace storage {
class Database;
AuditReport audit_database(Database& db);
}  // namespace storage

}  // namespace troupe
