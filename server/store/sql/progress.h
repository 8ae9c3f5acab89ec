#pragma once

#include "server/store/sql/database.h"

namespace troupe::sql {

// Both stores have the same tables, and number their formats alike.
inline constexpr size_t current_format = 2;

// Apart from other failures, so that it is never taken for damage and mended.
struct NewerFormat : Failure {
  explicit NewerFormat(int64_t format);
};

// The one row of the `progress` table.
struct Progress {
  uint64_t next_id = 1;
  uint64_t next_ledger_id = 1;
  uint64_t pruned_through = 0;
};
Progress read_progress(Database& db);

// Whoever takes ids holds this lock until it commits. So the ledger's rows become visible in the
// order of their ids, and a reader of `id > cursor` misses none, as it would with a sequence. That
// makes commits take turns, so take it as late as possible.
Progress lock_ids(Database& db);
void write_ids(Database& db, const Progress& progress);

uint64_t next_free_id(const Progress& progress);

// For a database that has gone back in time. Its ids go on from far ahead, so that none that was
// given out in the lost time names something else. `known_free_id` is from any later copy.
void begin_epoch(Database& db, uint64_t known_free_id, int64_t now_ms);

}  // namespace troupe::sql
