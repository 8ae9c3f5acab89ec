#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "server/store/sql.h"

namespace troupe::storage {

// Script N takes a database from format N to N + 1. A released script never changes.
using Migrations = std::span<const std::string_view>;
Migrations migrations();

// 0 for an empty database. Fails for one that is another program's, or newer than `known`.
size_t format_of(Database& db, Migrations known);

// In one transaction.
void migrate(Database& db, Migrations known);

// The one row of the `progress` table.
struct Progress {
  uint64_t last_batch = 0;
  uint64_t next_id = 1;
  uint64_t next_ledger_id = 1;
  uint64_t pruned_through = 0;
};
Progress read_progress(Database& db);
void write_progress(Database& db, const Progress& progress);

}  // namespace troupe::storage
