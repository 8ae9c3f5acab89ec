#include "server/store/sqlite/backup.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "server/store/sql/progress.h"
#include "server/store/sqlite/commit_count.h"
#include "server/store/sqlite/data_folder.h"
#include "server/store/sqlite/lost_commits.h"
#include "server/store/sqlite/schema.h"

namespace troupe::sqlite {
namespace {

namespace fs = std::filesystem;

// The database comes first, so that an interrupted move never leaves it without its WAL.
constexpr std::array database_suffixes = {"", "-wal", "-shm", "-journal"};

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code missing;
  return fs::equivalent(one, other, missing) ||
         fs::weakly_canonical(fs::absolute(one)) == fs::weakly_canonical(fs::absolute(other));
}

void refuse_live_file(const fs::path& folder, const fs::path& file) {
  const bool live = std::ranges::any_of(database_suffixes, [&](const char* suffix) {
    return is_same_file(file, with_suffix(folder / database_name, suffix));
  });
  if (live || is_same_file(file, folder / lock_name) ||
      is_same_file(file, folder / commit_count_name)) {
    fail("that file is part of the live database");
  }
}

// An empty file counts, since that is what `mktemp` makes.
bool is_absent_or_database(const fs::path& file) {
  constexpr std::string_view magic = "SQLite format 3";
  std::string start(magic.size(), ' ');
  std::ifstream stream(file, std::ios::binary);
  return stream.read(start.data(), std::ssize(start)).gcount() == 0 || start == magic;
}

uint64_t make_backup(const fs::path& folder, const fs::path& file,
                     const std::atomic<bool>* abandon) {
  check_not_moved(folder);
  const uint64_t commits = CommitCount::read(folder);
  Reader live(folder / database_name);
  refuse_live_file(folder, file);
  if (fs::exists(file) && !fs::is_regular_file(file)) fail("the target is not a file");
  const fs::path parent = fs::absolute(file).parent_path();
  if (!fs::is_directory(parent)) fail("there is no folder {}", parent.string());
  if (!is_absent_or_database(file)) fail("the target exists, and is not an earlier backup");
  std::error_code no_wal;
  if (const uintmax_t bytes = fs::file_size(with_suffix(file, "-wal"), no_wal);
      !no_wal && bytes > 0) {
    fail("the target is another live database: it has a -wal file");
  }
  if (file.filename() == database_name && fs::exists(file) && fs::exists(parent / lock_name))
    fail("the target is the database of another data folder; `troupe restore` replaces one");
  const ScratchFile copy = copy_database(live.db, file, abandon);
  live.check_undisturbed();
  const AuditReport report = [&] {
    Database written(copy.path(), Database::Access::read);
    written.interrupt_when(abandon);
    AuditReport audited = audit_file(written);
    audit_commits(written, commits, audited);
    return audited;
  }();
  if (abandon != nullptr && *abandon) fail("it was abandoned");
  // It cannot be restored, so it must replace no backup that can. But it may be all there is.
  const fs::path target = report.ok() ? file : with_suffix(file, unsound_suffix);
  copy.move_to(target);
  if (!report.ok()) {
    fail(
        "the database fails its audit with {} problem(s), so the copy is {} instead. The first: {}",
        report.problems.size(), target.string(), report.problems.front());
  }
  return fs::file_size(file);
}

// 0 if there is no database, or it is too damaged to say, which may be why it is being replaced.
uint64_t next_free_id_of(const fs::path& file) {
  const Result<sql::Progress> progress = guarded("", [&] {
    Reader reader(file);
    return sql::read_progress(reader.db);
  });
  return progress ? sql::next_free_id(*progress) : 0;
}

AuditReport verify_and_renumber(const fs::path& copy, const fs::path& live, int64_t now_ms) {
  Database db(copy, Database::Access::write);
  migrate(db);
  AuditReport report = audit_file(db);
  if (!report.ok()) {
    fail("the backup fails its audit with {} problem(s), the first: {}", report.problems.size(),
         report.problems.front());
  }
  sql::begin_epoch(db, next_free_id_of(live), now_ms);
  return report;
}

// Also takes a WAL whose database is gone, which SQLite would replay into the restored one.
std::optional<fs::path> set_aside(const fs::path& live) {
  std::optional<fs::path> aside;
  for (const char* suffix : database_suffixes) {
    const fs::path file = with_suffix(live, suffix);
    if (!fs::exists(file)) continue;
    for (int number = 1; !aside; ++number) {
      const fs::path folder = live.parent_path() / fmt::format("replaced-{}", number);
      if (fs::create_directory(folder)) aside = folder;
    }
    fs::rename(file, *aside / file.filename());
  }
  return aside;
}

// After `sudo troupe restore`, the server's own user must still be able to write to it.
void hand_to_owner_of(const fs::path& folder, const fs::path& file) {
  if (::geteuid() != 0) return;
  struct stat owner{};
  if (::stat(folder.c_str(), &owner) != 0 ||
      ::lchown(file.c_str(), owner.st_uid, owner.st_gid) != 0) {
    fail("cannot give {} to the folder's owner ({})", file.string(),
         std::generic_category().message(errno));
  }
}

Restored restore_backup(const fs::path& folder, const fs::path& file,
                        const RestoreOptions& options) {
  check_not_moved(folder);
  refuse_live_file(folder, file);
  Reader backup(file);
  check_integrity(backup.db);

  const FolderLock lock(folder);
  const fs::path live = folder / database_name;
  if (fs::exists(live) && !options.force) {
    fail("{} exists; --force replaces it, and keeps it aside", live.string());
  }
  ScratchFile copy(fs::absolute(folder / restoring_name));
  backup.db.run("VACUUM INTO ?", copy.path().string());
  Restored restored{verify_and_renumber(copy.path(), live, options.now_ms)};
  hand_to_owner_of(folder, copy.path());
  // From here a failure leaves the copy behind, and that stops a server from starting empty.
  copy.keep();
  restored.replaced = set_aside(live);
  fs::remove(folder / commit_count_name);
  copy.move_to(live);
  return restored;
}

}  // namespace
}  // namespace troupe::sqlite

namespace troupe {

Result<uint64_t> back_up(const std::filesystem::path& data_folder,
                         const std::filesystem::path& file, const std::atomic<bool>* abandon) {
  return sqlite::guarded(fmt::format("cannot back up {} to {}",
                                     (data_folder / sqlite::database_name).string(), file.string()),
                         [&] { return sqlite::make_backup(data_folder, file, abandon); });
}

Result<Restored> restore(const std::filesystem::path& data_folder,
                         const std::filesystem::path& file, const RestoreOptions& options) {
  return sqlite::guarded(
      fmt::format("cannot restore {} into {}", file.string(), data_folder.string()),
      [&] { return sqlite::restore_backup(data_folder, file, options); });
}

}  // namespace troupe
