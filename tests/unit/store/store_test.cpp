#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>

#include "server/store/sqlite/backup.h"
#include "tests/unit/store/sample.h"

namespace {
std::atomic<int> flushes = 0;
}

// SQLite's calls come here in place of the C library, to be counted.
extern "C" [[gnu::visibility("default")]] int fsync(int fd) {
  ++flushes;
  return static_cast<int>(syscall(SYS_fsync, fd));
}
extern "C" [[gnu::visibility("default")]] int fdatasync(int fildes) {
  return fsync(fildes);
}

namespace troupe::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Ids = std::vector<uint64_t>;
using Names = std::vector<std::string>;
constexpr Error unavailable = Error::storage_unavailable;

Ids ids_of(const Result<std::vector<LedgerEntry>>& entries) {
  Ids ids;
  for (const LedgerEntry& entry : must(entries)) ids.push_back(entry.id);
  return ids;
}

Names names_of(const Result<std::vector<CharacterSummary>>& summaries) {
  Names names;
  for (const CharacterSummary& summary : must(summaries)) names.push_back(summary.name.folded);
  return names;
}

using Records = EitherStore;
ON_BOTH_STORES(Records);

TEST_P(Records, ComeBackExactlyAfterARestart) {
  reopen();
  expect_sample(*store);
  EXPECT_EQ(must(writer->reserve_ids(1)), sample_next_id);
  EXPECT_FALSE(must(store->queries().load_character("cy")));
}

TEST(MemoryStore, StartsAtOneAndKeepsTheSameRecordsBatchByBatch) {
  const auto store = must(open_memory_store());
  const auto writer = must(store->open_writer("server"));
  EXPECT_EQ(must(writer->reserve_ids(1)), 1U);
  for (const Batch& batch : sample_batches()) must(writer->commit({&batch, 1}));
  expect_sample(*store);
  EXPECT_EQ(must(writer->maintain(sample_ms)), 0U);
}

TEST_P(Records, ASaveRemovesWhatTheCharacterNoLongerHas) {
  CharacterRecord ann = plain_character(ann_id.value, "anne");
  ann.marks = {{7, 3}};
  must(commit({.number = 4, .characters = {ann}}));
  ann.sheet.items = sample_ann().sheet.items;
  ann.outcomes = sample_ann().outcomes;
  EXPECT_EQ(must(store->queries().load_character("anne")), ann);
  EXPECT_FALSE(must(store->queries().load_character("ann")));
}

TEST_P(Records, OnlyTheLatestOutcomesAreKeptFromEveryBatchOfAGroup) {
  std::vector<Batch> batches;
  for (uint64_t ordinal = 3; ordinal <= 300; ++ordinal) {
    CharacterRecord ann = sample_ann();
    ann.outcomes = {{ordinal, 7, ordinal}};
    batches.push_back({.number = ordinal + 1, .characters = {ann}});
  }
  must(writer->commit(batches));
  const std::vector<Outcome> kept = must(store->queries().load_character("ann"))->outcomes;
  ASSERT_EQ(kept.size(), remembered_replies);
  EXPECT_EQ(kept.front().ordinal, 301 - remembered_replies);
  EXPECT_EQ(kept.back().ordinal, 300U);
}

TEST_P(Records, ARetrySkipsTheBatchesThatAreAlreadyStored) {
  std::vector<Batch> batches = sample_batches();
  must(writer->commit(batches));
  expect_sample(*store);
  batches.push_back(grant(4, 5000));
  must(writer->commit(batches));
  EXPECT_EQ(must(store->audit()).ledger_rows, sample_ledger_rows + 1);
  EXPECT_EQ(must(writer->reserve_ids(1)), 5001U);
}

TEST_P(Records, AGroupWithABadBatchStoresNothing) {
  Batch orphan = grant(5, 101);
  orphan.deeds[0].items[0].after = held_by(ann_id, {101}, "apple", 1, {.container = {999}});
  for (const Batch& bad : {grant(6, 101), grant(5, ring_id.value), orphan}) {
    EXPECT_THAT(writer->commit(std::vector{grant(4, 100), bad}), FailsAs(rejected, ""));
    expect_sample(*store);
  }
  must(commit(grant(4, 100)));
}

TEST_P(Records, ACharacterFromAFailedCommitIsWrittenByTheRetry) {
  CharacterRecord ann = sample_ann();
  ann.sheet.base.begin()->second += 1000;
  ann.whereabouts.position.x += 1;
  ann.marks = {{8, 1}};
  const Batch save{.number = 4, .characters = {ann}};
  EXPECT_THAT(writer->commit(std::vector{save, grant(6, 100)}), FailsAs(rejected, "follow"));
  must(commit(save));
  EXPECT_EQ(must(store->queries().load_character("ann")), ann);
}

