#include <nlohmann/json.hpp>

#include <cstdio>

#include "server/store/postgres/postgres_store.h"
#include "server/tools/tools.h"

namespace troupe {
namespace {

void print_json(const AuditReport& report) {
  const nlohmann::ordered_json json = {{"ok", report.ok()},
                                       {"items", report.items},
                                       {"characters", report.characters},
                                       {"ledger_rows", report.ledger_rows},
                                       {"problems", report.problems}};
  fmt::print("{}\n", json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void print_text(const AuditReport& report) {
  for (const std::string& problem : report.problems) fmt::print("{}\n", problem);
  fmt::print("audit {}: {} characters, {} items, {} ledger rows\n", report.ok() ? "ok" : "FAILED",
             report.characters, report.items, report.ledger_rows);
}

int print_report(const Result<AuditReport>& report, const AuditOptions& options) {
  if (!report) {
    fmt::print(stderr, "troupe: {}\n", report.error().message);
    if (options.json) print_json({.problems = {report.error().message}});
    return exit_failed;
  }
  if (options.json) {
    print_json(*report);
  } else {
    print_text(*report);
  }
  return report->ok() ? exit_ok : exit_failed;
}

}  // namespace

int run_audit(const AuditOptions& options) {
  return print_report(options.database_url.empty() ? audit_folder(options.data_folder)
                                                   : audit_postgres(options.database_url),
                      options);
}

int run_migrate(const AuditOptions& options) {
  const int code =
      print_report(migrate_to_postgres(options.data_folder, options.database_url), options);
  if (code == exit_ok && !options.json)
    fmt::print("The world is in PostgreSQL now. Serve it with --database.\n");
  return code;
}

}  // namespace troupe
