#include "server/store/database_store.h"

#include <algorithm>
#include <map>

#include "server/store/character_rows.h"
#include "server/store/item_rows.h"
#include "server/store/ledger_rows.h"

namespace troupe::storage {
namespace {

namespace fs = std::filesystem;

// Short, because a shutdown waits for the call in progress. StoreQueue does the retrying.
constexpr int32_t lock_patience_ms = 200;
constexpr int64_t expired_answers_per_step = 10'000;
constexpr size_t max_remembered_characters = 4096;

int64_t sql_limit(size_t limit) {
  return static_cast<int64_t>(std::min<uint64_t>(limit, INT64_MAX));
}

StartingState read_starting_state(Database& db) {
  const Progress progress = read_progress(db);
  StartingState state{progress.last_batch, progress.next_id, read_items_of(db, {})};
  Query ban = db.query("SELECT account, reason, at_ms, until_ms FROM bans ORDER BY account");
  while (ban.next_row()) {
    state.bans.push_back({ban.text(), ban.text(), ban.integer(), ban.optional_integer()});
  }
  Query npc = db.query("SELECT folded FROM characters WHERE npc ORDER BY folded");
  while (npc.next_row()) state.npcs.push_back(npc.text());
  return state;
}

void write_ban(Database& db, const Ban& ban) {
  if (ban.until_ms && *ban.until_ms <= ban.at_ms) {
    db.run("DELETE FROM bans WHERE account = ?", ban.account);
  } else {
    db.run("REPLACE INTO bans (account, reason, at_ms, until_ms) VALUES (?, ?, ?, ?)", ban.account,
           ban.reason, ban.at_ms, ban.until_ms);
  }
}

void write_batch(Database& db, const Batch& batch, Progress& progress) {
  if (batch.number != progress.last_batch + 1) {
    fail("batch {} does not follow batch {}", batch.number, progress.last_batch);
  }
  for (const CharacterRecord& record : batch.characters) write_outcomes(db, record);
  for (const Deed& deed : batch.deeds) write_deed(db, deed, progress);
  for (const KeptAnswer& answer : batch.answers) {
    db.run("REPLACE INTO answers (key, request_digest, status, body, at_ms) VALUES (?, ?, ?, ?, ?)",
           answer.key, answer.request_digest, answer.status, answer.body, answer.at_ms);
  }
  for (const Ban& ban : batch.bans) write_ban(db, ban);
  progress.last_batch = batch.number;
  progress.next_id = std::max(progress.next_id, batch.id_ceiling);
}

fs::path database_in(const fs::path& folder) {
  fs::path file = fs::absolute(folder / database_name);
  // Starting empty in the middle of a restore would look like the loss of every player.
  if (!fs::exists(file) && fs::exists(folder / restoring_name)) {
    fail("a restore was interrupted; run `troupe restore` again");
  }
  // SQLite takes a file of one byte for an empty one, and would overwrite it.
  if (fs::is_regular_file(file) && fs::file_size(file) == 1) fail("file is not a database");
  return file;
}

}  // namespace

DatabaseStore::DatabaseStore(const fs::path& folder, const StoreOptions& options, Migrations known)
    : options_(options),
      lock_(std::make_unique<FolderLock>(folder)),
      file_(database_in(folder)),
      db_(file_, Database::Access::write) {
  // Nothing is written, not even by closing, until the database is known to be ours and readable.
  db_.checkpoint_on_close(false);
  db_.wait_for_locks(lock_patience_ms);
  const size_t format = format_of(db_, known);
  if (format == known.size()) {
    read_starting_state(db_);
  } else if (format > 0) {
    copy_database(db_, with_suffix(file_, fmt::format(".format-{}", format)));
  }
  db_.checkpoint_on_close(true);

  if (Query mode = db_.query("PRAGMA journal_mode = WAL");
      !mode.next_row() || mode.text() != "wal") {
    fail("its file system cannot hold a write-ahead log");
  }
  db_.run_script(
      "PRAGMA synchronous = FULL;"
      "PRAGMA cache_size = -65536;"         // KiB
      "PRAGMA wal_autocheckpoint = 16384;"  // pages
      "PRAGMA journal_size_limit = 134217728;");
  migrate(db_, known);
  apply_options();
}

DatabaseStore::DatabaseStore(const StoreOptions& options)
    : options_(options), db_(Database::in_memory()) {
  migrate(db_, migrations());
  apply_options();
}

void DatabaseStore::apply_options() {
  // Debian builds SQLite to zero what is deleted, and a container may have no folder for
  // temporary files.
  db_.run_script(
      "PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST; PRAGMA temp_store = MEMORY");
  if (options_.max_bytes == 0) return;
  const uint64_t pages = options_.max_bytes / db_.integer("PRAGMA page_size");
  db_.run_script(
      fmt::format("PRAGMA max_page_count = {}", std::clamp<uint64_t>(pages, 1, INT32_MAX)));
}

template <class Work>
auto DatabaseStore::read(Work work) {
  return guarded("cannot read the database", [&] {
    const Transaction snapshot(db_, Database::Access::read);
    return work();
  });
}

Result<StartingState> DatabaseStore::starting_state() {
  return read([&] { return read_starting_state(db_); });
}

// A character that several batches of a group carry is written once, as the last has it.
void DatabaseStore::write_characters(std::span<const Batch> batches, Progress& progress) {
  std::map<CharacterId, const CharacterRecord*> latest;
  for (const Batch& batch : batches) {
    for (const CharacterRecord& record : batch.characters) latest[record.id] = &record;
  }
  for (const auto& [id, record] : latest) {
    TROUPE_ASSERT(id);
    if (last_saved_.size() >= max_remembered_characters) last_saved_.clear();
    const auto [saved, is_new] = last_saved_.try_emplace(id);
    write_character(db_, *record, is_new ? nullptr : &saved->second);
    saved->second = *record;
    progress.next_id = std::max(progress.next_id, id.value + 1);
  }
}

Result<> DatabaseStore::commit(std::span<const Batch> batches) {
  wrote_since_upkeep_ = true;
  Result<> stored = guarded("cannot write to the database", [&] {
    Transaction transaction(db_, Database::Access::write);
    Progress progress = read_progress(db_);
    while (!batches.empty() && batches.front().number <= progress.last_batch) {
      batches = batches.subspan(1);
    }
    if (batches.empty()) return;
    write_characters(batches, progress);
    for (const Batch& batch : batches) write_batch(db_, batch, progress);
    write_progress(db_, progress);
    transaction.commit();
  });
  if (!stored) last_saved_.clear();
  return stored;
}

Result<std::optional<CharacterRecord>> DatabaseStore::load_character(std::string_view folded_name) {
  return read([&] { return read_character(db_, folded_name); });
}

Result<std::optional<std::string>> DatabaseStore::clashing_name(const Name& name) {
  return read([&] {
    Query row = db_.query(
        "SELECT name FROM characters WHERE folded = ?1 OR skeleton = ?2"
        " ORDER BY folded <> ?1, id LIMIT 1",
        name.folded, name.skeleton);
    return row.next_row() ? std::optional(row.text()) : std::nullopt;
  });
}

Result<std::vector<CharacterSummary>> DatabaseStore::characters_of(std::string_view account) {
  return read([&] { return summaries_of_account(db_, account); });
}

Result<std::vector<CharacterSummary>> DatabaseStore::search_characters(
    std::string_view folded_prefix, std::string_view after_folded, size_t limit) {
  return read(
      [&] { return summaries_by_prefix(db_, folded_prefix, after_folded, sql_limit(limit)); });
}

Result<std::optional<CharacterSummary>> DatabaseStore::owner_of(ItemId item) {
  return read([&] { return summary_of_owner(db_, item); });
}

Result<std::optional<HeldItem>> DatabaseStore::load_item(ItemId item) {
  return read([&] { return read_item(db_, item); });
}

Result<std::vector<LedgerEntry>> DatabaseStore::item_history(ItemId item, uint64_t after,
                                                             size_t limit) {
  return read([&] { return read_item_history(db_, item, after, sql_limit(limit)); });
}

Result<std::vector<LedgerEntry>> DatabaseStore::losses_of(CharacterId character, uint64_t before,
                                                          size_t limit) {
  return read([&] { return read_losses(db_, character, before, sql_limit(limit)); });
}

Result<std::vector<LedgerEntry>> DatabaseStore::ledger(uint64_t after, size_t limit) {
  auto entries = read([&] { return read_ledger(db_, after, sql_limit(limit)); });
  TROUPE_TRY(entries);
  if (*entries) return std::move(**entries);
  return refuse(Error::not_found,
                "the ledger has no row {}: it was pruned, lost to a restore or never written; "
                "start again from 0",
                after);
}

Result<std::optional<KeptAnswer>> DatabaseStore::find_answer(std::string_view key, int64_t now_ms) {
  return read([&]() -> std::optional<KeptAnswer> {
    Query row = db_.query(
        "SELECT key, request_digest, status, body, at_ms FROM answers WHERE key = ? AND at_ms > ?",
        key, now_ms - kept_answer_ms);
    if (!row.next_row()) return std::nullopt;
    return KeptAnswer{row.text(), row.text(), clamp_to<int32_t>(row.integer()), row.text(),
                      row.integer()};
  });
}

void DatabaseStore::prune(int64_t now_ms) {
  const int64_t expiry_ms = now_ms - kept_answer_ms;
  if (db_.integer("SELECT 1 FROM answers WHERE at_ms <= ?", expiry_ms) != 0) {
    db_.run(
        "DELETE FROM answers WHERE rowid IN (SELECT rowid FROM answers WHERE at_ms <= ? LIMIT ?)",
        expiry_ms, expired_answers_per_step);
  }
  if (options_.ledger_retention_ms > 0) prune_ledger(db_, now_ms - options_.ledger_retention_ms);
}

// A busy server keeps its WAL's size, since overwriting a file syncs faster than growing one.
void DatabaseStore::checkpoint() {
  const bool idle = !std::exchange(wrote_since_upkeep_, false);
  if (!db_.checkpoint()) {
    wal_is_overgrown_ = true;
  } else if ((idle || wal_is_overgrown_) && db_.truncate_wal()) {
    wal_is_overgrown_ = false;
  }
}

Result<uint64_t> DatabaseStore::maintain(int64_t now_ms) {
  db_.wait_for_locks(0);
  // Each is tried whatever became of the other: on a full disk either may make room.
  const Result<> pruned = guarded("cannot prune the database", [&] { prune(now_ms); });
  const Result<> copied = guarded("cannot checkpoint the database", [&] { checkpoint(); });
  db_.wait_for_locks(lock_patience_ms);
  TROUPE_TRY(pruned);
  TROUPE_TRY(copied);
  if (file_.empty()) return 0;
  std::error_code missing;
  const uint64_t bytes = fs::file_size(with_suffix(file_, "-wal"), missing);
  return missing ? 0 : bytes;
}

Result<std::unique_ptr<Store>> open_with(const fs::path& folder, const StoreOptions& options,
                                         Migrations known) {
  return guarded("cannot open " + (folder / database_name).string(),
                 [&]() -> std::unique_ptr<Store> {
                   return std::make_unique<DatabaseStore>(folder, options, known);
                 });
}

}  // namespace troupe::storage

namespace troupe {

Result<std::unique_ptr<Store>> open_store(const std::filesystem::path& data_folder,
                                          const StoreOptions& options) {
  return storage::open_with(data_folder, options, storage::migrations());
}

Result<std::unique_ptr<Store>> open_memory_store(const StoreOptions& options) {
  return storage::guarded("cannot open a database in memory", [&]() -> std::unique_ptr<Store> {
    return std::make_unique<storage::DatabaseStore>(options);
  });
}

}  // namespace troupe
