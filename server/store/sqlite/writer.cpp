#include "server/store/sqlite/writer.h"

#include <utility>

#include "server/store/sqlite/data_folder.h"
#include "server/store/sqlite/wipe.h"

namespace troupe::sqlite {
namespace {

constexpr uintmax_t nearly_full_bytes = uintmax_t{16} << 20;
// A checkpoint costs three flushes, and commits wait behind it. So a slow disk gets fewer.
constexpr std::chrono::milliseconds slow_commit{50};
constexpr int commit_times_between_checkpoints = 50;
constexpr std::chrono::seconds longest_between_checkpoints{60};

std::unique_ptr<Database> open_for_writing(const std::filesystem::path& file) {
  auto db = std::make_unique<Database>(file, Database::Access::write);
  db->wait_for_locks(lock_patience_ms);
  db->run_script(
      "PRAGMA foreign_keys = ON;"
      "PRAGMA cache_size = -65536;"         // KiB
      "PRAGMA wal_autocheckpoint = 16384;"  // pages
      "PRAGMA journal_size_limit = 134217728;"
      "PRAGMA secure_delete = ON;"    // see wipe.h
      "PRAGMA temp_store = MEMORY");  // a container may have no folder for temporary files
  return db;
}

}  // namespace

SqliteWriter::SqliteWriter(const std::filesystem::path& file, std::string name,
                           const StoreOptions& options)
    : SqliteWriter(open_for_writing(file), file, std::move(name), options) {}

SqliteWriter::SqliteWriter(std::unique_ptr<Database> db, const std::filesystem::path& file,
                           std::string name, StoreOptions options)
    : RowWriter(*db, std::move(name)),
      connection_(std::move(db)),
      file_(file),
      options_(std::move(options)),
      commit_count_(file.parent_path()),
      watch_(file),
      sweep_(*connection_,
             [this](int64_t& page) { return wipe_pages(*connection_, file_, page); }) {
  connection_->clock = options_.clock;
  limit_size(options_.max_bytes);
}

void SqliteWriter::limit_size(uint64_t bytes) {
  if (options_.max_bytes == 0) return;
  const uint64_t pages = bytes / connection_->integer("PRAGMA page_size");
  connection_->run_script(
      fmt::format("PRAGMA max_page_count = {}", std::clamp<uint64_t>(pages, 1, INT32_MAX)));
}

// SQLite has one error for the limit and for a disk that is full.
std::string SqliteWriter::explain(const Failure& failure) const {
  std::error_code unknown;
  if (options_.max_bytes == 0 || !std::string_view(failure.what()).ends_with("is full") ||
      std::filesystem::space(file_, unknown).available < nearly_full_bytes) {
    return failure.what();
  }
  return fmt::format(
      "it is full, at the {} MiB of max-database-mb; raise that, or lower ledger-days",
      options_.max_bytes >> 20);
}

// It does not stop the server, since this connection is then the only way to the world.
void SqliteWriter::check_files() {
  const std::optional<std::filesystem::path> lost = watch_.lost_file();
  if (!lost) return rescue_.reset();
  if (!rescue_) {
    const std::filesystem::path target = file_.parent_path() / rescued_name;
    const Result<> copied = guarded("no copy could be made",
                                    [&] { copy_database(*connection_, target).move_to(target); });
    rescue_ = copied
                  ? "stop the server and restore the copy " + target.string()
                  : "copy it out of this process's /proc/PID/fd, since " + copied.error().message;
  }
  throw Failure(
      fmt::format("{} was removed or replaced. Move it back, or {}", lost->string(), *rescue_),
      WriteFailure::Kind::retry);
}

void SqliteWriter::transact(Flush flush, const std::function<void()>& work) {
  wrote_since_upkeep_ = true;
  try {
    // In case the last rollback failed, since the pragma needs no transaction open.
    connection_->roll_back();
    check_files();
    // NORMAL appends to the WAL without a flush, and a flush covers all that was appended before.
    connection_->run_script(flush == Flush::now ? "PRAGMA synchronous = FULL"
                                                : "PRAGMA synchronous = NORMAL");
    Transaction transaction(*connection_, Database::Access::write);
    work();
    transaction.commit();
  } catch (const Failure& failure) {
    quickest_commit_ = Clock::duration::zero();  // a checkpoint may make room, so none is put off
    throw Failure(explain(failure), failure.kind);
  }
}

Written<> SqliteWriter::commit(std::span<const Batch> batches) {
  const auto started = Clock::now();
  Written<> stored = RowWriter::commit(batches);
  const Clock::duration took = Clock::now() - started;
  quickest_commit_ = std::min(quickest_commit_.value_or(took), took);
  // A count that is left too low is harmless.
  if (stored) {
    std::ignore = guarded(
        "", [&] { commit_count_.write(connection_->integer("SELECT commits FROM progress")); });
  }
  return stored;
}

// Meanwhile `wal_autocheckpoint` bounds the WAL.
bool SqliteWriter::puts_off_checkpoint() const {
  if (wal_is_overgrown_ || !quickest_commit_ || *quickest_commit_ < slow_commit) return false;
  return Clock::now() - checkpointed_ <
         std::min<Clock::duration>(*quickest_commit_ * commit_times_between_checkpoints,
                                   longest_between_checkpoints);
}

// A busy server keeps its WAL's size, since overwriting a file syncs faster than growing one.
void SqliteWriter::checkpoint() {
  const bool idle = !std::exchange(wrote_since_upkeep_, false);
  if (puts_off_checkpoint()) return;
  quickest_commit_.reset();
  checkpointed_ = Clock::now();
  if (!connection_->checkpoint(Database::Checkpoint::keep_wal)) {
    wal_is_overgrown_ = true;
  } else if ((idle || wal_is_overgrown_) &&
             connection_->checkpoint(Database::Checkpoint::truncate_wal)) {
    wal_is_overgrown_ = false;
  }
}

Result<bool> SqliteWriter::sweep() {
  return guarded("cannot sweep the database", [&] {
    connection_->roll_back();
    check_files();
    connection_->run_script("PRAGMA synchronous = NORMAL");
    return sweep_.step();
  });
}

// Neither step needs the fence or a flush: each is right whoever does it, and can be done again.
Result<uint64_t> SqliteWriter::maintain(int64_t now_ms) {
  if (watch_.lost_file()) return refuse(Error::not_found, "The database is gone.");
  connection_->wait_for_locks(0);
  // Each is tried whatever became of the other: on a full disk either may make room.
  const Result<> pruned = guarded("cannot prune the database", [&] {
    // Pruning fills the checkpoint tables before it frees anything, so it may pass the limit.
    limit_size(UINT64_MAX);
    connection_->roll_back();
    connection_->run_script("PRAGMA synchronous = NORMAL");
    sql::prune(*connection_, now_ms, options_.ledger_retention_ms);
  });
  const Result<> limited =
      guarded("cannot limit the database", [&] { limit_size(options_.max_bytes); });
  const Result<> copied = guarded("cannot checkpoint the database", [&] { checkpoint(); });
  connection_->wait_for_locks(lock_patience_ms);
  TROUPE_TRY(pruned);
  TROUPE_TRY(limited);
  TROUPE_TRY(copied);
  std::error_code missing;
  const uint64_t bytes = std::filesystem::file_size(with_suffix(file_, "-wal"), missing);
  return missing ? 0 : bytes;
}

}  // namespace troupe::sqlite
