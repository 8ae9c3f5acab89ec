#include "server/store/sql/progress.h"

#include <algorithm>
#include <random>

namespace troupe::sql {
namespace {

// Leaves room to count upwards without reaching the sign bit.
constexpr uint64_t max_counter = uint64_t{1} << 62;

// An epoch's first id follows the clock, since a restore into an empty folder can know nothing
// else of earlier ones. No server uses ids this fast, and they stay below 2^53 until 2094.
constexpr int64_t epochs_begin_ms = 1'735'689'600'000;  // 2025
constexpr uint64_t ids_per_ms = 4096;
constexpr uint64_t min_blind_leap = uint64_t{1} << 32;
constexpr uint64_t max_blind_leap = uint64_t{1} << 40;

uint64_t first_id_of_epoch(uint64_t known_free_id, int64_t now_ms) {
  const uint64_t by_clock = (std::max(now_ms, epochs_begin_ms) - epochs_begin_ms) * ids_per_ms;
  if (by_clock > known_free_id) return by_clock;
  // The clock is behind the data, so only chance can keep this epoch apart from others.
  std::random_device entropy;
  return known_free_id + std::uniform_int_distribution(min_blind_leap, max_blind_leap)(entropy);
}

}  // namespace

NewerFormat::NewerFormat(int64_t format)
    : Failure(fmt::format("the database has format version {}, newer than this program's {}; use a "
                          "newer Troupe",
                          format, current_format),
              WriteFailure::Kind::rejected) {}

Progress read_progress(Database& db) {
  Query row = db.query("SELECT next_id, next_ledger_id, pruned_through FROM progress");
  if (!row.next_row()) fail("the database is damaged: the progress table is empty");
  const Progress progress{row.natural(), row.natural(), row.natural()};
  if (progress.next_id == 0 || progress.next_id > max_counter ||
      progress.next_ledger_id > max_counter || progress.pruned_through >= progress.next_ledger_id) {
    fail("the database is damaged: the progress table has an impossible number");
  }
  return progress;
}

Progress lock_ids(Database& db) {
  db.lock("ids");
  return read_progress(db);
}

void write_ids(Database& db, const Progress& progress) {
  db.run("UPDATE progress SET next_id = ?, next_ledger_id = ?", progress.next_id,
         progress.next_ledger_id);
}

uint64_t next_free_id(const Progress& progress) {
  return std::max(progress.next_id, progress.next_ledger_id);
}

void begin_epoch(Database& db, uint64_t known_free_id, int64_t now_ms) {
  Transaction transaction(db, Database::Access::write);
  Progress progress = lock_ids(db);
  const uint64_t first = first_id_of_epoch(std::max(next_free_id(progress), known_free_id), now_ms);
  db.run("INSERT INTO restores (resumed_at, skipped_from, at_ms) VALUES (?, ?, ?)", first,
         progress.next_ledger_id, now_ms);
  progress.next_id = first;
  progress.next_ledger_id = first;
  write_ids(db, progress);
  transaction.commit();
}

}  // namespace troupe::sql
