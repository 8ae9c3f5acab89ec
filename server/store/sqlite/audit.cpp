#include "server/store/sqlite/readers.h"
#include "server/store/sqlite/rows.h"
#include "shared/core/utf8.h"

// Each check is a query that gives one line of text for each fault it finds.
namespace troupe::sqlite {
namespace {

constexpr size_t max_problems_per_check = 100;
constexpr size_t max_problem_characters = 400;

using Checks = std::vector<std::string>;

// The audit also reads a database of an older format, as it is.
struct Format {
  size_t number = current_format;

  std::string columns(std::string_view pattern = "{0}", std::string_view separator = ", ") const {
    return audited_item_columns(number, pattern, separator);
  }
};

// SQL for text such as "count is 7, not 5; slot is NULL, not 'head'", which is empty if the two
// states of an item are the same. The arguments are the prefixes of their columns.
std::string differences(Format format, std::string_view found, std::string_view expected) {
  const std::string column = fmt::format(
      "iif({0}{{0}} IS {1}{{0}}, '',"
      " '; {{0}} is ' || quote({0}{{0}}) || ', not ' || quote({1}{{0}}))",
      found, expected);
  return fmt::format("substr({}, 3)", format.columns(column, " || "));
}

Checks file_checks() {
  return {
      "SELECT 'the database is corrupt: ' || integrity_check FROM pragma_integrity_check"
      " WHERE integrity_check <> 'ok'",

      R"(SELECT DISTINCT printf('the table %s has rows of a character that does not exist', "table")
         FROM pragma_foreign_key_check WHERE "table" <> 'items')",

      R"(SELECT printf('id %d is in use, but the next id to be given out is %d', used, next_id)
         FROM progress, (SELECT max(id) AS used FROM items
                         UNION SELECT max(id) FROM characters
                         UNION SELECT max(item) FROM ledger WHERE item IS NOT NULL)
         WHERE used >= next_id)"};
}

Checks place_checks() {
  return {
      R"(SELECT printf('item %d is held by character %d, who does not exist', id, character)
         FROM items WHERE character IS NOT NULL AND character NOT IN (SELECT id FROM characters))",

      R"(SELECT printf('item %d is nowhere: it has neither a holder nor a zone', id)
         FROM items WHERE character IS NULL AND coalesce(zone, '') = '')",

      R"(SELECT printf('item %d is in two places: with character %d and on the ground of %s',
                       id, character, zone)
         FROM items WHERE character IS NOT NULL AND zone <> '')",

      R"(SELECT printf('item %d is in two places: in the slot %s and %s', id, slot,
                       coalesce('in item ' || container, 'on the ground'))
         FROM items WHERE slot IS NOT NULL AND (container IS NOT NULL OR character IS NULL))",

      R"(SELECT printf('item %d is in item %d, which %s', i.id, i.container,
                       iif(c.id IS NULL, 'does not exist', 'has another holder'))
         FROM items i LEFT JOIN items c ON c.id = i.container
         WHERE i.container IS NOT NULL AND (c.id IS NULL OR
           (i.character, i.zone, i.x, i.y, i.z, i.dropped_ms) IS NOT
           (c.character, c.zone, c.x, c.y, c.z, c.dropped_ms)))",

      R"(WITH RECURSIVE reached (id) AS (
           SELECT id FROM items WHERE container IS NULL OR container NOT IN (SELECT id FROM items)
           UNION ALL SELECT items.id FROM reached JOIN items ON items.container = reached.id)
         SELECT printf('item %d is in a cycle of containers', id)
         FROM items WHERE id NOT IN reached)"};
}

