#include "server/store/postgres/copy.h"

#include "server/store/postgres/connection.h"
#include "server/store/postgres/schema.h"
#include "server/store/sql/readers.h"
#include "server/store/sql/rows.h"
#include "server/store/sqlite/commit_count.h"
#include "server/store/sqlite/data_folder.h"
#include "server/store/sqlite/lost_commits.h"
#include "server/store/sqlite/schema.h"

namespace troupe::postgres {
namespace {

using Names = std::vector<std::string>;

template <class... Values>
Names names_in(sql::Database& db, std::string_view select, const Values&... values) {
  Names names;
  for (sql::Query row = db.query(select, values...); row.next_row();) names.push_back(row.text());
  return names;
}

void require_sound(const AuditReport& report, std::string_view which) {
  if (report.ok()) return;
  sql::fail("{} fails its audit with {} problem(s), the first: {}", which, report.problems.size(),
            report.problems.front());
}

// The source names the columns, so one that PostgreSQL's schema lacks fails, and is not left out.
// Every value goes as text, which takes its column's type.
void copy_table(sql::Database& from, sql::Database& to, const std::string& table) {
  const Names columns = names_in(from, "SELECT name FROM pragma_table_info(?)", table);
  std::string list;
  std::string marks;
  for (const std::string& column : columns) {
    list += (list.empty() ? "" : ", ") + column;
    marks += marks.empty() ? "?" : ", ?";
  }
  const std::string insert = fmt::format("INSERT INTO {} ({}) VALUES ({})", table, list, marks);
  for (sql::Query row = from.query(fmt::format("SELECT {} FROM {}", list, table));
       row.next_row();) {
    sql::Query copy = to.query(insert);
    for (size_t index = 0; index < columns.size(); ++index) {
      const bool is_null = row.next_is_null();
      const std::string value = row.text();
      is_null ? copy.bind_nulls(1) : copy.bind(value);
    }
    copy.run();
  }
}

// Those that others refer to come first. An operator's own tables are not copied.
void copy_tables(sql::Database& from, sql::Database& to) {
  to.run("DELETE FROM progress");
  for (const std::string& table : names_in(to, R"(
         SELECT tablename FROM pg_tables WHERE schemaname = current_schema()
         AND tablename NOT IN ('troupe', 'write_counts', 'writers', 'claims', 'nodes', 'letters')
         ORDER BY tablename <> 'characters', tablename)")) {
    copy_table(from, to, table);
  }
  to.run("SELECT setval(pg_get_serial_sequence('erasures', 'id'), max(id)) FROM erasures");
  // Or the audit would be planned for empty tables.
  to.run("ANALYZE");
}

}  // namespace

AuditReport copy_world(const std::filesystem::path& data_folder, const std::string& url) {
  const std::filesystem::path file = data_folder / sqlite::database_name;
  sqlite::check_not_moved(data_folder);
  sqlite::Reader live(file);
  const sqlite::FolderLock lock(data_folder);

  Connection target(url, Connection::Use::bulk);
  sql::Transaction transaction(target, sql::Database::Access::write);
  if (migrate(target) != 0) sql::fail("it holds a world already; use an empty database");

  const sqlite::ScratchFile scratch = sqlite::copy_database(live.db, file);
  live.check_undisturbed();
  sqlite::Database source(scratch.path(), sql::Database::Access::write);
  sqlite::migrate(source);
  for (const std::string& writer : names_in(source, "SELECT name FROM writers"))
    sql::record_lost_players(source, writer);
  AuditReport original = sqlite::audit_file(source);
  sqlite::audit_commits(source, sqlite::CommitCount::read(data_folder), original);
  require_sound(original, "the world");

  copy_tables(source, target);
  AuditReport copied = sql::audit_rows(target, [] { return sql::current_format; });
  require_sound(copied, "the copy");
  transaction.commit();
  sqlite::note_move(data_folder, describe(url));
  return copied;
}

}  // namespace troupe::postgres
