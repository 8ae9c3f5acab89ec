// What the rows need of a database. Both stores share one set of SQL, in what SQLite and PostgreSQL
// have in common, with these of SQLite's, which PostgreSQL's store provides: parameters as `?` or
// `?N`, the hints INDEXED BY and NOT INDEXED, and the functions instr() and quote().
//
// A database may be across a network, so a statement that is only run need not wait for its answer.
// Its failure then comes from a later read, or from the commit. And a query may fetch all of its
// rows at once, so it needs a LIMIT even if its reader stops early.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "server/store/log.h"

namespace troupe::sql {

// Thrown inside the stores only. After an error the database may have dropped the transaction, and
// the next statement would commit alone, so no failure may be stepped over.
struct Failure : std::runtime_error {
  Failure(const std::string& message, WriteFailure::Kind how) : runtime_error(message), kind(how) {}

  WriteFailure::Kind kind;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Failure(fmt::format(format, std::forward<Args>(args)...), WriteFailure::Kind::rejected);
}

// Turns a failure into a refusal, at a store's edge.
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

// Gets the first column of a statement's first row, if it has one. It may throw a Failure.
using RowCheck = std::function<void(const std::string&)>;

// Parameters count from 1, and columns from 0.
class Statement {
 public:
  virtual ~Statement() = default;

  virtual void bind_null(int parameter) = 0;
  virtual void bind_integer(int parameter, int64_t value) = 0;
  virtual void bind_boolean(int parameter, bool value) = 0;
  virtual void bind_text(int parameter, std::string_view text) = 0;

  virtual void run(int parameters, const RowCheck& check) = 0;
  virtual bool next_row(int parameters) = 0;
  virtual void reset() noexcept = 0;

  virtual bool is_null(int column) const = 0;
  virtual int64_t integer(int column) const = 0;
  virtual std::string text(int column) const = 0;
};

// One use of a cached statement. Parameters are bound, and columns read, from left to right.
class Query {
 public:
  template <class... Values>
  explicit Query(Statement& statement, const Values&... values) : statement_(statement) {
    bind(values...);
  }
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query() { statement_.reset(); }

  template <class... Values>
  Query& bind(const Values&... values) {
    (bind_one(values), ...);
    return *this;
  }
  Query& bind_nulls(int count);

  bool next_row();
  // The check is made before the transaction commits, but perhaps after this returns.
  void run(const RowCheck& check = nullptr) { statement_.run(parameter_, check); }

  // NULL reads as 0 or as empty text.
  int64_t integer() { return statement_.integer(column_++); }
  uint64_t natural() { return static_cast<uint64_t>(integer()); }
  std::optional<int64_t> optional_integer();
  std::string text() { return statement_.text(column_++); }
  bool next_is_null() const { return statement_.is_null(column_); }
  void skip(int columns) { column_ += columns; }

 private:
  void bind_one(std::string_view text) { statement_.bind_text(++parameter_, text); }
  // A uint64_t keeps its bits, so the upper half shows as negative in SQL.
  template <std::integral T>
  void bind_one(T value) {
    if constexpr (std::is_same_v<T, bool>) {
      statement_.bind_boolean(++parameter_, value);
    } else {
      statement_.bind_integer(++parameter_, static_cast<int64_t>(value));
    }
  }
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

  Statement& statement_;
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

// A statement that inserts a row, or updates the one with the same `keys`. Its parameters are the
// keys, and then the others.
std::string upsert(std::string_view table, std::initializer_list<std::string_view> keys,
                   std::initializer_list<std::string_view> others);

// A connection, for one thread at a time.
class Database {
 public:
  enum class Access : uint8_t { read, write };

  virtual ~Database() = default;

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
  // Any number of statements, which are not cached or translated.
  virtual void run_script(const std::string& sql) = 0;

  // Waits until no other transaction has the lock of this name, and keeps it until this one ends.
  // What is read afterwards has all that the last holder wrote.
  virtual void lock(std::string_view name) = 0;

  // The one clock that all its writers agree on.
  virtual int64_t now_ms() = 0;

  // For a Transaction.
  virtual void begin(Access access) = 0;
  virtual void commit() = 0;
  virtual void roll_back() noexcept = 0;
  virtual bool in_transaction() const = 0;

 private:
  virtual Statement& statement(std::string_view sql) = 0;
};

// Rolls back unless committed. One that only reads sees a single snapshot.
class Transaction {
 public:
  Transaction(Database& db, Database::Access access) : db_(db) {
    db_.roll_back();  // in case the last rollback failed too
    db_.begin(access);
  }
  ~Transaction() { db_.roll_back(); }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  void commit() { db_.commit(); }

 private:
  Database& db_;
};

}  // namespace troupe::sql
