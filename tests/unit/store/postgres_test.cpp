#include <set>

#include "server/store/postgres/dialect.h"
#include "tests/unit/store/sample.h"

namespace troupe::test {
namespace {

class Postgres : public SampleStore {
 protected:
  Postgres() : SampleStore(Backend::postgres) {}

  void end_other_sessions() {
    site.connect()->run(
        "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity"
        " WHERE datname = current_database() AND pid <> pg_backend_pid()");
  }
};

TEST(Dialect, NumbersParametersAsSqliteDoesAndDropsHints) {
  EXPECT_EQ(postgres::insert_of_rows("INSERT INTO t (a, b) VALUES (?, ?)", 3),
            "INSERT INTO t (a, b) VALUES (?, ?), (?, ?), (?, ?)");
  for (const char* other : {"INSERT INTO t VALUES (?, ?) ON CONFLICT DO NOTHING",
                            "INSERT INTO t VALUES (?1, ?1)", "INSERT INTO t VALUES (?, 'x', ?)",
                            "INSERT INTO t SELECT f(?)", "SELECT * FROM (VALUES (?))"})
    EXPECT_EQ(postgres::insert_of_rows(other, 3), "") << other;
  EXPECT_EQ(postgres::translate("SELECT ?, '?', ?4, ?1, ? FROM t INDEXED BY i JOIN u NOT INDEXED"),
            "SELECT $1, '?', $4, $1, $5 FROM t  JOIN u ");
}

TEST_F(Postgres, ConnectionsThatWereEndedAreMadeAgain) {
  expect_sample(*store);
  end_other_sessions();
  must(commit(grant(4, 100)));
  EXPECT_TRUE(must(store->queries().load_item({100})));
}

TEST_F(Postgres, ASnapshotThatLosesItsConnectionFailsAndDoesNotMoveOn) {
  must(store->queries().in_snapshot([&] {
    EXPECT_FALSE(must(store->queries().load_item({100})));
    end_other_sessions();
    must(commit(grant(4, 100)));
    for (int attempt = 0; attempt < 2; ++attempt)
      EXPECT_THAT(store->queries().load_item({100}), IsRefused(Error::storage_unavailable));
  }));
  EXPECT_TRUE(must(store->queries().load_item({100})));
}

TEST_F(Postgres, ALockFailsACommitForARetryAndHoldsUpNoRead) {
  const auto other = site.connect();
  other->run_script("BEGIN; LOCK TABLE ledger IN EXCLUSIVE MODE");
  EXPECT_THAT(commit(grant(4, 100)), FailsAs(to_retry, "lock timeout"));
  EXPECT_FALSE(must(store->queries().load_item({100})));
  other->run_script("ROLLBACK");
  must(commit(grant(4, 100)));
  expect_clean(store->audit());
}

TEST_F(Postgres, ACommitLargerThanThePipelineIsWholeOrNothing) {
  Batch large = grant(4, 100);
  for (uint64_t id = 101; id < 3000; ++id) large.deeds.push_back(grant(4, id).deeds[0]);
  Batch bad = large;
  bad.deeds.push_back(grant(4, ring_id.value).deeds[0]);
  EXPECT_THAT(commit(bad), FailsAs(rejected, "duplicate key"));
  expect_sample(*store);
  must(commit(large));
  EXPECT_EQ(must(store->audit()).items, 2907U);
}

TEST_F(Postgres, ANewerOrForeignDatabaseIsRefused) {
  close();
  site.connect()->run("UPDATE troupe SET format = 99");
  EXPECT_THAT(open_postgres_store(site.url, data),
              IsRefused(Error::storage_unavailable, "99, newer"));
  site.connect()->run("DROP TABLE troupe");
  EXPECT_THAT(open_postgres_store(site.url, data),
              IsRefused(Error::storage_unavailable, "not a Troupe database"));
}

using Migration = SampleStore;

TEST_F(Migration, CopiesEveryRowAndLeavesTheOriginal) {
  const Site target(Backend::postgres);
  EXPECT_THAT(migrate_to_postgres(data, target.url),
              IsRefused(Error::storage_unavailable, "in use"));
  close();
  const std::string before = read_file(file);
  EXPECT_EQ(must(migrate_to_postgres(data, target.url)).ledger_rows, sample_ledger_rows);
  EXPECT_TRUE(read_file(file) == before);
  const auto moved = must(open_postgres_store(target.url, data));
  expect_sample(*moved);
  EXPECT_EQ(must(must(moved->open_writer("server"))->reserve_ids(1)), sample_next_id);
}

TEST_F(Migration, BothStoresHaveTheSameTablesAndColumns) {
  const auto columns = [](const Site& where, const char* select) {
    std::set<std::string> found;
    const auto shell = where.connect();
    for (sql::Query row = shell->query(select); row.next_row();) found.insert(row.text());
    return found;
  };
  const Site other(Backend::postgres);
  other.open();
  EXPECT_EQ(
      columns(site,
              "SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c"
              " WHERE t.type = 'table' AND t.name <> 'sqlite_sequence'"),
      columns(other,
              "SELECT table_name || '.' || column_name FROM information_schema.columns"
              " WHERE table_schema = 'public' AND table_name NOT IN ('troupe', 'write_counts')"));
}

TEST_F(Migration, OfAWorldThatFailsItsAuditLeavesTheTargetEmpty) {
  const Site target(Backend::postgres);
  close();
  connect().run("UPDATE items SET count = 9 WHERE id = 13");
  EXPECT_THAT(migrate_to_postgres(data, target.url),
              IsRefused(Error::storage_unavailable, "item 13 differs"));
  EXPECT_THAT(audit_postgres(target.url), IsRefused(Error::storage_unavailable, "it is empty"));
  reopen();
}

}  // namespace
}  // namespace troupe::test
