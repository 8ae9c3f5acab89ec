#include "server/store/postgres/postgres_store.h"

#include "server/store/postgres/copy.h"
#include "server/store/postgres/schema.h"
#include "server/store/postgres/writer.h"
#include "server/store/sql/readers.h"
#include "server/store/sqlite/data_folder.h"

namespace troupe::postgres {
namespace {

namespace fs = std::filesystem;

AuditReport audit_at(const std::string& url) {
  Connection db(url, Connection::Use::bulk);
  const sql::Transaction snapshot(db, sql::Database::Access::read);
  const size_t format = format_of(db);
  if (format == 0) sql::fail("it is empty, not a Troupe database");
  return sql::audit_rows(db, [format] { return format; });
}

// `verb` is what could not be done to the database.
template <class Work>
auto guarded_at(const std::string& url, std::string_view verb, Work work) {
  return sql::guarded(fmt::format("cannot {} the database", verb), [&] { return describe(url); })
      .and_then([&](const std::string& place) {
        return sql::guarded(fmt::format("cannot {} {}", verb, place), work);
      });
}

// Its own connection serves the queries. Each writer has another.
class PostgresStore final : public Store {
 public:
  PostgresStore(const std::string& url, const fs::path& folder, const StoreOptions& options)
      : url_(url), ledger_retention_ms_(options.ledger_retention_ms), lock_(folder) {
    const bool has_moved = sqlite::has_moved(folder);
    if (!has_moved && fs::exists(folder / sqlite::database_name)) {
      sql::fail("{} has a world of its own. Move it with `troupe migrate`, or use another folder",
                folder.string());
    }
    // Without a lock's timeout, since another server may be migrating.
    Connection db(url, Connection::Use::bulk);
    sql::Transaction transaction(db, sql::Database::Access::write);
    if (migrate(db) == 0 && has_moved) {
      sql::fail(
          "it is empty, but {} shows that this folder's world was in one. Restore it, or for "
          "a new world use an empty folder",
          (folder / sqlite::moved_name).string());
    }
    transaction.commit();
    if (go_on_from_copy(db, options.now_ms) && options.warn) {
      options.warn(
          "the database has been restored, copied or promoted since a server last started on it. "
          "Ids go on from a new epoch, in case it has lost commits");
    }
    sql::refresh_skeletons(db);
    if (!has_moved) sqlite::note_move(folder, describe(url));
  }

  Result<std::unique_ptr<Writer>> open_writer(const std::string& name) override {
    return guarded_at(url_, "open", [&]() -> std::unique_ptr<Writer> {
      return std::make_unique<PostgresWriter>(
          std::make_unique<Connection>(url_, Connection::Use::serve), name, ledger_retention_ms_);
    });
  }

  Queries& queries() override { return *queries_; }

  Result<AuditReport> audit() override { return audit_postgres(url_); }

 private:
  std::string url_;
  int64_t ledger_retention_ms_;
  sqlite::FolderLock lock_;
  Connection db_{url_, Connection::Use::serve};
  std::unique_ptr<Queries> queries_ = sql::make_queries(db_);
};

}  // namespace
}  // namespace troupe::postgres

namespace troupe {

Result<std::unique_ptr<Store>> open_postgres_store(const std::string& url,
                                                   const std::filesystem::path& data_folder,
                                                   const StoreOptions& options) {
  return postgres::guarded_at(url, "open", [&]() -> std::unique_ptr<Store> {
    return std::make_unique<postgres::PostgresStore>(url, data_folder, options);
  });
}

Result<AuditReport> audit_postgres(const std::string& url) {
  return postgres::guarded_at(url, "audit", [&] { return postgres::audit_at(url); });
}

Result<AuditReport> migrate_to_postgres(const std::filesystem::path& data_folder,
                                        const std::string& url) {
  return postgres::guarded_at(
      url, fmt::format("migrate {} to", (data_folder / sqlite::database_name).string()),
      [&] { return postgres::copy_world(data_folder, url); });
}

}  // namespace troupe
