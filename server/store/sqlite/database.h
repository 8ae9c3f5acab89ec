#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <memory>

#include "server/store/sql/database.h"

struct sqlite3;
struct sqlite3_file;

namespace troupe::sqlite {

using sql::fail;
using sql::Failure;
using sql::guarded;
using sql::Query;
using sql::Transaction;

// Short, because a shutdown waits for the call in progress. StoreQueue does the retrying.
inline constexpr int32_t lock_patience_ms = 200;

class Database final : public sql::Database {
 public:
  Database(const std::filesystem::path& file, Access access);

  void run_script(const std::string& sql) override;
  // A transaction that writes has the whole database already.
  void lock(std::string_view /*name*/) override {}
  void begin(Access access) override { run(access == Access::write ? "BEGIN IMMEDIATE" : "BEGIN"); }
  void commit() override { run("COMMIT"); }
  int64_t now_ms() override { return clock ? clock() : integer("SELECT unixepoch() * 1000"); }
  void roll_back() noexcept override;
  bool in_transaction() const override;

  // The main file, as SQLite has it open.
  sqlite3_file& file();
  void forget_cached_pages();

  void wait_for_locks(int32_t timeout_ms);
  // Once the flag is set, from any thread, the running statement fails. Null does nothing.
  void interrupt_when(const std::atomic<bool>* flag);
  void checkpoint_on_close(bool enabled);
  // Gives false if another connection is in the way.
  enum class Checkpoint : uint8_t { keep_wal, truncate_wal };
  bool checkpoint(Checkpoint how);

  std::function<int64_t()> clock;  // for a simulator

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
  };
  sql::Statement& statement(std::string_view sql) override;

  std::unique_ptr<sqlite3, Closer> connection_;
  std::map<std::string, std::unique_ptr<sql::Statement>, std::less<>> statements_;
};

}  // namespace troupe::sqlite
