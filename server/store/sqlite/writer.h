// The log and the directory share a connection, because SQLite drops a connection's whole cache
// whenever another one writes.
#pragma once

#include <chrono>

#include "server/store/sql/erasures.h"
#include "server/store/sql/writer.h"
#include "server/store/sqlite/commit_count.h"
#include "server/store/sqlite/database.h"
#include "server/store/sqlite/file_watch.h"
#include "server/store/sqlite/sqlite_store.h"

namespace troupe::sqlite {

class SqliteWriter final : public sql::RowWriter {
 public:
  SqliteWriter(const std::filesystem::path& file, std::string name, const StoreOptions& options);

  Written<> commit(std::span<const Batch> batches) override;
  Result<uint64_t> maintain(int64_t now_ms) override;
  Result<bool> sweep() override;

 private:
  using Clock = std::chrono::steady_clock;

  SqliteWriter(std::unique_ptr<Database> db, const std::filesystem::path& file, std::string name,
               StoreOptions options);

  void transact(Flush flush, const std::function<void()>& work) override;
  void check_files();
  void limit_size(uint64_t bytes);
  std::string explain(const Failure& failure) const;
  bool puts_off_checkpoint() const;
  void checkpoint();

  std::unique_ptr<Database> connection_;
  std::filesystem::path file_;
  StoreOptions options_;
  CommitCount commit_count_;
  FileWatch watch_;
  sql::Sweep sweep_;
  std::optional<std::string> rescue_;  // what came of it, while a file is lost
  bool wrote_since_upkeep_ = false;
  bool wal_is_overgrown_ = false;
  Clock::time_point checkpointed_ = Clock::now();
  // Since then. The quickest tells the time of a flush, whatever the size of the others.
  std::optional<Clock::duration> quickest_commit_;
};

}  // namespace troupe::sqlite