TEST_P(Records, CharactersAreFoundByAccountPrefixAndItem) {
  CharacterRecord alt = plain_character(3, "anné");
  alt.account = sample_ann().account;
  must(commit(
      {.number = 4, .characters = {alt, plain_character(4, "a%"), plain_character(5, "ao")}}));

  EXPECT_EQ(names_of(store->queries().characters_of(alt.account)), (Names{"ann", "anné"}));
  EXPECT_EQ(names_of(store->queries().search_characters("ann", "", SIZE_MAX)),
            (Names{"ann", "anné"}));
  EXPECT_EQ(names_of(store->queries().search_characters("a%", "", 10)), Names{"a%"});
  EXPECT_EQ(names_of(store->queries().search_characters("", "ann", 2)), (Names{"anné", "ao"}));
  EXPECT_EQ(must(store->queries().owner_of(bob_logs_id)),
            (CharacterSummary{bob_id, sample_bob().name, "", true, "human", "village", 0,
                              sample_bob().created_ms}));
  EXPECT_FALSE(must(store->queries().owner_of(coin_id)));
  EXPECT_EQ(std::get<OnGround>(must(store->queries().load_item(coin_id))->holder).zone, "village");
  EXPECT_FALSE(must(store->queries().load_item(split_id)));
}

TEST_P(Records, ABanThatHasRunOutLiftsTheEarlierOne) {
  const Ban longer{"rude", "again", sample_ms, std::nullopt};
  must(commit({.number = 4, .bans = {{"cheat", "", sample_ms, sample_ms}, longer}}));
  EXPECT_EQ(must(store->queries().starting_state()).bans, std::vector{longer});
}

TEST_P(Records, AnAnswerIsKeptForSevenDays) {
  const int64_t expiry_ms = sample_ms + 2000 + kept_answer_ms;
  must(writer->maintain(expiry_ms - 1));
  EXPECT_TRUE(must(writer->claim_key("order-1", "", expiry_ms - 1)).stored);
  EXPECT_FALSE(must(writer->claim_key("order-1", "", expiry_ms)).stored);
  must(writer->maintain(expiry_ms));
  EXPECT_EQ(site.connect()->integer("SELECT count(*) FROM answers"), 0);
  EXPECT_EQ(must(store->audit()).ledger_rows, sample_ledger_rows);
}

