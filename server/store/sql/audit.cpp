#include "server/store/sql/readers.h"
#include "server/store/sql/rows.h"
#include "shared/core/utf8.h"

// NOT IN is avoided throughout, since PostgreSQL takes quadratic time over a large one.
namespace troupe::sql {
namespace {

constexpr size_t max_problems_per_check = 100;
constexpr size_t max_problem_characters = 400;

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
      "CASE WHEN {0}{{0}} IS NOT DISTINCT FROM {1}{{0}} THEN ''"
      " ELSE '; {{0}} is ' || quote({0}{{0}}) || ', not ' || quote({1}{{0}}) END",
      found, expected);
  return fmt::format("substr({}, 3)", format.columns(column, " || "));
}

std::string no_such_character(std::string_view id) {
  return fmt::format("NOT EXISTS (SELECT 1 FROM characters WHERE characters.id = {})", id);
}

std::string with_sign(std::string_view number) {
  return fmt::format("CASE WHEN {0} > 0 THEN '+' ELSE '' END || {0}", number);
}

Checks place_checks() {
  return {{"id {} is in use, but the next id to be given out is {}",
           R"(SELECT used, next_id
          FROM progress, (SELECT max(id) AS used FROM items
                          UNION SELECT max(id) FROM characters
                          UNION SELECT max(item) FROM ledger WHERE item IS NOT NULL) AS highest
          WHERE used >= next_id)"},

          {"item {} is held by character {}, who does not exist",
           "SELECT id, character FROM items WHERE character IS NOT NULL AND " +
               no_such_character("character")},

          {"item {} is nowhere: it has neither a holder nor a zone",
           "SELECT id FROM items WHERE character IS NULL AND coalesce(zone, '') = ''"},

          {"item {} is in two places: with character {} and on the ground of {}",
           "SELECT id, character, zone FROM items WHERE character IS NOT NULL AND zone <> ''"},

          {"item {} is in two places: in the slot {} and {}",
           R"(SELECT id, slot, coalesce('in item ' || container, 'on the ground')
          FROM items WHERE slot IS NOT NULL AND (container IS NOT NULL OR character IS NULL))"},

          {"item {} is in item {}, which {}",
           R"(SELECT i.id, i.container,
            CASE WHEN c.id IS NULL THEN 'does not exist' ELSE 'has another holder' END
          FROM items i LEFT JOIN items c ON c.id = i.container
          WHERE i.container IS NOT NULL AND (c.id IS NULL OR
            (i.character, i.zone, i.x, i.y, i.z, i.dropped_ms) IS DISTINCT FROM
            (c.character, c.zone, c.x, c.y, c.z, c.dropped_ms)))"},

          {"item {} is in a cycle of containers",
           R"(WITH RECURSIVE reached (id) AS (
            SELECT id FROM items i WHERE NOT EXISTS (SELECT 1 FROM items WHERE id = i.container)
            UNION ALL SELECT items.id FROM reached JOIN items ON items.container = reached.id)
          SELECT id FROM items EXCEPT SELECT id FROM reached)"}};
}

