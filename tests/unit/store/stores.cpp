#include "tests/unit/store/stores.h"

#include "server/store/postgres/connection.h"
#include "server/store/sqlite/database.h"
#include "tests/support/matchers.h"
#include "tests/support/programs/process.h"

namespace troupe::test {
namespace {

class PostgresProgram {
 public:
  ~PostgresProgram() {
    process_.close_input();
    process_.wait();
  }

  std::string new_database() {
    const std::string name = fmt::format("world{}", ++databases_);
    postgres::Connection(url_ + "postgres", postgres::Connection::Use::bulk)
        .run_script("CREATE DATABASE " + name);
    return url_ + name;
  }

 private:
  std::string read_url() {
    const std::optional<std::string> line = process_.read_line();
    if (!line) throw std::runtime_error("PostgreSQL did not start: " + process_.errors());
    return *line;
  }

  Process process_{{.program = source_dir() / "tests/support/postgres.py"}};
  std::string url_ = read_url();
  int databases_ = 0;
};

}  // namespace

void PrintTo(Backend backend, std::ostream* out) {
  *out << (backend == Backend::sqlite ? "Sqlite" : "Postgres");
}

Site::Site(Backend backend) {
  if (backend == Backend::sqlite) return;
  static PostgresProgram program;
  url = program.new_database();
}

std::unique_ptr<Store> Site::open(const StoreOptions& options) const {
  return must(url.empty() ? open_store(data, options) : open_postgres_store(url, data, options));
}

std::unique_ptr<sql::Database> Site::connect() const {
  if (url.empty())
    return std::make_unique<sqlite::Database>(data / "troupe.db", sql::Database::Access::write);
  auto shell = std::make_unique<postgres::Connection>(url, postgres::Connection::Use::bulk);
  shell->run_script("SET session_replication_role = replica");
  return shell;
}

}  // namespace troupe::test