Checks ledger_checks(Format format) {
  return {
      // Ids rise by one, except where a restore skipped some.
      R"(WITH steps AS (
           SELECT id, lag(id, 1, (SELECT pruned_through FROM progress)) OVER (ORDER BY id) AS last
           FROM ledger
           UNION ALL
           SELECT next_ledger_id, coalesce((SELECT max(id) FROM ledger), pruned_through)
           FROM progress)
         SELECT printf('the ledger has a gap or a stray row between rows %d and %d', last, id)
         FROM steps WHERE id - last <> 1 AND id - last <> 1 + (
           SELECT coalesce(sum(resumed_at - skipped_from), 0) FROM restores
           WHERE skipped_from > last AND resumed_at <= id))",

      R"(SELECT printf('ledger row %d records no change', id) FROM ledger
         WHERE iif(item IS NULL,
           coalesce(character, to_zone) IS NULL AND coalesce(field, '') NOT IN ('staff', 'custom'),
           from_key IS NULL AND to_key IS NULL))",

      fmt::format(
          R"(SELECT printf('ledger row %d does not follow from what came before for item %d: %s',
                           l.id, l.item, CASE
               WHEN p.id IS NOT NULL AND p.to_key IS NULL THEN 'it had been destroyed'
               WHEN l.from_key IS NULL THEN 'it had already been made'
               WHEN p.id IS NULL AND c.id IS NULL THEN 'it had never been made'
               WHEN p.id IS NULL THEN {0} ELSE {1} END)
             FROM ledger l
             LEFT JOIN ledger p
               ON p.id = (SELECT max(id) FROM ledger WHERE item = l.item AND id < l.id)
             LEFT JOIN checkpoint_items c ON p.id IS NULL AND c.id = l.item
             WHERE l.item IS NOT NULL AND CASE WHEN p.id IS NULL THEN ({2}) IS NOT ({3})
               ELSE p.to_key IS NULL OR ({2}) IS NOT ({4}) END)",
          differences(format, "l.from_", "c."), differences(format, "l.from_", "p.to_"),
          format.columns("l.from_{0}"), format.columns("c.{0}"), format.columns("p.to_{0}")),

      R"(SELECT printf('deed %d should conserve units, but changes the total of %s by %+d',
                       deed, key, total(units))
         FROM (SELECT deed, from_key AS key, -from_count AS units FROM ledger
               WHERE conserves AND from_key IS NOT NULL AND
                     (from_key, from_count) IS NOT (to_key, to_count)
               UNION ALL SELECT deed, to_key, to_count FROM ledger
               WHERE conserves AND to_key IS NOT NULL AND
                     (from_key, from_count) IS NOT (to_key, to_count))
         GROUP BY deed, key HAVING total(units) <> 0)"};
}

// The items as the ledger has them, against the items as they are stored.
Checks item_checks(Format format) {
  const std::string recorded = fmt::format(
      R"(WITH recorded (id, {0}) AS (
           SELECT item, {1} FROM ledger WHERE to_key IS NOT NULL
             AND id IN (SELECT max(id) FROM ledger WHERE item IS NOT NULL GROUP BY item)
           UNION ALL SELECT id, {0} FROM checkpoint_items c
           WHERE NOT EXISTS (SELECT 1 FROM ledger WHERE item = c.id)))",
      format.columns(), format.columns("to_{0}"));
  return {fmt::format(
              R"({} SELECT iif(i.id IS NULL,
               printf('item %d (%s) is missing: the ledger says it exists', r.id, r.key),
               printf('item %d differs from the ledger: %s', r.id, {}))
             FROM recorded r LEFT JOIN items i ON i.id = r.id WHERE ({}) IS NOT ({}))",
              recorded, differences(format, "i.", "r."), format.columns("i.{0}"),
              format.columns("r.{0}")),

          recorded + R"( SELECT printf('item %d (%s) exists, but the ledger %s', id, key,
                       iif(EXISTS (SELECT 1 FROM ledger WHERE item = items.id),
                           'says it was destroyed', 'has no row for it'))
                     FROM items WHERE id NOT IN (SELECT id FROM recorded))"};
}

Checks character_checks() {
  return {
      R"(SELECT printf('character %d is missing: the ledger says it was created', character)
         FROM ledger WHERE field = 'created' AND character NOT IN (SELECT id FROM characters))",

      R"(SELECT printf('the %s color of character %d is %d, which is no color', key, character, value)
         FROM colors WHERE value NOT BETWEEN 0 AND 0xffffff)"};
}

// Beside max(), SQLite takes a group's other columns from the row that has the maximum.
std::string number_check(const AuditedNumbers& numbers) {
  return fmt::format(
      R"(WITH recorded AS (
           SELECT max(id), character, key, value FROM (
             SELECT id, character, key, to_value AS value FROM ledger WHERE field = '{1}'
             UNION ALL SELECT 0, character, key, value FROM checkpoint_{0})
           GROUP BY character, key)
         SELECT printf('the {1} %s of character %d is %s, but the ledger says %s', key, character,
                       coalesce(max(stored), 'missing'), coalesce(max(expected), 'it has none'))
         FROM (SELECT character, key, value AS stored, NULL AS expected FROM {0}
               UNION ALL SELECT character, key, NULL, value FROM recorded)
         GROUP BY character, key HAVING max(stored) IS NOT max(expected))",
      numbers.table, numbers.field);
}

