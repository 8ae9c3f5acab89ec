#include "server/store/sqlite/database.h"

#include <sqlite3.h>

#include <system_error>

#include "shared/core/utf8.h"

namespace troupe::sqlite {
namespace {

constexpr size_t max_message_characters = 200;

[[noreturn]] void fail_with_cause(sqlite3* connection) {
  // A damaged file can put any bytes into SQLite's message.
  std::string message = printable(sqlite3_errmsg(connection), max_message_characters);
  const int code = sqlite3_errcode(connection);
  const int cause = sqlite3_system_errno(connection);
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0)
    message += fmt::format(" ({})", std::generic_category().message(cause));
  // These come of the data or the schema, which time will not mend. The rest come of the machine.
  const bool lasting = code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH ||
                       code == SQLITE_TOOBIG || code == SQLITE_ERROR || code == SQLITE_CORRUPT ||
                       code == SQLITE_NOTADB;
  throw Failure(message, lasting ? WriteFailure::Kind::rejected : WriteFailure::Kind::retry);
}

class Prepared final : public sql::Statement {
 public:
  Prepared(sqlite3* connection, std::string_view sql) {
    if (sqlite3_prepare_v3(connection, sql.data(), static_cast<int>(sql.size()),
                           SQLITE_PREPARE_PERSISTENT, &statement_, nullptr) != SQLITE_OK) {
      fail_with_cause(connection);
    }
  }
  ~Prepared() override { sqlite3_finalize(statement_); }
  Prepared(const Prepared&) = delete;
  Prepared& operator=(const Prepared&) = delete;

  void bind_null(int parameter) override { check(sqlite3_bind_null(statement_, parameter)); }
  void bind_integer(int parameter, int64_t value) override {
    check(sqlite3_bind_int64(statement_, parameter, value));
  }
  void bind_boolean(int parameter, bool value) override { bind_integer(parameter, value ? 1 : 0); }
  void bind_text(int parameter, std::string_view text) override {
    const char* bytes = text.empty() ? "" : text.data();  // a null pointer would bind NULL
    check(sqlite3_bind_text64(statement_, parameter, bytes, text.size(), SQLITE_TRANSIENT,
                              SQLITE_UTF8));
  }

  void run(int parameters, const sql::RowCheck& check_row) override {
    for (bool is_first = true; next_row(parameters); is_first = false) {
      if (is_first && check_row) check_row(text(0));
    }
  }
  bool next_row(int parameters) override {
    TROUPE_ASSERT(parameters == sqlite3_bind_parameter_count(statement_));
    const int code = sqlite3_step(statement_);
    if (code != SQLITE_ROW && code != SQLITE_DONE) check(code);
    return code == SQLITE_ROW;
  }
  void reset() noexcept override { sqlite3_reset(statement_); }

  bool is_null(int column) const override {
    return sqlite3_column_type(statement_, column) == SQLITE_NULL;
  }
  int64_t integer(int column) const override { return sqlite3_column_int64(statement_, column); }
  std::string text(int column) const override {
    const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
    if (bytes == nullptr) return {};
    return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
  }

 private:
  void check(int code) const {
    if (code != SQLITE_OK) fail_with_cause(sqlite3_db_handle(statement_));
  }

  sqlite3_stmt* statement_ = nullptr;
};

}  // namespace

void Database::Closer::operator()(sqlite3* connection) const {
  sqlite3_close_v2(connection);
}

Database::Database(const std::filesystem::path& file, Access access) {
  // Counting its memory takes a lock at every allocation. This works only before the first use.
  [[maybe_unused]] static const int uncounted = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  const int flags =
      SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI |
      (access == Access::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  sqlite3* connection = nullptr;
  const int code = sqlite3_open_v2(file.c_str(), &connection, flags, nullptr);
  connection_.reset(connection);
  if (code != SQLITE_OK) fail_with_cause(connection);
  // A file given to `restore` or `audit` may come from anywhere.
  sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
}

sql::Statement& Database::statement(std::string_view sql) {
  auto found = statements_.find(sql);
  if (found == statements_.end())
    found = statements_.emplace(sql, std::make_unique<Prepared>(connection_.get(), sql)).first;
  return *found->second;
}

void Database::run_script(const std::string& sql) {
  if (sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    fail_with_cause(connection_.get());
  }
}

sqlite3_file& Database::file() {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_FILE_POINTER,
                       static_cast<void*>(&file));
  TROUPE_ASSERT(file != nullptr);
  return *file;
}

void Database::forget_cached_pages() {
  sqlite3_db_release_memory(connection_.get());
}

void Database::wait_for_locks(int32_t timeout_ms) {
  sqlite3_busy_timeout(connection_.get(), timeout_ms);
}

void Database::interrupt_when(const std::atomic<bool>* flag) {
  if (flag == nullptr) return;
  constexpr int instructions_between_looks = 1000;
  const auto is_set = [](void* watched) {
    return static_cast<std::atomic<bool>*>(watched)->load() ? 1 : 0;
  };
  sqlite3_progress_handler(connection_.get(), instructions_between_looks, is_set,
                           const_cast<std::atomic<bool>*>(flag));
}

void Database::checkpoint_on_close(bool enabled) {
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, enabled ? 0 : 1, nullptr);
}

bool Database::checkpoint(Checkpoint how) {
  const int mode =
      how == Checkpoint::keep_wal ? SQLITE_CHECKPOINT_PASSIVE : SQLITE_CHECKPOINT_TRUNCATE;
  int frames = 0;
  int copied = 0;
  const int code = sqlite3_wal_checkpoint_v2(connection_.get(), "main", mode, &frames, &copied);
  if (code != SQLITE_OK && code != SQLITE_BUSY) fail_with_cause(connection_.get());
  return code == SQLITE_OK && copied == frames;
}

bool Database::in_transaction() const {
  return sqlite3_get_autocommit(connection_.get()) == 0;
}

void Database::roll_back() noexcept {
  if (in_transaction()) sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

}  // namespace troupe::sqlite
