#pragma once

#include <gtest/gtest.h>

#include "server/store/postgres/postgres_store.h"
#include "server/store/sql/database.h"
#include "tests/support/paths.h"

namespace troupe::test {

enum class Backend : uint8_t { sqlite, postgres };
void PrintTo(Backend backend, std::ostream* out);

#define ON_BOTH_STORES(Suite)                                                                  \
  INSTANTIATE_TEST_SUITE_P(Stores, Suite, testing::Values(Backend::sqlite, Backend::postgres), \
                           testing::PrintToStringParamName())

// Where a world can be kept. It starts empty. The first on PostgreSQL starts a server of that.
class Site {
 public:
  explicit Site(Backend backend);

  std::unique_ptr<Store> open(const StoreOptions& options = {}) const;
  // Another connection, such as an operator's shell, on which foreign keys are off.
  std::unique_ptr<sql::Database> connect() const;

  TempDir dir;
  std::filesystem::path data = dir / "data";
  std::string url;  // empty for SQLite
};

}  // namespace troupe::test
