#include <chrono>

#include "server/store/backup.h"
#include "tests/unit/store/sample.h"

// The measurements of docs/storage.md. They run only with --gtest_also_run_disabled_tests.
namespace troupe::test {
namespace {

constexpr uint64_t items_each = 10;
constexpr uint64_t bases_each = 20;

template <class Work>
double milliseconds_of(int repeats, Work work) {
  const auto start = std::chrono::steady_clock::now();
  for (int repeat = 0; repeat < repeats; ++repeat) work();
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  return taken.count() / repeats;
}

CharacterRecord player(uint64_t id) {
  CharacterRecord record = plain_character(id, fmt::format("player{}", id));
  for (uint64_t base = 0; base < bases_each; ++base) {
    record.sheet.base[fmt::format("skill{}", base)] = 50'000;
  }
  record.sheet.vitals = {{"health", 100}, {"mana", 100}};
  return record;
}

HeldItem item_of(uint64_t player_id, uint64_t index, int32_t count = 1) {
  return held_by({player_id}, {player_id * items_each + index}, "log", count);
}

class Figures : public testing::TestWithParam<uint64_t> {
 protected:
  void commit(Batch batch) {
    batch.number = ++batches;
    must(store->commit({&batch, 1}));
  }

  void populate() {
    Batch batch;
    for (uint64_t id = 1; id <= GetParam(); ++id) {
      batch.characters.push_back(player(id));
      Deed& deed = batch.deeds.emplace_back(Deed{sample_ms, {"server", "create", ""}, false});
      for (const auto& [key, value] : batch.characters.back().sheet.base) {
        deed.sheets.push_back({{id}, "base", key, std::nullopt, value});
      }
      for (uint64_t index = 0; index < items_each; ++index) {
        deed.items.push_back({.after = item_of(id, index)});
      }
      if (id % 1000 == 0) commit(std::exchange(batch, {}));
    }
  }

  // Each is an item change, its ledger row, its outcome and the save of a different character.
  Batch hundred_commands(uint64_t round) {
    Batch batch;
    const uint64_t turn = round / 10;
    for (uint64_t index = 0; index < 100; ++index) {
      const uint64_t id = 1 + (round % 10 * 100 + index) * (GetParam() / 1000);
      CharacterRecord& record = batch.characters.emplace_back(player(id));
      record.whereabouts.position.x = static_cast<int32_t>(round);
      record.marks = {{7, turn + 1}};
      record.outcomes = {{turn + 1, 7, turn + 1}};
      batch.deeds.push_back({sample_ms,
                             {record.name.text, "gather", "7:1"},
                             false,
                             {{item_of(id, turn), item_of(id, turn, 2)}}});
    }
    return batch;
  }

  TempDir dir;
  std::unique_ptr<Store> store = must(open_store(dir.path()));
  uint64_t batches = 0;
};

TEST_P(Figures, DISABLED_WithStoredCharacters) {
  populate();
  std::vector<Batch> rounds;
  rounds.reserve(10 * items_each);
  for (uint64_t round = 0; round < 10 * items_each; ++round) {
    rounds.push_back(hundred_commands(round));
  }
  const double commit_ms = milliseconds_of(1, [&] {
    for (Batch& batch : rounds) commit(std::move(batch));
  });
  store.reset();

  const double open_ms =
      milliseconds_of(50, [&] { must(must(open_store(dir.path()))->starting_state()); });
  store = must(open_store(dir.path()));
  uint64_t loads = 0;
  const double load_ms = milliseconds_of(1000, [&] {
    const uint64_t id = 1 + ++loads * 7919 % GetParam();
    EXPECT_TRUE(must(store->load_character(fmt::format("player{}", id))));
  });
  const double audit_ms = milliseconds_of(1, [&] { expect_clean(audit_folder(dir.path())); });
  uint64_t bytes = 0;
  const double backup_ms =
      milliseconds_of(1, [&] { bytes = must(back_up(dir.path(), dir / "backup.db")); });
  fmt::print(
      "{} characters: {:.0f} commands/s, open {:.2f} ms, load {:.3f} ms, audit {:.0f} ms, "
      "backup {:.0f} ms, {} bytes\n",
      GetParam(), static_cast<double>(rounds.size()) * 100 * 1000 / commit_ms, open_ms, load_ms,
      audit_ms, backup_ms, bytes);
}

INSTANTIATE_TEST_SUITE_P(Store, Figures, testing::Values(1000, 100'000));

}  // namespace
}  // namespace troupe::test
