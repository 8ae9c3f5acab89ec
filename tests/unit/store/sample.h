#pragma once

#include <sys/resource.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "server/store/sqlite/database.h"
#include "server/store/sqlite/sqlite_store.h"
#include "tests/support/matchers.h"
#include "tests/unit/store/stores.h"

// A small history that touches every table. tests/fixtures/format-1.sql holds its result, so
// sample_batches() must not change.
namespace troupe::test {

inline constexpr int64_t sample_ms = 1'800'000'000'000;
inline constexpr CharacterId ann_id{1};
inline constexpr CharacterId bob_id{2};
inline constexpr ItemId bag_id{10};    // Ann's, worn
inline constexpr ItemId pouch_id{11};  // in the bag
inline constexpr ItemId ring_id{12};   // in the pouch
inline constexpr ItemId logs_id{13};   // Ann's, 8 of the first 10
inline constexpr ItemId split_id{14};  // 2 logs split off, and merged into Bob's
inline constexpr ItemId bob_logs_id{15};
inline constexpr ItemId chest_id{16};  // dropped by Bob
inline constexpr ItemId coin_id{17};   // in the chest
inline constexpr uint64_t sample_next_id = 1000;
inline constexpr uint64_t sample_ledger_rows = 18;

CharacterRecord plain_character(uint64_t id, const std::string& folded_name);
HeldItem held_by(CharacterId character, ItemId id, const std::string& key, int32_t count = 1,
                 const Location& location = {});
// Gives Ann a new item.
Batch grant(uint64_t number, uint64_t item, int64_t at_ms = sample_ms);

std::vector<Batch> sample_batches();  // numbered 1 to 3, a second apart
// As they are after those batches.
CharacterRecord sample_ann();
CharacterRecord sample_bob();
KeptAnswer sample_answer();
void expect_sample(Store& store);
void expect_clean(const Result<AuditReport>& report);

// Takes a write's failure for the refusal that StoreQueue would make of it.
template <class T>
Result<T> as_result(Written<T> written) {
  return std::move(written).map_error([](const WriteFailure& failure) {
    return Refusal{Error::storage_unavailable, failure.message};
  });
}

template <class T>
T must(Written<T> written) {
  return must(as_result(std::move(written)));
}

MATCHER_P2(FailsAs, kind, words, "") {
  if (arg) return false;
  *result_listener << arg.error().message;
  return arg.error().kind == kind && arg.error().message.find(words) != std::string::npos;
}
inline constexpr WriteFailure::Kind to_retry = WriteFailure::Kind::retry;
inline constexpr WriteFailure::Kind fenced = WriteFailure::Kind::fenced;
inline constexpr WriteFailure::Kind rejected = WriteFailure::Kind::rejected;

// A store in a folder of its own that holds the sample.
class SampleStore : public testing::Test {
 protected:
  explicit SampleStore(Backend backend = Backend::sqlite);

  // The new writer counts its batches from 1.
  void reopen(const StoreOptions& options = {});
  void close();
  Written<> commit(const Batch& batch) { return writer->commit({&batch, 1}); }
  // Another connection, such as an operator's shell.
  sqlite::Database connect() const { return {file, sqlite::Database::Access::write}; }

  Site site;
  const TempDir& dir = site.dir;
  std::filesystem::path data = site.data;
  std::filesystem::path file = data / "troupe.db";
  std::unique_ptr<Store> store;
  std::unique_ptr<Writer> writer;
};

class EitherStore : public SampleStore, public testing::WithParamInterface<Backend> {
 protected:
  EitherStore() : SampleStore(GetParam()) {}
};

// Another copy of the sample, to which the statements have been applied.
struct DamagedSample {
  DamagedSample(Backend backend, const std::string& statements);

  Site site;
  std::unique_ptr<Store> store = site.open();
};

// A full disk: while it lives, no file of the process can be written past `bytes`.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(uint64_t bytes);
  ~FileSizeLimit();
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;

 private:
  rlimit before_{};
};

}  // namespace troupe::test
