#include "server/store/postgres/connection.h"

#include <libpq-fe.h>

#include <array>
#include <charconv>
#include <utility>

#include "server/store/postgres/dialect.h"
#include "shared/core/utf8.h"

namespace troupe::postgres {
namespace {

using sql::Failure;

// Bounds the answers that libpq holds for us.
constexpr size_t max_unanswered = 2000;
constexpr size_t rows_per_insert = 16;
constexpr size_t max_cause_characters = 300;

constexpr Oid inferred_type = 0;
constexpr Oid boolean_type = 16;
constexpr Oid bigint_type = 20;

// Nothing may be acknowledged before it is flushed, whatever the database's default.
constexpr std::string_view common_settings = R"(
  SET jit = off;
  SET standard_conforming_strings = on;
  SET client_min_messages = warning;
  SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off';)";
// A plan is kept, so one that scanned a table while it was small would go on doing so. And a
// process that is paused must lose its locks before the other nodes' leases are in danger.
constexpr std::string_view serving_settings = R"(
  SET enable_seqscan = off;
  SET lock_timeout = '2s';
  SET idle_in_transaction_session_timeout = '1500ms';)";

std::string first_line(const char* message) {
  const std::string_view text = message != nullptr ? message : "";
  return printable(text.substr(0, text.find('\n')), max_cause_characters);
}

// Bad data, a broken rule, a bad statement, a limit and corruption do not mend with time. A
// privilege can be given back.
bool is_lasting(std::string_view state) {
  const std::string_view kind = state.substr(0, 2);
  return kind == "21" || kind == "22" || kind == "23" || (kind == "42" && state != "42501") ||
         kind == "54" || kind == "XX";
}

std::string_view state_of(const PGresult* result) {
  const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  return state != nullptr ? state : "";
}

Failure failure_of(const PGresult* result) {
  const char* primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  return {first_line(primary != nullptr ? primary : PQresultErrorMessage(result)),
          is_lasting(state_of(result)) ? WriteFailure::Kind::rejected : WriteFailure::Kind::retry};
}

bool succeeded(const PGresult* result) {
  return PQresultStatus(result) == PGRES_COMMAND_OK || PQresultStatus(result) == PGRES_TUPLES_OK;
}

}  // namespace

// libpq's own messages quote what they cannot parse, and a password with an unescaped @ or / runs
// on into the host, the port or the database. So nothing of a URL is shown until it is known to be
// sound.
std::string describe(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  std::map<std::string, std::string> given;
  for (const auto* each = options.get(); each != nullptr && each->keyword != nullptr; ++each) {
    if (each->val != nullptr) given[each->keyword] = each->val;
  }
  const std::string port = given["port"].empty() ? "" : ":" + given["port"];
  const std::string place = given["host"] + port + "/" + given["dbname"];
  if (!options || place.find('@') != std::string::npos ||
      given["port"].find_first_not_of("0123456789,") != std::string::npos) {
    sql::fail(
        "it is not a URL such as postgresql://USER:PASSWORD@HOST:PORT/NAME. In a password, write "
        "%40 for @, %2F for / and %25 for %");
  }
  return "postgresql://" + printable(place, max_cause_characters);
}

class Connection::Prepared final : public sql::Statement {
 public:
  Prepared(Connection& connection, std::string_view shared_sql, size_t number)
      : name(fmt::format("s{}", number)),
        sql(translate(shared_sql)),
        of_many_rows(insert_of_rows(shared_sql, rows_per_insert)),
        connection_(connection) {}

  void bind_null(int parameter) override { bind(parameter, inferred_type, std::nullopt); }
  void bind_integer(int parameter, int64_t value) override {
    bind(parameter, bigint_type, std::to_string(value));
  }
  void bind_boolean(int parameter, bool value) override {
    bind(parameter, boolean_type, value ? "t" : "f");
  }
  void bind_text(int parameter, std::string_view text) override {
    bind(parameter, inferred_type, escape_text(text));
  }

  void run(int parameters, const sql::RowCheck& check) override {
    if (connection_.in_transaction_ && !check && !of_many_rows.empty()) {
      connection_.hold(*this, std::span(values).first(parameters));
    } else {
      connection_.send(*this, std::span(values).first(parameters), check);
    }
    if (!connection_.in_transaction_ || connection_.unanswered_.size() >= max_unanswered)
      connection_.await_answers();
  }
  bool next_row(int parameters) override {
    if (!rows_) {
      connection_.send(*this, std::span(values).first(parameters), nullptr);
      rows_ = connection_.await_answers();
    }
    return ++row_ < PQntuples(rows_.get());
  }
  void reset() noexcept override {
    rows_.reset();
    row_ = -1;
  }

