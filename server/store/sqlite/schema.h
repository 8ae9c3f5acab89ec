#pragma once

#include "server/store/sql/progress.h"
#include "server/store/sqlite/database.h"
#include "server/store/store.h"

namespace troupe::sqlite {

using sql::current_format;

// 0 for an empty database. Fails for one that is another program's, or newer than this one.
size_t format_of(Database& db);

// In one transaction.
void migrate(Database& db);

// SQLite's own checks, and then those of the rows. It needs no migration first.
AuditReport audit_file(Database& db);

}  // namespace troupe::sqlite
