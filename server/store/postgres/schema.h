#pragma once

#include "server/store/sql/progress.h"

namespace troupe::postgres {

// 0 if the connection's schema has no tables. Fails if they are another program's, or newer.
size_t format_of(sql::Database& db);

// Inside a transaction, which keeps others from migrating until it ends. Gives the format it had.
size_t migrate(sql::Database& db);

// A restore or a promotion may have lost commits, and shows as another cluster, table or timeline.
// If this is not the database that was last opened, it begins a new epoch of ids, and gives true.
bool go_on_from_copy(sql::Database& db, int64_t now_ms);
// Makes that happen at the next opening.
void mark_as_copy(sql::Database& db);

}  // namespace troupe::postgres
