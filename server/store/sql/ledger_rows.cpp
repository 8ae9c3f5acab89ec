#include <algorithm>
#include <string>

#include "server/store/sql/json_columns.h"
#include "server/store/sql/rows.h"

namespace troupe::sql {
namespace {

constexpr std::string_view deed_columns =
    "id, deed, at_ms, actor, reason, request, script, verb, fixture, staff, conserves";
constexpr std::string_view deed_values = "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?";

Query begin_row(Database& db, std::string_view insert, uint64_t id, uint64_t deed_id,
                const Deed& deed, bool conserves) {
  const auto& [actor, reason, request, script, verb, fixture, by_staff] = deed.cause;
  return db.query(insert, id, deed_id, deed.at_ms, actor, reason, null_if_empty(request),
                  null_if_empty(script), null_if_empty(verb), null_if_empty(fixture),
                  by_staff ? std::optional(true) : std::nullopt, conserves);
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
    static const std::string write = upsert("zone_properties", {"zone", "key"}, {"value"});
    db.run(write, change.zone, change.key, encode(change.to_property));
  } else {
    db.run("DELETE FROM zone_properties WHERE zone = ? AND key = ?", change.zone, change.key);
  }
}

}  // namespace

void write_changes(Database& db, const Deed& deed) {
  for (const AlarmChange& change : deed.alarms) write_alarm(db, change);
  for (const SheetChange& change : deed.sheets) {
    if (!change.zone.empty()) write_zone_property(db, change);
    if (change.field == "joined" || change.field == "left") {
      db.run("UPDATE characters SET online = ?, seen_ms = ? WHERE id = ?", change.field == "joined",
             deed.at_ms, change.character);
    }
  }
  for (const ItemChange& change : deed.items) {
    TROUPE_ASSERT((change.before || change.after) && item_of(change).id);
    write_item(db, item_of(change).id, change);
  }
}

void write_entries(Database& db, const Deed& deed, Progress& progress) {
  static const std::string insert_item = fmt::format(
      "INSERT INTO ledger ({0}, item, merged_into, {1}, {2}) VALUES ({3}, ?, ?, {4}, {4})",
      deed_columns, item_columns("from_{0}"), item_columns("to_{0}"), deed_values,
      item_columns("?"));

  const uint64_t deed_id = progress.next_ledger_id;
  for (const SheetChange& change : deed.sheets)
    write_sheet_row(db, progress.next_ledger_id++, deed_id, deed, change);
  for (const ItemChange& change : deed.items) {
    const ItemId id = item_of(change).id;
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
  for (Query row = db.query("SELECT id, zone, x, y, z FROM characters WHERE online AND folded IN"
                            " (SELECT key FROM claims WHERE kind = 'character' AND "
                            "coalesce(lender, writer) = ?) ORDER BY id",
                            writer);
       row.next_row();) {
    deed.sheets.push_back(
        {.character = {row.natural()}, .field = "left", .from_place = read_place(row)});
  }
  if (deed.sheets.empty()) return;
  write_changes(db, deed);
  Progress progress = lock_ids(db);
  write_entries(db, deed, progress);
  write_ids(db, progress);
}

std::string select_entries() {
  static const std::string select = fmt::format(
      R"(SELECT id, deed, at_ms, actor, reason, request, script, verb, fixture, staff,
           (SELECT name FROM characters WHERE id = coalesce(from_character, {})),
           (SELECT name FROM characters WHERE id = coalesce(to_character, {}, ledger.character)),
           item, merged_into, {}, {}, field, character, key, from_value, to_value, conserves,
           from_properties, to_properties, CASE WHEN field = 'property' THEN to_zone END,
           from_zone, from_x, from_y, from_z, CASE WHEN field <> 'property' THEN to_zone END,
           to_x, to_y, to_z, data
         FROM ledger WHERE )",
      owning_character("from_chest_owner"), owning_character("to_chest_owner"),
      item_columns("from_{0}"), item_columns("to_{0}"));
  return select;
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

}  // namespace troupe::sql
