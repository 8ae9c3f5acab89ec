#pragma once

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "server/store/log.h"

struct sqlite3;
struct sqlite3_file;
struct sqlite3_stmt;

// A thin layer over SQLite, private to the store.
namespace troupe::sqlite {

// Thrown inside this module only. After an error SQLite may have dropped the transaction, and the
// next statement would commit alone, so no failure may be stepped over.
struct Failure : std::runtime_error {
  Failure(const std::string& message, WriteFailure::Kind how) : runtime_error(message), kind(how) {}

  WriteFailure::Kind kind;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Failure(fmt::format(format, std::forward<Args>(args)...), WriteFailure::Kind::rejected);
}

// Turns a failure into a refusal, at the module's edge.
template <class Work>
auto guarded(std::string_view what, Work work) -> Result<decltype(work())> {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return {};
    } else {
      return work();
    }
  } catch (const std::runtime_error& error) {
    return refuse(Error::storage_unavailable, "{}: {}", what, error.what());
  }
}

// One use of a cached statement. Parameters are bound, and columns read, from left to right.
class Query {
 public:
  template <class... Values>
  explicit Query(sqlite3_stmt* statement, const Values&... values) : statement_(statement) {
    bind(values...);
  }
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query();

  template <class... Values>
  Query& bind(const Values&... values) {
    (bind_one(values), ...);
    return *this;
  }
  Query& bind_nulls(int count);

  bool next_row();
  void run();

  // NULL reads as 0 or as empty text.
  int64_t integer();
  uint64_t natural() { return static_cast<uint64_t>(integer()); }
  std::optional<int64_t> optional_integer();
  std::string text();
  bool next_is_null() const;
  void skip(int columns) { column_ += columns; }

 private:
  void bind_integer(int64_t value);
  void bind_one(std::string_view text);
  // A uint64_t keeps its bits, so the upper half shows as negative in SQL.
  void bind_one(std::integral auto value) { bind_integer(static_cast<int64_t>(value)); }
  template <class Tag>
  void bind_one(Id<Tag> id) {
    bind_one(id ? std::optional(id.value) : std::nullopt);
  }
  template <class T>
  void bind_one(const std::optional<T>& value) {
    if (value) {
      bind_one(*value);
    } else {
      bind_nulls(1);
    }
  }

  sqlite3_stmt* statement_;
  int parameter_ = 0;
  int column_ = 0;
};

inline std::optional<std::string_view> null_if_empty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

template <class T>
T clamp_to(int64_t value) {
  return static_cast<T>(
      std::clamp<int64_t>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

// For a bound that is compared in SQL, where the upper half would be negative.
inline int64_t sql_limit(uint64_t limit) {
  return static_cast<int64_t>(std::min<uint64_t>(limit, INT64_MAX));
}

// Short, because a shutdown waits for the call in progress. StoreQueue does the retrying.
inline constexpr int32_t lock_patience_ms = 200;

// A connection, for one thread at a time.
class Database {
 public:
  enum class Access : uint8_t { read, write };
  Database(const std::filesystem::path& file, Access access);

  template <class... Values>
  Query query(std::string_view sql, const Values&... values) {
    return Query(statement(sql), values...);
  }
  template <class... Values>
  void run(std::string_view sql, const Values&... values) {
    query(sql, values...).run();
  }
  // The first column of the first row, or 0.
  template <class... Values>
  int64_t integer(std::string_view sql, const Values&... values) {
    Query row = query(sql, values...);
    return row.next_row() ? row.integer() : 0;
  }
  // Any number of statements, which are not cached.
  void run_script(const std::string& sql);

  // An SQL function of a text, and perhaps a number. NULL gives NULL.
  void define(const char* name, std::function<std::string(std::string_view, uint64_t)> function);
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
  bool in_transaction() const;
  void roll_back() noexcept;

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };
  sqlite3_stmt* statement(std::string_view sql);

  std::unique_ptr<sqlite3, Closer> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Closer>, std::less<>> statements_;
};

// Rolls back unless committed. One that only reads sees a single snapshot.
class Transaction {
 public:
  Transaction(Database& db, Database::Access access) : db_(db) {
    db_.roll_back();  // in case the last rollback failed too
    db_.run(access == Database::Access::write ? "BEGIN IMMEDIATE" : "BEGIN");
  }
  ~Transaction() { db_.roll_back(); }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  void commit() { db_.run("COMMIT"); }

 private:
  Database& db_;
};

}  // namespace troupe::sqlite
