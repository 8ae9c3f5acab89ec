// A writer's row in `writers` is its fence: the row names one incarnation, every transaction checks
// it under the write lock, and a successor overwrites it. The row also counts the incarnation's
// batches, so a number can never be mistaken for another writer's.
//
// The successor takes over inside its first write, not when it opens, so that a server can start
// while the disk is full or locked. By then it has read the world, so it takes over only if the row
// is still as it was at the opening.
//
// The log and the directory share a connection, because SQLite drops a connection's whole cache
// whenever another one writes.
#pragma once

#include <chrono>

#include "server/store/sqlite/commit_count.h"
#include "server/store/sqlite/file_watch.h"
#include "server/store/sqlite/rows.h"
#include "server/store/sqlite/sqlite_store.h"
#include "server/store/sqlite/sweep.h"

namespace troupe::sqlite {

class SqliteWriter final : public Writer {
 public:
  SqliteWriter(const std::filesystem::path& file, std::string name, const StoreOptions& options);

  Written<> commit(std::span<const Batch> batches) override;
  Result<uint64_t> maintain(int64_t now_ms) override;
  Result<bool> sweep() override;

  Written<uint64_t> reserve_ids(uint64_t count) override;
  Written<NameClaim> claim_name(const Name& name, std::string_view account,
                                size_t account_limit) override;
  Written<NameClaim> claim_new_name(const Name& name, std::string_view folded_now) override;
  Written<NameClaim> claim_places(std::span<const std::string> folded_names,
                                  std::string_view account, size_t account_limit) override;
  Written<Claimed<CharacterRecord>> claim_character(std::string_view folded_name) override;
  Written<Claimed<KeptAnswer>> claim_key(std::string_view key, std::string_view digest,
                                         int64_t now_ms) override;
  Written<> release(std::span<const Claim> claims) override;

 private:
  using Clock = std::chrono::steady_clock;

  struct Row {
    uint64_t incarnation = 0;
    uint64_t last_batch = 0;

    bool operator==(const Row&) const = default;
  };
  enum class Flush : uint8_t { now, with_next_commit };

  // One transaction, behind the fence.
  Written<> write(Flush flush, const std::function<void()>& work);
  Row read_row();
  void check_files();
  void pass_fence();
  void write_characters(std::span<const Batch> batches, Progress& progress);
  void write_batch(const Batch& batch, Progress& progress);
  std::optional<std::string> rival_for(const Claim& claim);
  void reject_if_contested(const Claim& claim);
  void drop(const Claim& claim);
  void limit_size(uint64_t bytes);
  std::string explain(const Failure& failure) const;
  void prune(int64_t now_ms);
  bool puts_off_checkpoint() const;
  void checkpoint();

  std::filesystem::path file_;
  std::string name_;
  StoreOptions options_;
  Database db_;
  CommitCount commit_count_;
  FileWatch watch_;
  Sweep sweep_{db_, file_};
  std::optional<std::string> rescue_;  // what came of it, while a file is lost
  uint64_t incarnation_ = 0;
  Row predecessor_;
  // The characters that were saved lately, as the database has them.
  std::map<CharacterId, CharacterRecord> last_saved_;
  bool wrote_since_upkeep_ = false;
  bool wal_is_overgrown_ = false;
  Clock::time_point checkpointed_ = Clock::now();
  // Since then. The quickest tells the time of a flush, whatever the size of the others.
  std::optional<Clock::duration> quickest_commit_;
};

}  // namespace troupe::sqlite