Checks ledger_checks(Format format) {
  return {// Ids rise by one, except where a restore skipped some.
          {"the ledger has a gap or a stray row between rows {} and {}",
           R"(WITH steps AS (
            SELECT id, lag(id, 1, (SELECT pruned_through FROM progress)) OVER (ORDER BY id) AS last
            FROM ledger
            UNION ALL
            SELECT next_ledger_id, coalesce((SELECT max(id) FROM ledger), pruned_through)
            FROM progress)
          SELECT last, id FROM steps WHERE id - last <> 1 AND id - last <> 1 + (
            SELECT coalesce(sum(resumed_at - skipped_from), 0) FROM restores
            WHERE skipped_from > last AND resumed_at <= id))"},

          {"ledger row {} records no change",
           R"(SELECT id FROM ledger WHERE CASE WHEN item IS NULL
            THEN character IS NULL AND to_zone IS NULL
              AND coalesce(field, '') NOT IN ('staff', 'custom')
            ELSE from_key IS NULL AND to_key IS NULL END)"},

          {"ledger row {} does not follow from what came before for item {}: {}",
           fmt::format(
               R"(SELECT l.id, l.item, CASE
                WHEN p.id IS NOT NULL AND p.to_key IS NULL THEN 'it had been destroyed'
                WHEN l.from_key IS NULL THEN 'it had already been made'
                WHEN p.id IS NULL AND c.id IS NULL THEN 'it had never been made'
                WHEN p.id IS NULL THEN {0} ELSE {1} END
              FROM ledger l
              LEFT JOIN ledger p
                ON p.id = (SELECT max(id) FROM ledger WHERE item = l.item AND id < l.id)
              LEFT JOIN checkpoint_items c ON p.id IS NULL AND c.id = l.item
              WHERE l.item IS NOT NULL AND CASE WHEN p.id IS NULL THEN ({2}) IS DISTINCT FROM ({3})
                ELSE p.to_key IS NULL OR ({2}) IS DISTINCT FROM ({4}) END)",
               differences(format, "l.from_", "c."), differences(format, "l.from_", "p.to_"),
               format.columns("l.from_{0}"), format.columns("c.{0}"), format.columns("p.to_{0}"))},

          {"deed {} should conserve units, but changes the total of {} by {}",
           fmt::format(
               R"(SELECT deed, key, {}
              FROM (SELECT deed, from_key AS key, -from_count AS units FROM ledger
                    WHERE conserves AND from_key IS NOT NULL AND
                          (from_key, from_count) IS DISTINCT FROM (to_key, to_count)
                    UNION ALL SELECT deed, to_key, to_count FROM ledger
                    WHERE conserves AND to_key IS NOT NULL AND
                          (from_key, from_count) IS DISTINCT FROM (to_key, to_count)) AS moved
              GROUP BY deed, key HAVING sum(units) <> 0)",
               with_sign("sum(units)"))}};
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
  return {{"item {} {}", fmt::format(
                             R"({} SELECT r.id, CASE WHEN i.id IS NULL
                THEN '(' || r.key || ') is missing: the ledger says it exists'
                ELSE 'differs from the ledger: ' || {} END
              FROM recorded r LEFT JOIN items i ON i.id = r.id WHERE ({}) IS DISTINCT FROM ({}))",
                             recorded, differences(format, "i.", "r."), format.columns("i.{0}"),
                             format.columns("r.{0}"))},

          {"item {} ({}) exists, but the ledger {}", recorded + R"(
         SELECT id, key, CASE WHEN EXISTS (SELECT 1 FROM ledger WHERE item = items.id)
           THEN 'says it was destroyed' ELSE 'has no row for it' END
         FROM items WHERE id IN (SELECT id FROM items EXCEPT SELECT id FROM recorded))"}};
}

Checks character_checks() {
  return {{"character {} is missing: the ledger says it was created",
           "SELECT character FROM ledger WHERE field = 'created' AND " +
               no_such_character("character")},

          {"the {} color of character {} is {}, which is no color",
           "SELECT key, character, value FROM colors WHERE value NOT BETWEEN 0 AND 16777215"}};
}

// The last row of the ledger counts, or with none the checkpoint.
Check number_check(const AuditedNumbers& numbers) {
  return {
      fmt::format("the {} {{}} of character {{}} is {{}}, but the ledger says {{}}", numbers.field),
      fmt::format(
          R"(WITH sources AS (
                   SELECT character, key, value, 'stored' AS source FROM {0}
                   UNION ALL SELECT character, key, value, 'checkpoint' FROM checkpoint_{0}
                   UNION ALL SELECT character, key, to_value, 'ledger' FROM ledger WHERE id IN
                     (SELECT max(id) FROM ledger WHERE field = '{1}' GROUP BY character, key)),
                 compared AS (
                   SELECT character, key, max(value) FILTER (WHERE source = 'stored') AS found,
                     CASE WHEN count(*) FILTER (WHERE source = 'ledger') > 0
                       THEN max(value) FILTER (WHERE source = 'ledger')
                       ELSE max(value) FILTER (WHERE source = 'checkpoint') END AS expected
                   FROM sources GROUP BY character, key)
                 SELECT key, character, coalesce(found || '', 'missing'),
                   coalesce(expected || '', 'it has none')
                 FROM compared WHERE found IS DISTINCT FROM expected)",
          numbers.table, numbers.field)};
}

