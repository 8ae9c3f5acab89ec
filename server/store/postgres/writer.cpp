#include "server/store/postgres/writer.h"

#include "server/store/postgres/schema.h"

namespace troupe::postgres {
namespace {

[[noreturn]] void fail_as_gone_back() {
  throw sql::Failure(
      "DATA WAS LOST: it has gone back in time, and lacks writes that were acknowledged, as after "
      "a restore or a failover to an asynchronous standby. Start the server again to go on from "
      "what it has",
      WriteFailure::Kind::fenced);
}

// PostgreSQL's timeout for an idle transaction does not run in the middle of a pipeline. Ending the
// session is always safe, since its writer then tries again.
void end_paused_writers(sql::Database& db) {
  db.run(R"(SELECT pg_terminate_backend(pid) FROM pg_stat_activity
            WHERE datname = current_database() AND usename = current_user
              AND application_name = current_setting('application_name') AND state = 'active'
              AND wait_event = 'ClientRead' AND query_start < now() - interval '1.5 s'
              AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted))");
}

}  // namespace

// PostgreSQL's files are its own, so there is nothing to wipe.
PostgresWriter::PostgresWriter(std::unique_ptr<Connection> connection, const std::string& name,
                               int64_t ledger_retention_ms)
    : RowWriter(*connection, name),
      connection_(std::move(connection)),
      counted_as_(name),
      ledger_retention_ms_(ledger_retention_ms),
      sweep_(*connection_, [](int64_t&) { return true; }) {}

// The database can crash while this server lives on, so claims are flushed too: a claim that it
// forgot would let another writer have the same character.
//
// Every transaction is counted, for two reasons. A count that has fallen shows that the database
// has gone back in time. And a retry must write something, or its commit would not wait for the
// standby that the first try may never have reached.
void PostgresWriter::transact(Flush /*flush*/, const std::function<void()>& work) {
  if (went_back_) fail_as_gone_back();
  try {
    sql::Transaction transaction(*connection_, sql::Database::Access::write);
    const auto writes = std::make_shared<int64_t>();
    connection_
        ->query(
            "INSERT INTO write_counts VALUES (?, 1)"
            " ON CONFLICT (writer) DO UPDATE SET writes = write_counts.writes + 1 RETURNING writes",
            counted_as_)
        .run([this, writes](const std::string& count) {
          *writes = std::stoll(count);
          went_back_ = *writes <= acknowledged_writes_;
          if (went_back_) fail_as_gone_back();
        });
    work();
    transaction.commit();
    acknowledged_writes_ = *writes;
  } catch (const sql::Failure& failure) {
    if (failure.kind == WriteFailure::Kind::retry && connection_->is_open())
      std::ignore = sql::guarded("", [&] { end_paused_writers(*connection_); });
    if (went_back_) std::ignore = sql::guarded("", [&] { mark_as_copy(*connection_); });
    throw;
  }
}

Result<uint64_t> PostgresWriter::maintain(int64_t now_ms) {
  const Result<> pruned = sql::guarded(
      "cannot prune the database", [&] { sql::prune(*connection_, now_ms, ledger_retention_ms_); });
  // So an idle server finds out too that the database is away.
  if (!pruned && !connection_->is_open()) return refuse(Error::not_found, "The database is away.");
  return pruned.map([] { return uint64_t{0}; });
}

Result<bool> PostgresWriter::sweep() {
  return sql::guarded("cannot sweep the database", [&] { return sweep_.step(); });
}

}  // namespace troupe::postgres
