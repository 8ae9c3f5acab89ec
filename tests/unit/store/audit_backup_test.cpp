#include <atomic>
#include <set>
#include <thread>

#include "server/store/sqlite/backup.h"
#include "tests/unit/store/sample.h"

namespace troupe::test {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::HasSubstr;

using Audit = SampleStore;

TEST_F(Audit, CountsACleanDatabaseBesideItsServerAndWithoutOne) {
  const AuditReport report = must(audit_folder(data));
  expect_clean(report);
  EXPECT_EQ(report.items, 7U);
  EXPECT_EQ(report.characters, 2U);
  EXPECT_EQ(report.ledger_rows, sample_ledger_rows);

  close();
  const std::string before = read_file(file);
  expect_clean(audit_folder(data));
  EXPECT_TRUE(read_file(file) == before);
}

TEST_F(Audit, RefusesAMissingDatabaseAndMakesNone) {
  EXPECT_THAT(audit_folder(dir.path()), IsRefused(Error::storage_unavailable, "no such database"));
  EXPECT_FALSE(fs::exists(dir / "troupe.db"));
}

using AuditOfRows = EitherStore;
ON_BOTH_STORES(AuditOfRows);

TEST_P(AuditOfRows, NamesEachKindOfDamage) {
  std::vector<std::pair<std::string, std::string>> cases = {
      {"UPDATE items SET count = 9 WHERE id = 13", "item 13 differs from the ledger: count is 9"},
      {"UPDATE items SET character = 2 WHERE id = 13", "character is 2, not 1"},
      {"UPDATE items SET modifiers = NULL", "item 12 differs from the ledger: modifiers is NULL"},
      {"UPDATE items SET key = 'a\x1b' WHERE id = 13", "item 13 differs"},
      {"DELETE FROM items WHERE id = 13", "item 13 (log) is missing"},
      {"INSERT INTO items (id, key, count, character) VALUES (99, 'log', 8, 1)", "has no row"},
      {"INSERT INTO items (id, key, count, character) VALUES (14, 'log', 2, 1)", "was destroyed"},
      {"UPDATE items SET character = 77 WHERE id = 13", "character 77, who does not exist"},
      {"UPDATE items SET character = NULL WHERE id = 13", "item 13 is nowhere"},
      {"UPDATE items SET character = 1 WHERE id = 16", "item 16 is in two places"},
      {"UPDATE items SET slot = 'finger' WHERE id = 12", "in the slot finger and in item 11"},
      {"UPDATE items SET slot = 'back' WHERE id = 16", "in the slot back and on the ground"},
      {"DELETE FROM items WHERE id = 11", "item 12 is in item 11, which does not exist"},
      {"UPDATE items SET container = 10 WHERE id = 15", "which has another holder"},
      {"UPDATE items SET container = 12, slot = NULL WHERE id = 10", "item 10 is in a cycle"},
      {"UPDATE ledger SET to_count = 11 WHERE id = 7", "for item 13: count is 10, not 11"},
      {"DELETE FROM ledger WHERE id = 7", "it had never been made"},
      {"UPDATE ledger SET item = 12 WHERE id = 7", "it had already been made"},
      {"UPDATE ledger SET item = 14 WHERE id = 15", "it had been destroyed"},
      {"UPDATE ledger SET to_count = 6 WHERE id = 15; UPDATE items SET count = 6 WHERE id = 15",
       "deed 14 should conserve units, but changes the total of log by +1"},
      {"UPDATE ledger SET to_key = 'gem' WHERE id = 17; UPDATE items SET key = 'gem' WHERE id = 17",
       "the total of coin by -50"},
      {"DELETE FROM ledger WHERE id = 1", "between rows 0 and 2"},
      {"DELETE FROM ledger WHERE id = 8", "between rows 7 and 9"},
      {"DELETE FROM ledger WHERE id = 18", "between rows 17 and 19"},
      {"UPDATE ledger SET character = NULL WHERE id = 8", "ledger row 8 records no change"},
      {"UPDATE bases SET value = 1 WHERE key = 'str'", "is 1, but the ledger says 80000"},
      {"INSERT INTO bases VALUES (2, 'dex', 5)", "is 5, but the ledger says it has none"},
      {"DELETE FROM characters WHERE id = 2", "character 2 is missing"},
      {"UPDATE colors SET value = -1", "is no color"},
      {"UPDATE progress SET next_id = 17", "id 17 is in use"},
      {"DELETE FROM progress", "the progress table is empty"},
      {"INSERT INTO balances VALUES (1, 'gold', 5)", "the currency gold of character 1 is 5"},
      {"UPDATE ledger SET field = 'currency', conserves = TRUE WHERE key = 'str'",
       "deed 18 should conserve money, but changes the total of str by +30000"},
      {"UPDATE ledger SET field = 'currency', from_value = 3 WHERE field = 'base'",
       "had 0 str, not 3"},
      {"UPDATE items SET chest = 'bank' WHERE id = 13", "with character 1 and in the chest bank"},
      {"UPDATE items SET chest = 'bank' WHERE id = 17", "which is in another chest"},
      {"UPDATE items SET chest_owner = '77' WHERE id = 16", "in a chest of character 77"},
      {"INSERT INTO restored VALUES (1, 4, 13)",
       "brought back 4 units of ledger row 1, which lost 0"},
      {"UPDATE characters SET name = '(erased 1)' WHERE id = 1", "character 1 is erased, but"}};
  if (GetParam() == Backend::postgres) {
    cases.emplace_back("DROP TABLE ledger", "\"ledger\" does not exist");
  } else {
    cases.insert(
        cases.end(),
        {{"INSERT INTO vitals VALUES (77, 'health', 1)", "the table vitals has rows"},
         {"DROP TABLE ledger", "no such table: ledger"},
         {"PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, '(skeleton)', "
          "'(zone)') WHERE name = 'characters_by_skeleton'",
          "the database is corrupt"}});
  }
  for (const auto& [damage, words] : cases) {
    SCOPED_TRACE(damage);
    const DamagedSample damaged(GetParam(), damage);
    const AuditReport report =
        must(GetParam() == Backend::postgres ? audit_postgres(damaged.site.url)
                                             : audit_folder(damaged.site.data));
    EXPECT_THAT(report.problems, Contains(HasSubstr(words)));
    EXPECT_EQ(report.problems.at(0).find('\x1b'), std::string::npos);
  }
}

TEST_P(AuditOfRows, AcceptsKeysThatAnAliasRenamed) {
  CharacterRecord ann = sample_ann();
  ann.sheet.base = {{"forgotten_skill", -1}, {"might", 80'000}};
  const Deed rename{sample_ms,
                    {"server", "alias", ""},
                    false,
                    {{held_by(ann_id, logs_id, "log", 8), held_by(ann_id, logs_id, "timber", 8)}},
                    {{ann_id, "base", "str", 80'000, std::nullopt},
                     {ann_id, "base", "might", std::nullopt, 80'000}}};
  must(commit({4, sample_ms, {ann}, {rename}}));
  expect_clean(store->audit());
  reopen({.ledger_retention_ms = 1});
  must(writer->maintain(sample_ms + 5000));
  expect_clean(store->audit());
}

TEST_P(AuditOfRows, BoundsItsReport) {
  site.connect()->run(
      "WITH RECURSIVE n (id) AS (SELECT 100 UNION ALL SELECT id + 1 FROM n WHERE id < 900)"
      " INSERT INTO items (id, key, count, character) SELECT id, 'log', 1, 1 FROM n");
  const AuditReport report = must(store->audit());
  EXPECT_EQ(report.problems.size(), 101U);
  EXPECT_EQ(report.problems.back(), "and more of the same kind");
}

class Backup : public SampleStore {
 protected:
  Backup() { must(back_up(data, copy)); }

  Result<Restored> restore_into(const fs::path& folder, bool force = false) {
    now_ms += 1000;
    return restore(folder, copy, {force, now_ms});
  }

  // Gives the id of a new item and of its ledger row.
  static std::vector<uint64_t> use_next_ids(const fs::path& folder) {
    const auto restored = must(open_store(folder));
    const auto server = must(restored->open_writer("server"));
    const uint64_t id = must(server->reserve_ids(1));
    must(server->commit(std::vector{grant(1, id)}));
    expect_clean(restored->audit());
    return {id, must(restored->queries().item_history({id}, 0, 1)).at(0).id};
  }

  fs::path copy = dir / "backup.db";
  fs::path fresh = dir / "fresh";
  int64_t now_ms = sample_ms;
};

TEST_F(Backup, RestoresWholeIntoANewFolder) {
  const Restored restored = must(restore_into(fresh));
  EXPECT_EQ(restored.contents.items, 7U);
  EXPECT_FALSE(restored.replaced);
  expect_sample(*must(open_store(fresh)));
  EXPECT_FALSE(fs::exists(dir / "backup.db-wal"));
}

TEST_F(Backup, NeverWritesOrCheckpointsTheLiveDatabase) {
  // The files as a killed server leaves them, with the sample still in the WAL.
  fs::copy(data, fresh);
  const auto contents = [&] {
    return read_file(fresh / "troupe.db") + read_file(fresh / "troupe.db-wal");
  };
  const std::string before = contents();
  must(back_up(fresh, copy));
  EXPECT_TRUE(contents() == before);
  EXPECT_EQ(must(restore_into(dir / "third")).contents.ledger_rows, sample_ledger_rows);
}

TEST_F(Backup, TakenDuringTradesRestoresAndAuditsClean) {
  std::atomic<uint64_t> trades = 0;
  const std::jthread trader([&](const std::stop_token& stop) {
    HeldItem one = held_by(ann_id, logs_id, "log", 8);
    HeldItem other = held_by(bob_id, bob_logs_id, "log", 5);
    while (!stop.stop_requested()) {
      Deed trade{sample_ms, {"Ann", "trade", ""}, true, {{.before = one}, {.before = other}}};
      std::swap(one.holder, other.holder);
      trade.items[0].after = one;
      trade.items[1].after = other;
      EXPECT_THAT(as_result(commit({.number = 4 + trades, .deeds = {trade}})), IsOk());
      ++trades;
      trades.notify_one();
    }
  });
  for (int round = 0; round < 3; ++round) {
    trades.wait(trades);
    const uint64_t acknowledged = trades;
    must(back_up(data, copy));
    expect_clean(audit_folder(data));
    EXPECT_GE(must(restore_into(fresh, true)).contents.ledger_rows,
              sample_ledger_rows + 2 * acknowledged);
  }
}

TEST_F(Backup, OntoAFullDiskKeepsTheEarlierFileAndLeavesNoOther) {
  const std::string earlier = read_file(copy);
  must(commit(grant(4, 100)));
  {
    const FileSizeLimit full(earlier.size() / 2);
    EXPECT_THAT(back_up(data, copy), IsRefused(Error::storage_unavailable));
  }
  EXPECT_TRUE(read_file(copy) == earlier);
  EXPECT_EQ(std::distance(fs::directory_iterator(dir.path()), {}), 2);
}

TEST_F(Backup, RefusesATargetThatItWouldHarm) {
  fs::create_directory_symlink(data, dir / "link");
  for (const fs::path& target : {file, dir / "link/troupe.db", data / "../data/troupe.db-wal",
                                 data / "troupe.db-journal", data / "troupe.lock"}) {
    EXPECT_THAT(back_up(data, target),
                IsRefused(Error::storage_unavailable, "part of the live database"));
  }
  write_file(data / "admin.token", "a secret");
  EXPECT_THAT(back_up(data, data / "admin.token"),
              IsRefused(Error::storage_unavailable, "not an earlier backup"));
  const auto neighbour = must(open_store(fresh));
  EXPECT_THAT(back_up(data, fresh / "troupe.db"),
              IsRefused(Error::storage_unavailable, "another live database"));
  EXPECT_THAT(back_up(data, fresh), IsRefused(Error::storage_unavailable, "not a file"));
  EXPECT_THAT(back_up(data, dir / "absent/x.db"),
              IsRefused(Error::storage_unavailable, "there is no folder"));
  EXPECT_THAT(back_up(dir / "absent", copy),
              IsRefused(Error::storage_unavailable, "no such database"));
  expect_sample(*store);
}

using Restore = Backup;

TEST_F(Restore, RefusesAFolderInUseAndOverwritesOnlyByForce) {
  must(commit(grant(4, 100)));
  EXPECT_THAT(restore_into(data, true), IsRefused(Error::storage_unavailable, "in use"));
  close();
  EXPECT_THAT(restore_into(data), IsRefused(Error::storage_unavailable, "--force"));
  EXPECT_THAT(restore(data, file, {true, now_ms}),
              IsRefused(Error::storage_unavailable, "live database"));

  const Restored restored = must(restore_into(data, true));
  expect_sample(*must(open_store(data)));
  EXPECT_TRUE(must(must(open_store(restored.replaced.value()))->queries().load_item({100})));
}

TEST_F(Restore, VerifiesBeforeItTouchesAnything) {
  close();
  const std::string live = read_file(file);
  const std::string whole = read_file(copy);
  for (const std::string& bytes :
       {std::string(), std::string(9000, 'x'), whole.substr(0, 20'000)}) {
    write_file(copy, bytes);
    EXPECT_THAT(restore_into(data, true), IsRefused(Error::storage_unavailable));
  }
  write_file(copy, whole);
  sqlite::Database(copy, sqlite::Database::Access::write).run("DELETE FROM items WHERE id = 13");
  EXPECT_THAT(restore_into(data, true),
              IsRefused(Error::storage_unavailable, "item 13 (log) is missing"));
  EXPECT_TRUE(read_file(file) == live);
  EXPECT_FALSE(fs::exists(data / "troupe.db.restoring"));
}

TEST_F(Restore, SetsAStaleWalAsideWithOrWithoutItsDatabase) {
  must(commit(grant(4, 100)));
  fs::copy(data, fresh);
  const Restored restored = must(restore_into(fresh, true));
  expect_sample(*must(open_store(fresh)));
  EXPECT_TRUE(must(must(open_store(restored.replaced.value()))->queries().load_item({100})));

  fs::remove(fresh / "troupe.db");
  fs::copy(data / "troupe.db-wal", fresh);
  must(restore_into(fresh));
  expect_sample(*must(open_store(fresh)));
}

TEST_F(Restore, ReplacesACorruptDatabase) {
  write_file(fresh / "troupe.db", "ruined");
  EXPECT_EQ(read_file(must(restore_into(fresh, true)).replaced.value() / "troupe.db"), "ruined");
  expect_sample(*must(open_store(fresh)));
}

TEST_F(Restore, ThatWasInterruptedStopsAServerUntilItIsRunAgain) {
  write_file(fresh / "troupe.db.restoring", "half");
  EXPECT_THAT(open_store(fresh),
              IsRefused(Error::storage_unavailable, "a restore was interrupted"));
  must(restore_into(fresh));
  expect_sample(*must(open_store(fresh)));
}

TEST_F(Restore, NeverReusesAnItemOrLedgerId) {
  close();
  std::set<uint64_t> items;
  std::set<uint64_t> rows;
  const auto expect_new_ids = [&](const fs::path& folder) {
    const std::vector<uint64_t> ids = use_next_ids(folder);
    EXPECT_TRUE(items.insert(ids[0]).second);
    EXPECT_TRUE(rows.insert(ids[1]).second);
    EXPECT_LT(ids[1], uint64_t{1} << 53);
  };
  expect_new_ids(data);
  for (const fs::path& folder : {data, data, fresh, dir / "third"}) {
    must(restore_into(folder, true));
    expect_new_ids(folder);
  }
  // A backup of a restored database, and then a clock that is years behind.
  must(back_up(fresh, copy));
  for (const fs::path& folder : {data, data, dir / "fourth", dir / "fifth"}) {
    must(restore(folder, copy, {.force = true, .now_ms = 0}));
    expect_new_ids(folder);
  }
}

TEST_F(Restore, ALedgerCursorPastTheBackupGetsAnError) {
  must(commit(grant(4, 100)));
  close();
  must(restore_into(data, true));
  const uint64_t new_row = use_next_ids(data)[1];
  reopen();
  EXPECT_THAT(store->queries().ledger(sample_ledger_rows + 1, 5),
              IsRefused(Error::not_found, "restore"));
  EXPECT_EQ(must(store->queries().ledger(sample_ledger_rows, 5)).at(0).id, new_row);
}

}  // namespace
}  // namespace troupe::test
