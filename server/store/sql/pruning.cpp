#include "server/store/sql/rows.h"

namespace troupe::sql {
namespace {

// More than a busy server writes between two steps, so that pruning keeps up.
constexpr size_t pruned_rows_per_step = 10'000;
constexpr int64_t expired_answers_per_step = 10'000;

// The last row of a whole deed, or 0. It stops at the first young row, whatever the clock did
// later. Usually that is among the first few, so the pages start small.
uint64_t last_row_to_prune(Database& db, int64_t cutoff_ms) {
  uint64_t last = 0;
  size_t rows = 0;
  for (size_t page = 8;; page = std::min(2 * page, pruned_rows_per_step)) {
    const size_t rows_before = rows;
    for (Query row = db.query("SELECT id, deed, at_ms FROM ledger WHERE id > ? ORDER BY id LIMIT ?",
                              last, page);
         row.next_row(); ++rows) {
      const uint64_t id = row.natural();
      const bool starts_deed = row.natural() == id;
      if (starts_deed && (row.integer() >= cutoff_ms || rows >= pruned_rows_per_step)) return last;
      last = id;
    }
    if (rows - rows_before < page) return last;
  }
}

void fold_into_checkpoint(Database& db, uint64_t through) {
  static const std::string keep_items = fmt::format(
      "INSERT INTO checkpoint_items (id, {}) SELECT item, {} FROM ledger WHERE to_key IS NOT NULL"
      " AND id <= ?1 AND id IN"
      " (SELECT max(id) FROM ledger NOT INDEXED WHERE id <= ?1 AND item IS NOT NULL GROUP BY item)",
      item_columns(), item_columns("to_{0}"));
  db.run(
      "DELETE FROM checkpoint_items WHERE id IN"
      " (SELECT item FROM ledger NOT INDEXED WHERE id <= ?)",
      through);
  db.run(keep_items, through);
  for (const auto& [table, field] : audited_numbers) {
    db.run(
        fmt::format("DELETE FROM checkpoint_{} WHERE (character, key) IN"
                    " (SELECT character, key FROM ledger NOT INDEXED WHERE id <= ? AND field = ?)",
                    table),
        through, field);
    db.run(fmt::format("INSERT INTO checkpoint_{} (character, key, value)"
                       " SELECT character, key, to_value FROM ledger WHERE to_value IS NOT NULL"
                       " AND id <= ?1 AND id IN (SELECT max(id) FROM ledger NOT INDEXED"
                       " WHERE id <= ?1 AND field = ?2 GROUP BY character, key)",
                       table),
           through, field);
  }
}

void prune_ledger(Database& db, int64_t cutoff_ms) {
  const uint64_t through = last_row_to_prune(db, cutoff_ms);
  if (through == 0) return;
  Transaction transaction(db, Database::Access::write);
  db.lock("checkpoint");
  // Another writer may have pruned further since `through` was chosen.
  const int64_t through_ms = db.integer("SELECT at_ms FROM ledger WHERE id = ?", through);
  if (read_progress(db).pruned_through >= through) return;
  fold_into_checkpoint(db, through);
  db.run("DELETE FROM ledger WHERE id <= ?", through);
  db.run("DELETE FROM restored WHERE entry <= ?", through);
  db.run("UPDATE progress SET pruned_through = ?, pruned_ms = ?", through, through_ms);
  transaction.commit();
}

}  // namespace

void prune(Database& db, int64_t now_ms, int64_t ledger_retention_ms) {
  const int64_t expiry_ms = now_ms - kept_answer_ms;
  if (db.integer("SELECT 1 FROM answers WHERE at_ms <= ? LIMIT 1", expiry_ms) != 0) {
    db.run(
        "DELETE FROM answers WHERE at_ms <= ?1"
        " AND key IN (SELECT key FROM answers WHERE at_ms <= ?1 LIMIT ?2)",
        expiry_ms, expired_answers_per_step);
  }
  if (ledger_retention_ms > 0) prune_ledger(db, now_ms - ledger_retention_ms);
}

}  // namespace troupe::sql
