#include "server/store/sqlite/lost_commits.h"

#include "server/store/sqlite/commit_count.h"
#include "server/store/sqlite/data_folder.h"
#include "server/store/sqlite/schema.h"

namespace troupe::sqlite {
namespace {

namespace fs = std::filesystem;

// Negative if it cannot be read.
int64_t commits_in(const fs::path& file, Reader::Wal wal) {
  try {
    Reader reader(file, wal);
    return format_of(reader.db) >= 2 ? reader.db.integer("SELECT commits FROM progress") : 0;
  } catch (const sql::NewerFormat&) {
    throw;
  } catch (const std::runtime_error&) {
    return -1;
  }
}

}  // namespace

uint64_t count_lost_commits(const fs::path& file, int64_t now_ms) {
  const auto made = static_cast<int64_t>(CommitCount::read(file.parent_path()));
  const int64_t with_wal = made > 0 ? commits_in(file, Reader::Wal::read) : 0;
  if (with_wal >= made) return 0;
  // A checkpoint may have copied more into the database than is left of the WAL. That would then
  // lay old pages over newer ones.
  const int64_t alone = commits_in(file, Reader::Wal::ignore);
  const int64_t kept = std::max(with_wal, alone);
  if (kept < 0) return 0;  // and opening it will say why
  const Reader::Wal choice = alone > with_wal ? Reader::Wal::ignore : Reader::Wal::read;
  const Result<> sound = guarded("", [&] {
    Reader reader(file, choice);
    check_integrity(reader.db);
  });
  if (!sound) {
    fail(
        "it has lost its last {} commits, and what is left is corrupt. Run `troupe restore "
        "--force`",
        std::max<int64_t>(made - kept, 1));
  }
  if (const fs::path wal = with_suffix(file, "-wal"); fs::exists(wal) && !fs::is_empty(wal)) {
    fs::copy_file(wal, with_suffix(wal, fmt::format(".damaged-{}", now_ms)),
                  fs::copy_options::skip_existing);
    if (choice == Reader::Wal::ignore) fs::resize_file(wal, 0);
  }
  return static_cast<uint64_t>(std::max<int64_t>(made - kept, 0));
}

void audit_commits(Database& db, uint64_t made, AuditReport& report) {
  if (format_of(db) < 2) return;
  const auto kept = static_cast<uint64_t>(db.integer("SELECT commits FROM progress"));
  if (kept >= made) return;
  report.problems.push_back(fmt::format(
      "it has gone back in time, and lacks the last {} commits: is its -wal file whole?",
      made - kept));
}

}  // namespace troupe::sqlite
