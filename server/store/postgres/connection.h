// libpq in pipeline mode: statements that are only run go out together, and their answers are read
// when something must be known. So a commit of any size costs a few round trips.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <span>

#include "server/store/sql/database.h"

struct pg_conn;
struct pg_result;

namespace troupe::postgres {

// Where the URL leads, for a message, with no password. Fails if it is malformed.
std::string describe(const std::string& url);

// Connects at its first use, and again at the first use after the connection was lost.
class Connection final : public sql::Database {
 public:
  // One that serves looks rows up by index, and gives up on a lock. `bulk` reads whole tables.
  enum class Use : uint8_t { serve, bulk };
  Connection(std::string url, Use use);
  ~Connection() override;

  void run_script(const std::string& sql) override;
  void lock(std::string_view name) override;
  int64_t now_ms() override;
  void begin(Access access) override;
  void commit() override;
  void roll_back() noexcept override;
  bool in_transaction() const override { return in_transaction_; }
  bool is_open() const { return connection_ != nullptr; }

 private:
  class Prepared;
  struct Closer {
    void operator()(pg_conn* connection) const;
    void operator()(pg_result* result) const;
  };
  using Rows = std::unique_ptr<pg_result, Closer>;
  using Value = std::optional<std::string>;
  struct Unanswered {
    Prepared* preparing = nullptr;
    sql::RowCheck check;
  };

  sql::Statement& statement(std::string_view sql) override;
  void connect();
  void reconnect_if_lost();
  void send(Prepared& statement, std::span<const Value> values, const sql::RowCheck& check);
  void hold(Prepared& insert, std::span<Value> row);
  void send_held();
  // Gives the rows of the last statement, or throws the first failure.
  Rows await_answers();
  Rows read_answer(const Unanswered& sent);
  [[noreturn]] void lose_connection();

  std::string url_;
  Use use_;
  std::unique_ptr<pg_conn, Closer> connection_;
  std::map<std::string, std::unique_ptr<Prepared>, std::less<>> statements_;
  std::deque<Unanswered> unanswered_;
  // A run of rows for one insert. PostgreSQL opens the table and its indexes for each statement.
  Prepared* holding_ = nullptr;
  std::vector<Value> held_;
  std::string warning_;  // the last one
  bool in_transaction_ = false;
};

}  // namespace troupe::postgres
