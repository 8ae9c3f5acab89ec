// What reads a database, on a connection that it is lent.
#pragma once

#include "server/store/sql/database.h"
#include "server/store/store.h"

namespace troupe::sql {

std::unique_ptr<Queries> make_queries(Database& db);
StartingState read_starting_state(Database& db);

// A query that gives a row for each fault. Its columns go in place of each "{}" in the message.
struct Check {
  std::string message;
  std::string query;
};
using Checks = std::vector<Check>;

// Inside a transaction. It reads an older format as it is. `first` are the store's own checks.
AuditReport audit_rows(Database& db, const std::function<size_t()>& read_format,
                       const Checks& first = {});

}  // namespace troupe::sql