  bool is_null(int column) const override { return PQgetisnull(rows_.get(), row_, column) != 0; }
  int64_t integer(int column) const override {
    const std::string_view digits = value(column);
    int64_t number = digits == "t" ? 1 : 0;
    std::from_chars(digits.begin(), digits.end(), number);
    return number;
  }
  std::string text(int column) const override { return unescape_text(value(column)); }

  const std::string name;
  const std::string sql;
  const std::string of_many_rows;
  bool is_prepared = false;  // on this connection, or about to be
  std::vector<Oid> types;
  std::vector<Value> values;

 private:
  void bind(size_t parameter, Oid type, Value value) {
    types.resize(std::max(types.size(), parameter));
    values.resize(types.size());
    types[parameter - 1] = type;
    values[parameter - 1] = std::move(value);
  }
  std::string_view value(int column) const {
    return is_null(column) ? "" : PQgetvalue(rows_.get(), row_, column);
  }

  Connection& connection_;
  Rows rows_;
  int row_ = -1;
};

void Connection::Closer::operator()(pg_conn* connection) const {
  PQfinish(connection);
}

void Connection::Closer::operator()(pg_result* result) const {
  PQclear(result);
}

Connection::Connection(std::string url, Use use) : url_(std::move(url)), use_(use) {}

Connection::~Connection() = default;

sql::Statement& Connection::statement(std::string_view sql) {
  auto found = statements_.find(sql);
  if (found == statements_.end())
    found =
        statements_.emplace(sql, std::make_unique<Prepared>(*this, sql, statements_.size())).first;
  return *found->second;
}

void Connection::connect() {
  // The URL overrides those before it. Without the TCP settings, a host that has vanished is waited
  // for for hours.
  const auto settings = std::to_array<std::pair<const char*, const char*>>(
      {{"fallback_application_name", "troupe"},
       {"target_session_attrs", use_ == Use::serve ? "read-write" : "any"},
       {"connect_timeout", "3"},
       {"keepalives_idle", "2"},
       {"keepalives_interval", "1"},
       {"keepalives_count", "3"},
       {"tcp_user_timeout", "5000"},
       {"dbname", url_.c_str()},
       {"client_encoding", "UTF8"},
       {nullptr, nullptr}});
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : settings) {
    keys.push_back(key);
    values.push_back(value);
  }
  connection_.reset(PQconnectdbParams(keys.data(), values.data(), 1));
  if (PQstatus(connection_.get()) != CONNECTION_OK) lose_connection();
  for (const auto& [sql, prepared] : statements_) prepared->is_prepared = false;
  const auto keep = [](void* warning, const PGresult* notice) {
    if (state_of(notice).starts_with("01"))
      *static_cast<std::string*>(warning) = failure_of(notice).what();
  };
  PQsetNoticeReceiver(connection_.get(), keep, &warning_);
  const std::string set =
      fmt::format("{}{}", common_settings, use_ == Use::serve ? serving_settings : "");
  if (!succeeded(Rows(PQexec(connection_.get(), set.c_str())).get()) ||
      PQenterPipelineMode(connection_.get()) == 0) {
    lose_connection();
  }
}

void Connection::lose_connection() {
  const std::string cause =
      connection_ ? first_line(PQerrorMessage(connection_.get())) : "the connection was lost";
  connection_.reset();
  unanswered_.clear();
  held_.clear();
  throw Failure(cause, WriteFailure::Kind::retry);
}

// Never inside a transaction, whose rest would commit alone.
void Connection::reconnect_if_lost() {
  if (in_transaction_) return connection_ ? void() : lose_connection();
  // If the server has gone, the first read finds its farewell and the second the end.
  for (int read = 0; read < 2 && connection_; ++read) {
    if (PQconsumeInput(connection_.get()) == 0) connection_.reset();
  }
  if (!connection_) connect();
}

void Connection::send(Prepared& statement, std::span<const Value> values,
                      const sql::RowCheck& check) {
  send_held();
  reconnect_if_lost();
  const auto parameters = static_cast<int>(values.size());
  if (!std::exchange(statement.is_prepared, true)) {
    statement.types.resize(values.size(), inferred_type);
    if (PQsendPrepare(connection_.get(), statement.name.c_str(), statement.sql.c_str(), parameters,
                      statement.types.data()) == 0) {
      lose_connection();
    }
    unanswered_.push_back({.preparing = &statement});
  }
  std::vector<const char*> texts;
  texts.reserve(values.size());
  for (const Value& value : values) texts.push_back(value ? value->c_str() : nullptr);
  if (PQsendQueryPrepared(connection_.get(), statement.name.c_str(), parameters, texts.data(),
                          nullptr, nullptr, 0) == 0) {
    lose_connection();
  }
  unanswered_.push_back({.check = check});
}