TEST_P(Records, APositionIsClampedOnlyToItsType) {
  site.connect()->run(
      "UPDATE characters SET x = 1e15, y = -1e15, z = 2000000000, yaw = 70000, zone = 'x'");
  EXPECT_EQ(must(store->queries().load_character("bob"))->whereabouts,
            (Whereabouts{"x", {INT32_MAX, INT32_MIN, 2'000'000'000}, 65535}));
}

TEST_P(Records, AnyBytesComeBackAsTheyWent) {
  using namespace std::string_literals;
  std::vector<Ban> bans;
  for (const std::string& text : {"a\0b"s, "\x01"s,
                                  "\x01"
                                  "00"s,
                                  "b\xff\xc3"s, "c?1 '$1' \\ é"s})
    bans.push_back({text, text, sample_ms});
  must(commit({.number = 4, .bans = bans}));
  EXPECT_THAT(must(store->queries().starting_state()).bans, testing::IsSupersetOf(bans));
  EXPECT_FALSE(must(store->queries().load_character("ann\0"s)));
}

TEST_P(Records, DamagedRowsAreRefusedAndHarmNobodyElse) {
  for (const std::string& damage : Names{
           "UPDATE items SET modifiers = 'nonsense'", "UPDATE items SET modifiers = '[[1, 2, 3]]'",
           "UPDATE items SET modifiers = '" + std::string(100'000, '[') + "'",
           "UPDATE items SET dye = -1", "UPDATE items SET count = 1e12",
           "UPDATE items SET container = id", "UPDATE items SET container = 15",
           "UPDATE colors SET value = 1e9"}) {
    SCOPED_TRACE(damage.substr(0, 50));
    const DamagedSample damaged(GetParam(), damage + " WHERE character = 1");
    const auto claimer = must(damaged.store->open_writer("server"));
    EXPECT_THAT(damaged.store->queries().load_character("ann"),
                IsRefused(unavailable, "is damaged"));
    EXPECT_THAT(claimer->claim_character("ann"), FailsAs(rejected, "is damaged"));
    EXPECT_EQ(must(claimer->claim_character("bob")).stored, sample_bob());
    EXPECT_EQ(damaged.site.connect()->integer("SELECT count(*) FROM claims"), 1);
  }
}

using Ledger = EitherStore;
ON_BOTH_STORES(Ledger);

TEST_P(Ledger, HistoryTellsWhoWhenWhyAndWhatMergedIn) {
  const std::vector<LedgerEntry> history = must(store->queries().item_history(bob_logs_id, 0, 10));
  ASSERT_EQ(ids_of(history), (Ids{9, 14, 15}));
  EXPECT_EQ(history[0].from_name + ">" + history[0].to_name, ">Bob");
  EXPECT_EQ(history[1].from_name + ">" + history[1].to_name, "Ann>");
  EXPECT_EQ(history[1].cause, (Cause{"Ann", "give", "7:2"}));
  EXPECT_EQ(history[1].at_ms, sample_ms + 1000);
  EXPECT_EQ(history[1].item->before->item->split_from, logs_id);
  EXPECT_EQ(history[1].deed, history[2].deed);
  EXPECT_NE(history[0].deed, history[1].deed);
  EXPECT_EQ(ids_of(store->queries().item_history(bob_logs_id, 9, 1)), Ids{14});
  EXPECT_EQ(ids_of(store->queries().item_history(bob_logs_id, UINT64_MAX, 1)), Ids{});
  EXPECT_EQ(ids_of(store->queries().item_history(split_id, 0, 10)), (Ids{13, 14}));
}

TEST_P(Ledger, LossesAreWhatLeftACharacterNewestFirst) {
  const CharacterId ann = sample_ann().id;
  Ids expected;
  for (const LedgerEntry& entry : must(store->queries().ledger(0, 100))) {
    if (!entry.item || entry.from_name != "Ann") continue;
    if (entry.to_name != "Ann" || entry.item->after->item->count < entry.item->before->item->count)
      expected.insert(expected.begin(), entry.id);
  }
  ASSERT_GE(expected.size(), 2U);
  EXPECT_EQ(ids_of(store->queries().losses_of(ann, 0, 100)), expected);
  EXPECT_EQ(ids_of(store->queries().losses_of(ann, UINT64_MAX, 1)), Ids{expected[0]});
  EXPECT_EQ(ids_of(store->queries().losses_of(ann, expected[0], 1)), Ids{expected[1]});
}

TEST_P(Ledger, TheFeedResumesFromACursor) {
  EXPECT_EQ(ids_of(store->queries().ledger(0, 2)), (Ids{1, 2}));
  EXPECT_EQ(ids_of(store->queries().ledger(16, 5)), (Ids{17, 18}));
  EXPECT_EQ(must(store->queries().ledger(17, 1)).at(0).to_name, "Ann");
  EXPECT_EQ(ids_of(store->queries().ledger(18, 5)), Ids{});
  EXPECT_THAT(store->queries().ledger(19, 5), IsRefused(Error::not_found));
}

TEST_P(Ledger, PruningLeavesACheckpointThatTheAuditStartsFrom) {
  reopen({.ledger_retention_ms = 10'000});
  for (const auto& [age_ms, rows] : {std::pair{0, 18U}, {1, 7U}, {1001, 3U}, {2001, 0U}}) {
    must(writer->maintain(sample_ms + 10'000 + age_ms));
    expect_clean(store->audit());
    EXPECT_EQ(must(store->audit()).ledger_rows, rows);
  }
  must(commit(grant(1, 100)));
  EXPECT_THAT(store->queries().ledger(17, 5), IsRefused(Error::not_found, "pruned"));
  EXPECT_EQ(ids_of(store->queries().ledger(18, 5)), Ids{19});
  EXPECT_EQ(ids_of(store->queries().ledger(0, 5)), Ids{19});

  site.connect()->run_script(
      "UPDATE items SET count = 9 WHERE id = 13; DELETE FROM bases WHERE key = 'str'");
  EXPECT_EQ(must(store->audit()).problems,
            (Names{"item 13 differs from the ledger: count is 9, not 8",
                   "the base str of character 1 is missing, but the ledger says 80000"}));
}

using Disk = SampleStore;

TEST_F(Disk, AnotherWritersLockFailsCommitsButNotReadsUntilItEnds) {
  sqlite::Database other = connect();
  other.run("BEGIN IMMEDIATE");
  reopen();
  EXPECT_THAT(commit(grant(1, 100)), FailsAs(to_retry, "locked"));
  EXPECT_THAT(writer->maintain(sample_ms), IsOk());
  EXPECT_EQ(must(store->queries().load_character("ann")), sample_ann());
  other.run("ROLLBACK");
  expect_sample(*store);
  must(commit(grant(1, 100)));
}

TEST_F(Disk, AMissingTableOrACorruptPageIsNotRetried) {
  const int64_t page =
      connect().integer("SELECT rootpage FROM sqlite_schema WHERE name = 'ledger'");
  close();
  write_file(file, read_file(file).replace((page - 1) * 4096, 4096, 4096, 'x'));
  reopen();
  EXPECT_THAT(commit(grant(1, 100)), FailsAs(rejected, "malformed"));
  connect().run("DROP TABLE bans");
  EXPECT_THAT(commit({.number = 1, .bans = {{"cheat"}}}), FailsAs(rejected, "no such table"));
}

TEST_F(Disk, OnlyCommitsAndReservationsAreFlushed) {
  const auto flushes_of = [](const auto& write) {
    const int before = flushes;
    must(write());
    return flushes - before;
  };
  const std::vector<Claim> claims = {{Claim::Kind::character, "ann"}};
  EXPECT_EQ(flushes_of([&] { return writer->claim_character("ann"); }), 0);
  EXPECT_EQ(flushes_of([&] { return writer->claim_name({"Cy", "cy", "~cy"}, "account", 8); }), 0);
  EXPECT_EQ(flushes_of([&] { return writer->claim_key("order-2", "", sample_ms); }), 0);
  EXPECT_EQ(flushes_of([&] { return commit(grant(4, 100)); }), 1);
  EXPECT_EQ(flushes_of([&] { return writer->release(claims); }), 0);
  EXPECT_EQ(flushes_of([&] { return writer->reserve_ids(10); }), 1);
}

TEST_F(Disk, APageLimitFailsWholeBatchesUntilThereIsRoom) {
  reopen();
  reopen({.max_bytes = fs::file_size(file)});
  Batch large = grant(1, 100);
  for (uint64_t id = 101; id < 1000; ++id) large.deeds.push_back(grant(4, id).deeds[0]);
  EXPECT_THAT(commit(large), FailsAs(to_retry, "full"));
  reopen();
  expect_sample(*store);
  must(commit(large));
  EXPECT_EQ(must(store->audit()).items, 907U);
}

TEST_F(Disk, ServiceResumesWithoutARestartWhenAFullDiskFrees) {
  {
    const FileSizeLimit full(fs::file_size(data / "troupe.db-wal") + 5000);
    EXPECT_THAT(commit(grant(4, 100)), FailsAs(to_retry, ""));
    EXPECT_FALSE(must(store->queries().load_item({100})));
  }
  must(commit(grant(4, 100)));
  reopen();
  EXPECT_TRUE(must(store->queries().load_item({100})));
  expect_clean(store->audit());
}

TEST_F(Disk, TheWalGrowsUnderAReaderAndShrinksUnderLoadOnceItCloses) {
  sqlite::Database reader = connect();
  reader.run_script("BEGIN; SELECT * FROM items");
  uint64_t wal_bytes = 0;
  for (uint64_t number = 4; number < 10; ++number) {
    must(commit(grant(number, 100 + number)));
    const uint64_t before = std::exchange(wal_bytes, must(writer->maintain(sample_ms)));
    EXPECT_GT(wal_bytes, before);
  }
  reader.run("COMMIT");
  must(commit(grant(10, 200)));
  EXPECT_EQ(must(writer->maintain(sample_ms)), 0U);
}

using Opening = SampleStore;

TEST_F(Opening, ASecondServerIsKeptOut) {
  EXPECT_THAT(open_store(data), IsRefused(unavailable, "in use"));
  close();
  EXPECT_THAT(open_store(data), IsOk());
}

TEST_F(Opening, AnUnwritableFolderIsNamedWithTheUid) {
  // Below a file, since permissions do not stop root.
  const fs::path folder = file / "data";
  EXPECT_THAT(open_store(folder), IsRefused(unavailable, fmt::format("{} is not writable by uid {}",
                                                                     folder.string(), geteuid())));
}

TEST_F(Opening, ANewerDatabaseIsLeftAsItIsWithItsWal) {
  close();
  {
    sqlite::Database newer = connect();
    newer.checkpoint_on_close(false);
    newer.run("PRAGMA user_version = 99");
  }
  const auto contents = [&] { return read_file(file) + read_file(data / "troupe.db-wal"); };
  const std::string before = contents();
  EXPECT_THAT(open_store(data), IsRefused(unavailable, "version 99, newer"));
  EXPECT_TRUE(contents() == before);
}

TEST_F(Opening, AForeignOrCorruptDatabaseIsLeftAsItIs) {
  close();
  const std::string whole = read_file(file);
  sqlite::Database(dir / "other.db", sqlite::Database::Access::write).run("CREATE TABLE t (x)");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {read_file(dir / "other.db"), "not a Troupe database"},
      {std::string(5000, 'x'), "not a database"},
      {"x", "not a database"},
      {whole.substr(0, whole.size() / 2), "malformed"},
      {whole.substr(0, 4096) + std::string(whole.size() - 4096, 'x'), "malformed"}};
  for (const auto& [bytes, words] : cases) {
    write_file(file, bytes);
    EXPECT_THAT(open_store(data), IsRefused(unavailable, words));
    EXPECT_TRUE(read_file(file) == bytes) << words;
  }
}

class FormatOne : public testing::Test {
 protected:
  static int64_t format_of(const fs::path& file) {
    return sqlite::Database(file, sqlite::Database::Access::read).integer("PRAGMA user_version");
  }
  static void load_sample(const fs::path& file) {
    sqlite::Database(file, sqlite::Database::Access::write)
        .run_script(read_file(source_dir() / "tests/fixtures/format-1.sql"));
  }

  // Ann joined, dropped her torch and was granted 3 logs under the key order-1.
  static void expect_released_world(const fs::path& folder) {
    const auto store = must(open_store(folder));
    const auto writer = must(store->open_writer("server"));
    EXPECT_EQ(format_of(folder / "troupe.db"), 2);
    EXPECT_EQ(must(store->queries().starting_state()).ground.at(0).item->key, "torch");
    EXPECT_THAT(must(writer->claim_key("order-1", "", 0)).stored.value().body,
                HasSubstr("results"));
    CharacterRecord ann = must(writer->claim_character("ann")).stored.value();
    const ItemId apple{must(writer->reserve_ids(1))};
    EXPECT_GT(apple.value, 100'000U) << "the release had reserved those";
    Batch batch = grant(1, apple.value);
    batch.deeds[0].items[0].after->holder = ann.id;
    must(writer->commit({&batch, 1}));
    EXPECT_EQ(must(store->queries().load_character("ann"))->sheet.items.size(),
              ann.sheet.items.size() + 1);
    expect_clean(store->audit());
  }

  TempDir dir;
  fs::path released = source_dir() / "tests/fixtures/release-0.1.0";
};

TEST_F(FormatOne, MigratesWholeAndKeepsACopy) {
  load_sample(dir / "troupe.db");
  const auto store = must(open_store(dir.path()));
  expect_sample(*store);
  EXPECT_EQ(must(must(store->open_writer("server"))->reserve_ids(1)), sample_next_id);
  EXPECT_EQ(format_of(dir / "troupe.db"), 2);
  EXPECT_EQ(format_of(dir / "troupe.db.format-1"), 1);

  fs::create_directory(dir / "earlier");
  fs::rename(dir / "troupe.db.format-1", dir / "earlier/troupe.db");
  expect_sample(*must(open_store(dir / "earlier")));
}

TEST_F(FormatOne, AMigrationThatFailsChangesNothing) {
  load_sample(dir / "troupe.db");
  sqlite::Database shell(dir / "troupe.db", sqlite::Database::Access::write);
  shell.run("CREATE TABLE claims (of_an_operator)");
  EXPECT_THAT(open_store(dir.path()), IsRefused(unavailable, "claims already exists"));
  EXPECT_EQ(shell.integer("SELECT last_batch FROM progress"), 3);
  shell.run("DROP TABLE claims");
  expect_sample(*must(open_store(dir.path())));
}

TEST_F(FormatOne, IsAuditedAndBackedUpAsItIsAndMigratedByARestore) {
  load_sample(dir / "troupe.db");
  const std::string before = read_file(dir / "troupe.db");
  expect_clean(audit_folder(dir.path()));
  must(back_up(dir.path(), dir / "backup.db"));
  must(restore(dir / "restored", dir / "backup.db", {.now_ms = sample_ms}));
  EXPECT_TRUE(read_file(dir / "troupe.db") == before);
  EXPECT_EQ(format_of(dir / "backup.db"), 1);
  EXPECT_EQ(format_of(dir / "restored/troupe.db"), 2);
  expect_sample(*must(open_store(dir / "restored")));
}

TEST_F(FormatOne, ADatabaseThatTheReleaseMadeGoesOn) {
  fs::copy(released / "troupe.db", dir.path());
  expect_clean(audit_folder(dir.path()));
  expect_released_world(dir.path());
}

TEST_F(FormatOne, ABackupThatTheReleaseMadeRestores) {
  must(restore(dir.path(), released / "backup.db", {.now_ms = sample_ms}));
  expect_released_world(dir.path());
}

}  // namespace
}  // namespace troupe::test
