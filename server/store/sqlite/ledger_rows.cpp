#include <algorithm>
#include <string>

#include "server/store/sqlite/json_columns.h"
#include "server/store/sqlite/rows.h"

namespace troupe::sqlite {
namespace {

// More than a busy server writes between two steps, so that pruning keeps up.
constexpr size_t pruned_rows_per_step = 10'000;

constexpr std::string_view deed_columns =
    "id, deed, at_ms, actor, reason, request, script, verb, fixture, staff, conserves";
constexpr std::string_view deed_values = "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?";

Query begin_row(Database& db, std::string_view insert, uint64_t id, uint64_t deed_id,
                const Deed& deed, bool conserves) {
  const auto& [actor, reason, request, script, verb, fixture, by_staff] = deed.cause;
  return db.query(insert, id, deed_id, deed.at_ms, actor, reason, null_if_empty(request),
                  null_if_empty(script), null_if_empty(verb), null_if_empty(fixture),
                  by_staff ? std::optional(1) : std::nullopt, conserves);
}

void bind_place(Query& row, const std::optional<Whereabouts>& place) {
  place ? row.bind(place->zone, place->position.x, place->position.y, place->position.z)
        : row.bind_nulls(4);
}

std::optional<Whereabouts> read_place(Query& row) {
  const Whereabouts place{row.text(), read_position(row)};
  return place.zone.empty() ? std::nullopt : std::optional(place);
}

void write_sheet_row(Database& db, uint64_t id, uint64_t deed_id, const Deed& deed,
                     const SheetChange& change) {
  static const std::string insert = fmt::format(
      "INSERT INTO ledger ({}, character, field, key, from_value, to_value, from_properties,"
      " to_properties, data, from_zone, from_x, from_y, from_z, to_zone, to_x, to_y, to_z)"
      " VALUES ({}, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      deed_columns, deed_values);
  const bool conserves = change.field == "currency" ? !change.minted : deed.conserves;
  Query row = begin_row(db, insert, id, deed_id, deed, conserves);
  row.bind(change.character, change.field, change.key, change.from, change.to,
           null_if_empty(encode(change.from_property)), null_if_empty(encode(change.to_property)),
           null_if_empty(change.data));
  bind_place(row, change.from_place);
  change.zone.empty() ? bind_place(row, change.to_place)
                      : void(row.bind(change.zone).bind_nulls(3));
  row.run();
}

void write_zone_property(Database& db, const SheetChange& change) {
  if (change.to_property) {
    db.run("REPLACE INTO zone_properties VALUES (?, ?, ?)", change.zone, change.key,
           encode(change.to_property));
  } else {
    db.run("DELETE FROM zone_properties WHERE zone = ? AND key = ?", change.zone, change.key);
  }
}

// The last row of a whole deed, or 0. It stops at the first young row, whatever the clock did
// later.
uint64_t last_row_to_prune(Database& db, int64_t cutoff_ms) {
  uint64_t last = 0;
  size_t rows = 0;
  for (Query row = db.query("SELECT id, deed, at_ms FROM ledger ORDER BY id"); row.next_row();) {
    const uint64_t id = row.natural();
    const bool starts_deed = row.natural() == id;
    if (starts_deed && (row.integer() >= cutoff_ms || rows >= pruned_rows_per_step)) break;
    last = id;
    ++rows;
  }
  return last;
}

// Beside max(), SQLite takes a group's other columns from the row that has the maximum.
void fold_into_checkpoint(Database& db, uint64_t through) {
  static const std::string keep_items = fmt::format(
      "INSERT INTO checkpoint_items (id, {}) SELECT item, {} FROM"
      " (SELECT max(id), * FROM ledger NOT INDEXED WHERE id <= ? AND item IS NOT NULL"
      " GROUP BY item) WHERE to_key IS NOT NULL",
      item_columns(), item_columns("to_{0}"));
  db.run(
      "DELETE FROM checkpoint_items WHERE id IN"
      " (SELECT item FROM ledger NOT INDEXED WHERE id <= ?)",
      through);
  db.run(keep_items, through);
  for (const auto& [table, field] : audited_numbers) {
    db.run(fmt::format("DELETE FROM checkpoint_{} WHERE (character, key) IN"
                       " (SELECT character, key FROM ledger WHERE id <= ? AND field = ?)",
                       table),
           through, field);
    db.run(fmt::format(
               "INSERT INTO checkpoint_{} (character, key, value)"
               " SELECT character, key, to_value FROM (SELECT max(id), character, key, to_value"
               " FROM ledger WHERE id <= ? AND field = ? GROUP BY character, key)"
               " WHERE to_value IS NOT NULL",
               table),
           through, field);
  }
}

}  // namespace

void write_deed(Database& db, const Deed& deed, Progress& progress) {
  static const std::string insert_item = fmt::format(
      "INSERT INTO ledger ({0}, item, merged_into, {1}, {2}) VALUES ({3}, ?, ?, {4}, {4})",
      deed_columns, item_columns("from_{0}"), item_columns("to_{0}"), deed_values,
      item_columns("?"));

  for (const AlarmChange& change : deed.alarms) write_alarm(db, change);
  const uint64_t deed_id = progress.next_ledger_id;
  for (const SheetChange& change : deed.sheets) {
    if (!change.zone.empty()) write_zone_property(db, change);
    if (change.field == "joined" || change.field == "left") {
      db.run("UPDATE characters SET online = ?, seen_ms = ? WHERE id = ?", change.field == "joined",
             deed.at_ms, change.character);
    }
    write_sheet_row(db, progress.next_ledger_id++, deed_id, deed, change);
  }
  for (const ItemChange& change : deed.items) {
    TROUPE_ASSERT(change.before || change.after);
    const ItemId id = (change.after ? change.after : change.before)->item->id;
    TROUPE_ASSERT(id);
    write_item(db, id, change);
    progress.next_id = std::max(progress.next_id, id.value + 1);
    if (change.is_mere_wear) continue;

    Query row =
        begin_row(db, insert_item, progress.next_ledger_id++, deed_id, deed, deed.conserves);
    row.bind(id, change.merged_into);
    bind_item_state(row, change.before);
    bind_item_state(row, change.after);
    row.run();
  }
}

void record_lost_players(Database& db, std::string_view writer) {
  Deed deed{.at_ms = db.integer("SELECT saved_ms FROM progress"), .cause = {"server", "crash"}};
  for (Query row =
           db.query("SELECT id, zone, x, y, z FROM characters WHERE online AND folded IN"
                    " (SELECT key FROM claims WHERE kind = 'character' AND writer = ?) ORDER BY id",
                    writer);
       row.next_row();) {
    deed.sheets.push_back(
        {.character = {row.natural()}, .field = "left", .from_place = read_place(row)});
  }
  if (deed.sheets.empty()) return;
  Progress progress = read_progress(db);
  write_deed(db, deed, progress);
  write_progress(db, progress);
}

std::string select_entries() {
  return fmt::format(
      "SELECT id, deed, at_ms, actor, reason, request, script, verb, fixture, staff,"
      " (SELECT name FROM characters"
      "  WHERE id = coalesce(from_character, CAST(from_chest_owner AS INTEGER))),"
      " (SELECT name FROM characters"
      "  WHERE id = coalesce(to_character, CAST(to_chest_owner AS INTEGER), ledger.character)),"
      " item, merged_into, {}, {}, field, character, key, from_value, to_value, conserves,"
      " from_properties, to_properties, iif(field = 'property', to_zone, NULL),"
      " from_zone, from_x, from_y, from_z, iif(field = 'property', NULL, to_zone), to_x, to_y, "
      "to_z,"
      " data FROM ledger WHERE ",
      item_columns("from_{0}"), item_columns("to_{0}"));
}

std::vector<LedgerEntry> read_entries(Query row) {
  std::vector<LedgerEntry> entries;
  while (row.next_row()) {
    LedgerEntry entry{.id = row.natural(),
                      .deed = row.natural(),
                      .at_ms = row.integer(),
                      .cause = {row.text(), row.text(), row.text(), row.text(), row.text(),
                                row.text(), row.integer() != 0},
                      .from_name = row.text(),
                      .to_name = row.text()};
    const ItemId item{row.natural()};
    const ItemId merged_into{row.natural()};
    ItemChange change{read_item_state(row, item), read_item_state(row, item), merged_into};
    if (item && (change.before || change.after)) {
      entry.item = std::move(change);
    } else if (!row.next_is_null()) {
      const std::string field = row.text();
      entry.sheet = SheetChange{{row.natural()},
                                field,
                                row.text(),
                                row.optional_integer(),
                                row.optional_integer(),
                                row.integer() == 0 && field == "currency",
                                decode_property(row.text()),
                                decode_property(row.text()),
                                row.text(),
                                read_place(row),
                                read_place(row),
                                row.text()};
    } else {
      fail("ledger row {} is damaged: it records no change; run `troupe audit`", entry.id);
    }
    entries.push_back(std::move(entry));
  }
  return entries;
}

void prune_ledger(Database& db, int64_t cutoff_ms) {
  const uint64_t through = last_row_to_prune(db, cutoff_ms);
  if (through == 0) return;
  Transaction transaction(db, Database::Access::write);
  fold_into_checkpoint(db, through);
  db.run(
      "UPDATE progress SET pruned_ms = coalesce((SELECT at_ms FROM ledger WHERE id = ?), "
      "pruned_ms)",
      through);
  db.run("DELETE FROM ledger WHERE id <= ?", through);
  db.run("DELETE FROM restored WHERE entry <= ?", through);
  // Another writer may have pruned further since `through` was chosen.
  db.run("UPDATE progress SET pruned_through = max(pruned_through, ?)", through);
  transaction.commit();
}

}  // namespace troupe::sqlite
