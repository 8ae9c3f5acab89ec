#pragma once

#include "server/store/sqlite/sql.h"

namespace troupe::sqlite {

inline constexpr size_t current_format = 2;

// Apart from other failures, so that it is never taken for damage and mended.
struct NewerFormat : Failure {
  explicit NewerFormat(const std::string& message)
      : Failure(message, WriteFailure::Kind::rejected) {}
};

// 0 for an empty database. Fails for one that is another program's, or newer than this one.
size_t format_of(Database& db);

// In one transaction.
void migrate(Database& db);

// The one row of the `progress` table.
struct Progress {
  uint64_t next_id = 1;
  uint64_t next_ledger_id = 1;
  uint64_t pruned_through = 0;
};
Progress read_progress(Database& db);
void write_progress(Database& db, const Progress& progress);

}  // namespace troupe::sqlite
