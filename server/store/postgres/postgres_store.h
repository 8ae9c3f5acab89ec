#pragma once

#include "server/store/sqlite/sqlite_store.h"

// `url` is as libpq takes it. No refusal shows its password.
namespace troupe {

// Makes or migrates the tables. The folder is for the server's own files: it is locked, and notes
// where its world is, so that a start with the wrong setting serves no blank or stale one.
Result<std::unique_ptr<Store>> open_postgres_store(const std::string& url,
                                                   const std::filesystem::path& data_folder,
                                                   const StoreOptions& options = {});

// It only reads, so servers may be running.
Result<AuditReport> audit_postgres(const std::string& url);

// Copies a stopped SQLite world into an empty database, in one transaction, which commits only if
// the copy passes its audit. The folder's database stays as it is.
Result<AuditReport> migrate_to_postgres(const std::filesystem::path& data_folder,
                                        const std::string& url);

}  // namespace troupe
