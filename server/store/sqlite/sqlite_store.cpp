#include "server/store/sqlite/sqlite_store.h"

#include "server/store/sql/progress.h"
#include "server/store/sql/readers.h"
#include "server/store/sqlite/data_folder.h"
#include "server/store/sqlite/lost_commits.h"
#include "server/store/sqlite/schema.h"
#include "server/store/sqlite/writer.h"

namespace troupe::sqlite {
namespace {

namespace fs = std::filesystem;

// Before the lock, which makes a file.
fs::path checked(const fs::path& folder, const StoreOptions& options) {
  check_not_moved(folder);
  check_no_world_is_lost(folder, options.backup);
  return folder;
}

// An older format is read in its own way only by its migration, which runs after a copy is made.
void check_readable(Database& db, size_t format) {
  sql::read_progress(db);
  if (format == current_format) sql::read_starting_state(db);
}

// Its own connection migrates, and then serves the queries. Each writer has another.
class SqliteStore final : public Store {
 public:
  SqliteStore(const fs::path& folder, const StoreOptions& options)
      : options_(options),
        lock_(std::in_place, checked(folder, options)),
        file_(fs::absolute(folder / database_name)),
        lost_commits_(count_lost_commits(file_, options.now_ms)) {
    // Nothing is written, not even by closing, until the database is known to be ours and readable.
    db_.checkpoint_on_close(false);
    db_.wait_for_locks(lock_patience_ms);
    const size_t format = format_of(db_);
    if (format > 0) check_readable(db_, format);
    if (format == 0 && CommitCount::read(folder) > 0) {
      fail(
          "it is blank, but {} shows that it held a world. Put its -wal file back, or run "
          "`troupe restore --force`",
          commit_count_name);
    }
    if (format > 0 && format < current_format) {
      const fs::path before = with_suffix(file_, fmt::format(".format-{}", format));
      copy_database(db_, before).move_to(before);
    }
    db_.checkpoint_on_close(true);
    if (Query mode = db_.query("PRAGMA journal_mode = WAL");
        !mode.next_row() || mode.text() != "wal") {
      fail("its file system cannot hold a write-ahead log");
    }
    prepare();
  }

  // Connections to the `memdb` file system share a database by its name.
  explicit SqliteStore(StoreOptions options)
      : options_(std::move(options)),
        file_(fmt::format("file:/{}?vfs=memdb", static_cast<void*>(this))) {
    prepare();
  }

  Result<std::unique_ptr<Writer>> open_writer(const std::string& name) override {
    return guarded("cannot open " + file_.string(), [&]() -> std::unique_ptr<Writer> {
      return std::make_unique<SqliteWriter>(file_, name, options_);
    });
  }

  Queries& queries() override { return *queries_; }

  Result<AuditReport> audit() override {
    return guarded("cannot audit " + file_.string(), [&] { return audit_file(db_); });
  }

 private:
  void go_on_without(uint64_t lost) {
    if (options_.warn) {
      options_.warn(fmt::format(
          "DATA WAS LOST: {} has gone back in time, and lacks the last {} commits, which were "
          "acknowledged. Its -wal file was damaged or removed, or it was replaced by an older "
          "copy. The server goes on without them",
          file_.string(), lost));
    }
    sql::begin_epoch(db_, 0, options_.now_ms);
    CommitCount(file_.parent_path()).write(db_.integer("SELECT commits FROM progress"));
  }

  void prepare() {
    db_.clock = options_.clock;
    db_.run_script("PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY");
    migrate(db_);
    if (lost_commits_ > 0) go_on_without(lost_commits_);
    sql::refresh_skeletons(db_);
    db_.run_script("PRAGMA query_only = ON");
  }

  StoreOptions options_;
  std::optional<FolderLock> lock_;  // before the connection, so that it is let go after it
  fs::path file_;
  uint64_t lost_commits_ = 0;
  Database db_{file_, Database::Access::write};
  std::unique_ptr<Queries> queries_ = sql::make_queries(db_);
};

}  // namespace
}  // namespace troupe::sqlite

namespace troupe {

Result<std::unique_ptr<Store>> open_store(const std::filesystem::path& data_folder,
                                          const StoreOptions& options) {
  return sqlite::guarded("cannot open " + (data_folder / sqlite::database_name).string(), [&] {
    return std::make_unique<sqlite::SqliteStore>(data_folder, options);
  });
}

Result<std::unique_ptr<Store>> open_memory_store(const StoreOptions& options) {
  return sqlite::guarded("cannot open a database in memory",
                         [&] { return std::make_unique<sqlite::SqliteStore>(options); });
}

Result<AuditReport> audit_folder(const std::filesystem::path& data_folder) {
  const std::filesystem::path file = data_folder / sqlite::database_name;
  return sqlite::guarded("cannot audit " + file.string(), [&] {
    sqlite::check_not_moved(data_folder);
    const uint64_t commits = sqlite::CommitCount::read(data_folder);
    sqlite::Reader reader(file);
    AuditReport report = sqlite::audit_file(reader.db);
    sqlite::audit_commits(reader.db, commits, report);
    reader.check_undisturbed();
    return report;
  });
}

}  // namespace troupe