Checks money_checks() {
  return {
      R"(WITH steps AS (
           SELECT id, character, key, from_value, lag(coalesce(to_value, 0))
             OVER (PARTITION BY character, key ORDER BY id) AS last
           FROM ledger WHERE field = 'currency')
         SELECT printf('ledger row %d does not follow from what came before: character %d had %d %s, not %d',
                       id, character, coalesce(last, c.value, 0), key, coalesce(from_value, 0))
         FROM steps LEFT JOIN checkpoint_balances c USING (character, key)
         WHERE coalesce(from_value, 0) <> coalesce(last, c.value, 0))",

      R"(SELECT printf('deed %d should conserve money, but changes the total of %s by %+d',
                       deed, key, sum(coalesce(to_value, 0) - coalesce(from_value, 0)))
         FROM ledger WHERE field = 'currency' AND conserves GROUP BY deed, key
         HAVING sum(coalesce(to_value, 0) - coalesce(from_value, 0)) <> 0)"};
}

Checks chest_checks() {
  return {
      R"(SELECT printf('item %d is in two places: with character %d and in the chest %s',
                       id, character, chest)
         FROM items WHERE character IS NOT NULL AND coalesce(chest, chest_owner) IS NOT NULL)",

      R"(SELECT printf('item %d is in item %d, which is in another chest', i.id, i.container)
         FROM items i JOIN items c ON c.id = i.container
         WHERE (i.chest, i.chest_owner) IS NOT (c.chest, c.chest_owner))",

      R"(SELECT printf('item %d is in a chest of character %s, who does not exist', id, chest_owner)
         FROM items WHERE chest_owner NOT GLOB 'account:*'
           AND CAST(chest_owner AS INTEGER) NOT IN (SELECT id FROM characters))"};
}

Checks staff_checks() {
  return {
      R"(SELECT printf('rollbacks have brought back %d units of ledger row %d, which lost %d',
                       units, entry, coalesce(from_count, 0) - coalesce(to_count, 0))
         FROM restored LEFT JOIN ledger ON id = entry
         WHERE units > coalesce(from_count, 0) - coalesce(to_count, 0))",

      R"(SELECT printf('character %d is erased, but still has items or money', id) FROM characters c
         WHERE name GLOB '(*' AND (EXISTS (SELECT 1 FROM balances WHERE character = c.id)
           OR EXISTS (SELECT 1 FROM items WHERE character = c.id)
           OR EXISTS (SELECT 1 FROM items WHERE character IS NULL AND chest_owner = c.id || '')))"};
}

std::vector<Checks> checks_for(Format format) {
  std::vector<Checks> all = {file_checks(),         place_checks(),
                             ledger_checks(format), item_checks(format),
                             character_checks(),    {number_check(audited_numbers[0])}};
  if (format.number >= 2)
    all.insert(
        all.end(),
        {{number_check(audited_numbers[1])}, money_checks(), chest_checks(), staff_checks()});
  return all;
}

void run_check(Database& db, const std::string& check, std::vector<std::string>& problems) {
  Query row = db.query(check);
  for (size_t found = 0; row.next_row(); ++found) {
    if (found == max_problems_per_check) {
      problems.emplace_back("and more of the same kind");
      return;
    }
    problems.push_back(printable(row.text(), max_problem_characters));
  }
}

}  // namespace

AuditReport audit_database(Database& db) {
  const Transaction snapshot(db, Database::Access::read);
  AuditReport report;
  const Result<> finished = guarded("the audit could not finish", [&] {
    report.items = db.integer("SELECT count(*) FROM items");
    report.characters = db.integer("SELECT count(*) FROM characters WHERE name NOT GLOB '(*'");
    report.ledger_rows = db.integer("SELECT count(*) FROM ledger");
    read_progress(db);
    for (const Checks& checks : checks_for({format_of(db)})) {
      for (const std::string& check : checks) run_check(db, check, report.problems);
    }
  });
  if (!finished) report.problems.push_back(finished.error().message);
  return report;
}

}  // namespace troupe::sqlite
