#include "server/store/sqlite/writer.h"

#include <utility>

#include "server/store/sqlite/data_folder.h"

namespace troupe::sqlite {
namespace {

constexpr int64_t expired_answers_per_step = 10'000;
constexpr size_t max_remembered_characters = 4096;
constexpr uintmax_t nearly_full_bytes = uintmax_t{16} << 20;
// A checkpoint costs three flushes, and commits wait behind it. So a slow disk gets fewer.
constexpr std::chrono::milliseconds slow_commit{50};
constexpr int commit_times_between_checkpoints = 50;
constexpr std::chrono::seconds longest_between_checkpoints{60};

void write_ban(Database& db, const Ban& ban) {
  if (ban.until_ms && *ban.until_ms <= ban.at_ms) {
    db.run("DELETE FROM bans WHERE account = ?", ban.account);
  } else {
    db.run("REPLACE INTO bans (account, reason, at_ms, until_ms) VALUES (?, ?, ?, ?)", ban.account,
           ban.reason, ban.at_ms, ban.until_ms);
  }
}

void write_token(Database& db, const StaffToken& token) {
  if (token.digest.empty()) return db.run("DELETE FROM staff_tokens WHERE name = ?", token.name);
  db.run("REPLACE INTO staff_tokens VALUES (?, ?, ?, ?, ?)", token.name, token.digest, token.scopes,
         token.created_ms, token.made_by);
}

}  // namespace

SqliteWriter::SqliteWriter(const std::filesystem::path& file, std::string name,
                           const StoreOptions& options)
    : file_(file),
      name_(std::move(name)),
      options_(options),
      db_(file, Database::Access::write),
      commit_count_(file.parent_path()) {
  db_.wait_for_locks(lock_patience_ms);
  db_.run_script(
      "PRAGMA foreign_keys = ON;"
      "PRAGMA cache_size = -65536;"         // KiB
      "PRAGMA wal_autocheckpoint = 16384;"  // pages
      "PRAGMA journal_size_limit = 134217728;"
      "PRAGMA secure_delete = ON;"    // see sweep.h
      "PRAGMA temp_store = MEMORY");  // a container may have no folder for temporary files
  // Not a count: two writers that opened at once would pick the same next number. 0 is for none.
  incarnation_ = db_.integer("SELECT random() | 1");
  predecessor_ = read_row();
  watch_ = FileWatch(file);
  limit_size(options_.max_bytes);
}

void SqliteWriter::limit_size(uint64_t bytes) {
  if (options_.max_bytes == 0) return;
  const uint64_t pages = bytes / db_.integer("PRAGMA page_size");
  db_.run_script(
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

SqliteWriter::Row SqliteWriter::read_row() {
  Query row = db_.query("SELECT incarnation, last_batch FROM writers WHERE name = ?", name_);
  return row.next_row() ? Row{row.natural(), row.natural()} : Row{};
}

// It does not stop the server, since this connection is then the only way to the world.
void SqliteWriter::check_files() {
  const std::optional<std::filesystem::path> lost = watch_.lost_file();
  if (!lost) return rescue_.reset();
  if (!rescue_) {
    const std::filesystem::path target = file_.parent_path() / rescued_name;
    const Result<> copied =
        guarded("no copy could be made", [&] { copy_database(db_, target).move_to(target); });
    rescue_ = copied
                  ? "stop the server and restore the copy " + target.string()
                  : "copy it out of this process's /proc/PID/fd, since " + copied.error().message;
  }
  throw Failure(
      fmt::format("{} was removed or replaced. Move it back, or {}", lost->string(), *rescue_),
      WriteFailure::Kind::retry);
}

void SqliteWriter::pass_fence() {
  const Row row = read_row();
  if (row.incarnation == incarnation_) return;
  if (row != predecessor_) {
    throw Failure(fmt::format("another process has taken over as the writer \"{}\"", name_),
                  WriteFailure::Kind::fenced);
  }
  db_.run("REPLACE INTO writers (name, incarnation, last_batch) VALUES (?, ?, 0)", name_,
          incarnation_);
  record_lost_players(db_, name_);
  db_.run("DELETE FROM claims WHERE writer = ?", name_);
}

Written<> SqliteWriter::write(Flush flush, const std::function<void()>& work) {
  wrote_since_upkeep_ = true;
  try {
    // In case the last rollback failed, since the pragma needs no transaction open.
    db_.roll_back();
    check_files();
    // NORMAL appends to the WAL without a flush, and a flush covers all that was appended before.
    db_.run_script(flush == Flush::now ? "PRAGMA synchronous = FULL"
                                       : "PRAGMA synchronous = NORMAL");
    Transaction transaction(db_, Database::Access::write);
    pass_fence();
    work();
    transaction.commit();
    return {};
  } catch (const Failure& failure) {
    last_saved_.clear();
    quickest_commit_ = Clock::duration::zero();  // a checkpoint may make room, so none is put off
    return tl::unexpected(WriteFailure{
        failure.kind, fmt::format("cannot write to the database: {}", explain(failure))});
  }
}

// A character that several batches of a group carry is written once, as the last has it.
void SqliteWriter::write_characters(std::span<const Batch> batches, Progress& progress) {
  std::map<CharacterId, const CharacterRecord*> latest;
  for (const Batch& batch : batches) {
    for (const CharacterRecord& record : batch.characters) latest[record.id] = &record;
  }
  for (const auto& [id, record] : latest) {
    TROUPE_ASSERT(id);
    reject_if_contested({Claim::Kind::character, record->name.folded});
    if (last_saved_.size() >= max_remembered_characters) last_saved_.clear();
    const auto [saved, is_new] = last_saved_.try_emplace(id);
    write_character(db_, *record, is_new ? nullptr : &saved->second);
    saved->second = *record;
    progress.next_id = std::max(progress.next_id, id.value + 1);
  }
}

void SqliteWriter::write_batch(const Batch& batch, Progress& progress) {
  for (const CharacterRecord& record : batch.characters) write_outcomes(db_, record);
  for (const Deed& deed : batch.deeds) write_deed(db_, deed, progress);
  for (const KeptAnswer& answer : batch.answers) {
    const Claim claim{Claim::Kind::idempotency_key, answer.key};
    reject_if_contested(claim);
    drop(claim);
    db_.run(
        "REPLACE INTO answers (key, request_digest, status, body, at_ms, location)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        answer.key, answer.request_digest, answer.status, answer.body, answer.at_ms,
        null_if_empty(answer.location));
  }
  for (const Ban& ban : batch.bans) write_ban(db_, ban);
  for (const StaffToken& token : batch.tokens) write_token(db_, token);
  for (const auto& [character, name] : batch.former_names)
    db_.run("REPLACE INTO former_names VALUES (?, ?, ?, ?)", character, name.text,
            progress.next_ledger_id - 1, name.folded);
  for (const auto& [entry, units, item] : batch.restorations) {
    // The row may have been pruned since the rollback read it.
    db_.run(
        "INSERT INTO restored SELECT id, ?2, ?3 FROM ledger WHERE id = ?1"
        " ON CONFLICT (entry) DO UPDATE SET units = units + ?2",
        entry, units, item);
  }
  for (const Erasure& erasure : batch.erasures) write_erasure(db_, erasure, progress);
}

Written<> SqliteWriter::commit(std::span<const Batch> batches) {
  const auto started = Clock::now();
  uint64_t commits = 0;
  Written<> stored = write(Flush::now, [&] {
    uint64_t last = read_row().last_batch;
    while (!batches.empty() && batches.front().number <= last) batches = batches.subspan(1);
    Progress progress = read_progress(db_);
    write_characters(batches, progress);
    for (const Batch& batch : batches) {
      if (batch.number != last + 1) fail("batch {} does not follow batch {}", batch.number, last);
      write_batch(batch, progress);
      last = batch.number;
    }
    write_progress(db_, progress);
    db_.run("UPDATE writers SET last_batch = ? WHERE name = ?", last, name_);
    if (!batches.empty())
      db_.run("UPDATE progress SET commits = commits + 1, saved_ms = ?", batches.back().at_ms);
    commits = db_.integer("SELECT commits FROM progress");
  });
  if (stored) commit_count_.write(commits);
  const Clock::duration took = Clock::now() - started;
  quickest_commit_ = std::min(quickest_commit_.value_or(took), took);
  return stored;
}

void SqliteWriter::prune(int64_t now_ms) {
  db_.roll_back();
  db_.run_script("PRAGMA synchronous = NORMAL");
  const int64_t expiry_ms = now_ms - kept_answer_ms;
  if (db_.integer("SELECT 1 FROM answers WHERE at_ms <= ?", expiry_ms) != 0) {
    db_.run(
        "DELETE FROM answers WHERE rowid IN (SELECT rowid FROM answers WHERE at_ms <= ? LIMIT ?)",
        expiry_ms, expired_answers_per_step);
  }
  if (options_.ledger_retention_ms > 0) prune_ledger(db_, now_ms - options_.ledger_retention_ms);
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
  if (!db_.checkpoint(Database::Checkpoint::keep_wal)) {
    wal_is_overgrown_ = true;
  } else if ((idle || wal_is_overgrown_) && db_.checkpoint(Database::Checkpoint::truncate_wal)) {
    wal_is_overgrown_ = false;
  }
}

// It needs no fence, since a step is right whoever does it.
Result<bool> SqliteWriter::sweep() {
  return guarded("cannot sweep the database", [&] {
    db_.roll_back();
    check_files();
    db_.run_script("PRAGMA synchronous = NORMAL");
    last_saved_.clear();
    return sweep_.step();
  });
}

// Neither step needs the fence or a flush: each is right whoever does it, and can be done again.
Result<uint64_t> SqliteWriter::maintain(int64_t now_ms) {
  if (watch_.lost_file()) return refuse(Error::not_found, "The database is gone.");
  db_.wait_for_locks(0);
  // Each is tried whatever became of the other: on a full disk either may make room.
  const Result<> pruned = guarded("cannot prune the database", [&] {
    // Pruning fills the checkpoint tables before it frees anything, so it may pass the limit.
    limit_size(UINT64_MAX);
    prune(now_ms);
  });
  const Result<> limited =
      guarded("cannot limit the database", [&] { limit_size(options_.max_bytes); });
  const Result<> copied = guarded("cannot checkpoint the database", [&] { checkpoint(); });
  db_.wait_for_locks(lock_patience_ms);
  TROUPE_TRY(pruned);
  TROUPE_TRY(limited);
  TROUPE_TRY(copied);
  std::error_code missing;
  const uint64_t bytes = std::filesystem::file_size(with_suffix(file_, "-wal"), missing);
  return missing ? 0 : bytes;
}

}  // namespace troupe::sqlite