Checks money_checks() {
  constexpr std::string_view made = "sum(coalesce(to_value, 0) - coalesce(from_value, 0))";
  return {{"ledger row {} does not follow from what came before: character {} had {} {}, not {}",
           R"(WITH steps AS (
            SELECT id, character, key, from_value, lag(coalesce(to_value, 0))
              OVER (PARTITION BY character, key ORDER BY id) AS last
            FROM ledger WHERE field = 'currency')
          SELECT id, character, coalesce(last, c.value, 0), key, coalesce(from_value, 0)
          FROM steps LEFT JOIN checkpoint_balances c USING (character, key)
          WHERE coalesce(from_value, 0) <> coalesce(last, c.value, 0))"},

          {"deed {} should conserve money, but changes the total of {} by {}",
           fmt::format("SELECT deed, key, {} FROM ledger WHERE field = 'currency' AND conserves"
                       " GROUP BY deed, key HAVING {} <> 0",
                       with_sign(made), made)}};
}

Checks chest_checks() {
  const std::string owner = owning_character("chest_owner");
  return {{"item {} is in two places: with character {} and in the chest {}",
           R"(SELECT id, character, chest FROM items
          WHERE character IS NOT NULL AND coalesce(chest, chest_owner) IS NOT NULL)"},

          {"item {} is in item {}, which is in another chest",
           R"(SELECT i.id, i.container FROM items i JOIN items c ON c.id = i.container
          WHERE (i.chest, i.chest_owner) IS DISTINCT FROM (c.chest, c.chest_owner))"},

          {"item {} is in a chest of character {}, who does not exist",
           fmt::format("SELECT id, chest_owner FROM items WHERE {} IS NOT NULL AND {}", owner,
                       no_such_character(owner))}};
}

Checks staff_checks() {
  return {{"rollbacks have brought back {} units of ledger row {}, which lost {}",
           R"(SELECT units, entry, coalesce(from_count, 0) - coalesce(to_count, 0)
          FROM restored LEFT JOIN ledger ON id = entry
          WHERE units > coalesce(from_count, 0) - coalesce(to_count, 0))"},

          {"character {} is erased, but still has items or money",
           R"(SELECT id FROM characters c WHERE substr(name, 1, 1) = '('
          AND (EXISTS (SELECT 1 FROM balances WHERE character = c.id)
            OR EXISTS (SELECT 1 FROM items WHERE character = c.id)
            OR EXISTS (SELECT 1 FROM items WHERE character IS NULL AND chest_owner = c.id || '')))"}};
}

std::vector<Checks> checks_for(Format format, const Checks& first) {
  std::vector<Checks> all = {first,
                             place_checks(),
                             ledger_checks(format),
                             item_checks(format),
                             character_checks(),
                             {number_check(audited_numbers[0])}};
  if (format.number >= 2)
    all.insert(
        all.end(),
        {{number_check(audited_numbers[1])}, money_checks(), chest_checks(), staff_checks()});
  return all;
}

std::string filled(std::string_view message, Query& row) {
  std::string text;
  for (size_t at = message.find("{}"); at != std::string_view::npos; at = message.find("{}")) {
    text += message.substr(0, at);
    text += row.text();
    message.remove_prefix(at + 2);
  }
  return text += message;
}

void run_check(Database& db, const Check& check, std::vector<std::string>& problems) {
  Query row = db.query(fmt::format("{} LIMIT {}", check.query, max_problems_per_check + 1));
  for (size_t found = 0; row.next_row(); ++found) {
    problems.push_back(found == max_problems_per_check
                           ? "and more of the same kind"
                           : printable(filled(check.message, row), max_problem_characters));
  }
}

}  // namespace

AuditReport audit_rows(Database& db, const std::function<size_t()>& read_format,
                       const Checks& first) {
  AuditReport report;
  const Result<> finished = guarded("the audit could not finish", [&] {
    report.items = db.integer("SELECT count(*) FROM items");
    report.characters =
        db.integer("SELECT count(*) FROM characters WHERE substr(name, 1, 1) <> '('");
    report.ledger_rows = db.integer("SELECT count(*) FROM ledger");
    read_progress(db);
    for (const Checks& checks : checks_for({read_format()}, first)) {
      for (const Check& check : checks) run_check(db, check, report.problems);
    }
  });
  if (!finished) report.problems.push_back(finished.error().message);
  return report;
}

}  // namespace troupe::sql
