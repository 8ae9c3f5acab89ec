#pragma once

#include "server/store/postgres/connection.h"
#include "server/store/sql/erasures.h"
#include "server/store/sql/writer.h"

namespace troupe::postgres {

class PostgresWriter final : public sql::RowWriter {
 public:
  PostgresWriter(std::unique_ptr<Connection> connection, const std::string& name,
                 int64_t ledger_retention_ms);

  Result<uint64_t> maintain(int64_t now_ms) override;
  Result<bool> sweep() override;

 private:
  void transact(Flush flush, const std::function<void()>& work) override;

  std::unique_ptr<Connection> connection_;
  std::string counted_as_;
  int64_t ledger_retention_ms_;
  sql::Sweep sweep_;
  int64_t acknowledged_writes_ = 0;
  bool went_back_ = false;
};

}  // namespace troupe::postgres
