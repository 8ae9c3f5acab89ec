#include "server/store/sqlite/sql.h"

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

void check(sqlite3_stmt* statement, int code) {
  if (code != SQLITE_OK) fail_with_cause(sqlite3_db_handle(statement));
}

}  // namespace

Query::~Query() {
  sqlite3_reset(statement_);
}

Query& Query::bind_nulls(int count) {
  for (int index = 0; index < count; ++index) {
    check(statement_, sqlite3_bind_null(statement_, ++parameter_));
  }
  return *this;
}

void Query::bind_integer(int64_t value) {
  check(statement_, sqlite3_bind_int64(statement_, ++parameter_, value));
}

void Query::bind_one(std::string_view text) {
  const char* bytes = text.empty() ? "" : text.data();  // a null pointer would bind NULL
  check(statement_, sqlite3_bind_text64(statement_, ++parameter_, bytes, text.size(),
                                        SQLITE_TRANSIENT, SQLITE_UTF8));
}

bool Query::next_row() {
  TROUPE_ASSERT(parameter_ == sqlite3_bind_parameter_count(statement_));
  column_ = 0;
  const int code = sqlite3_step(statement_);
  if (code != SQLITE_ROW && code != SQLITE_DONE) fail_with_cause(sqlite3_db_handle(statement_));
  return code == SQLITE_ROW;
}

void Query::run() {
  while (next_row()) {
  }
}

int64_t Query::integer() {
  return sqlite3_column_int64(statement_, column_++);
}

std::optional<int64_t> Query::optional_integer() {
  const bool null = next_is_null();
  const int64_t value = integer();
  return null ? std::nullopt : std::optional(value);
}

std::string Query::text() {
  const int column = column_++;
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  if (bytes == nullptr) return {};
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

bool Query::next_is_null() const {
  return sqlite3_column_type(statement_, column_) == SQLITE_NULL;
}

void Database::Closer::operator()(sqlite3* connection) const {
  sqlite3_close_v2(connection);
}

void Database::Closer::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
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

sqlite3_stmt* Database::statement(std::string_view sql) {
  auto found = statements_.find(sql);
  if (found == statements_.end()) {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v3(connection_.get(), sql.data(), static_cast<int>(sql.size()),
                           SQLITE_PREPARE_PERSISTENT, &prepared, nullptr) != SQLITE_OK) {
      fail_with_cause(connection_.get());
    }
    found = statements_.emplace(sql, prepared).first;
  }
  return found->second.get();
}

void Database::run_script(const std::string& sql) {
  if (sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    fail_with_cause(connection_.get());
  }
}

void Database::define(const char* name,
                      std::function<std::string(std::string_view, uint64_t)> function) {
  using Function = decltype(function);
  const auto call = [](sqlite3_context* context, int count, sqlite3_value** values) {
    const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(*values));
    if (text == nullptr) return;
    const auto number = static_cast<uint64_t>(count > 1 ? sqlite3_value_int64(values[1]) : 0);
    const std::string result = (*static_cast<Function*>(sqlite3_user_data(context)))(text, number);
    sqlite3_result_text64(context, result.data(), result.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  };
  const auto destroy = [](void* kept) { delete static_cast<Function*>(kept); };
  if (sqlite3_create_function_v2(connection_.get(), name, -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                 new Function(std::move(function)), call, nullptr, nullptr,
                                 destroy) != SQLITE_OK) {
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