void Connection::hold(Prepared& insert, std::span<Value> row) {
  if (holding_ != &insert) send_held();
  holding_ = &insert;
  std::move(row.begin(), row.end(), std::back_inserter(held_));
  if (held_.size() == rows_per_insert * row.size())
    send(static_cast<Prepared&>(statement(insert.of_many_rows)), std::exchange(held_, {}), nullptr);
}

void Connection::send_held() {
  const std::vector<Value> held = std::exchange(held_, {});
  for (std::span rest(held); !rest.empty(); rest = rest.subspan(holding_->values.size()))
    send(*holding_, rest.first(holding_->values.size()), nullptr);
}

Connection::Rows Connection::read_answer(const Unanswered& sent) {
  Rows answer(PQgetResult(connection_.get()));
  if (!answer) lose_connection();
  while (Rows(PQgetResult(connection_.get()))) {
    if (PQstatus(connection_.get()) != CONNECTION_OK) break;
  }
  if (sent.preparing != nullptr) sent.preparing->is_prepared = succeeded(answer.get());
  return answer;
}

Connection::Rows Connection::await_answers() {
  send_held();
  if (!connection_ || PQpipelineSync(connection_.get()) == 0) lose_connection();
  // All are read before any is acted on, so that a failure leaves the pipeline empty.
  const std::deque<Unanswered> sent = std::exchange(unanswered_, {});
  std::vector<Rows> answers;
  for (const Unanswered& each : sent) {
    answers.push_back(read_answer(each));
    if (PQstatus(connection_.get()) != CONNECTION_OK) break;
  }
  if (PQresultStatus(Rows(PQgetResult(connection_.get())).get()) != PGRES_PIPELINE_SYNC) {
    const auto failed = std::find_if_not(answers.begin(), answers.end(),
                                         [](const Rows& rows) { return succeeded(rows.get()); });
    if (failed == answers.end()) lose_connection();
    connection_.reset();
    throw Failure(failure_of(failed->get()).what(), WriteFailure::Kind::retry);
  }
  for (size_t index = 0; index < answers.size(); ++index) {
    const PGresult* answer = answers[index].get();
    if (!succeeded(answer)) {
      // It has become a standby, and the URL may name the new primary too.
      if (state_of(answer) == "25006") connection_.reset();
      throw failure_of(answer);
    }
    if (sent[index].check && PQntuples(answer) > 0)
      sent[index].check(unescape_text(PQgetvalue(answer, 0, 0)));
  }
  return answers.empty() ? nullptr : std::move(answers.back());
}

void Connection::run_script(const std::string& sql) {
  reconnect_if_lost();
  await_answers();
  // A pipeline takes one statement at a time.
  if (PQexitPipelineMode(connection_.get()) == 0) lose_connection();
  const Rows result(PQexec(connection_.get(), sql.c_str()));
  if (!result || PQenterPipelineMode(connection_.get()) == 0) lose_connection();
  if (!succeeded(result.get())) throw failure_of(result.get());
}

void Connection::lock(std::string_view name) {
  run("SELECT pg_advisory_xact_lock(hashtextextended('troupe ' || ?, 0))", name);
}

int64_t Connection::now_ms() {
  return integer("SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint");
}

void Connection::begin(Access access) {
  reconnect_if_lost();
  in_transaction_ = true;
  try {
    run(access == Access::write ? "BEGIN ISOLATION LEVEL READ COMMITTED"
                                : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    // A reader holds nobody up, and may take its time between two queries.
    if (access == Access::read) run("SET LOCAL idle_in_transaction_session_timeout = '60s'");
  } catch (const Failure&) {
    in_transaction_ = false;
    throw;
  }
}

void Connection::commit() {
  // A check that fails is no error to the database, which would go on to commit.
  send_held();
  if (!unanswered_.empty()) await_answers();
  if (PQtransactionStatus(connection_.get()) != PQTRANS_INTRANS)
    throw Failure("the transaction had already failed", WriteFailure::Kind::retry);
  warning_.clear();
  run("COMMIT");
  await_answers();
  in_transaction_ = false;
  // A wait for a synchronous standby that is cancelled reports success, with only a warning.
  if (!warning_.empty()) throw Failure(warning_, WriteFailure::Kind::retry);
}

void Connection::roll_back() noexcept {
  if (!in_transaction_) return;
  held_.clear();
  // After a failure the pipeline skips all up to its next wait, so the rollback goes apart.
  if (!unanswered_.empty()) std::ignore = sql::guarded("", [&] { await_answers(); });
  const Result<> rolled_back = sql::guarded("", [&] {
    run("ROLLBACK");
    await_answers();
  });
  if (!rolled_back) connection_.reset();
  in_transaction_ = false;
}

}  // namespace troupe::postgres
