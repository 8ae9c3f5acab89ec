#include "server/store/sqlite/data_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "server/store/sqlite/commit_count.h"
#include "server/store/sqlite/schema.h"
#include "shared/core/utf8.h"

namespace troupe::sqlite {
namespace {

namespace fs = std::filesystem;

constexpr int32_t reader_patience_ms = 5000;

std::string cause_of(int error) {
  return std::generic_category().message(error);
}

[[noreturn]] void fail_unwritable(const fs::path& path, int error) {
  fail("{} is not writable by uid {} ({})", path.string(), ::geteuid(), cause_of(error));
}

void require_writable(const fs::path& path) {
  if (::faccessat(AT_FDCWD, path.c_str(), R_OK | W_OK, AT_EACCESS) != 0 && errno != ENOENT) {
    fail_unwritable(path, errno);
  }
}

// Never for a database that is open: closing any descriptor drops the process's locks on the file.
void flush_to_disk(const fs::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = descriptor < 0 || ::fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) ::close(descriptor);
  if (error != 0) fail("cannot flush {} ({})", path.string(), cause_of(error));
}

std::optional<fs::file_time_type> unlocked_time_of(const fs::path& file) {
  if (!fs::exists(file)) fail("there is no such database");
  if (!fs::is_regular_file(file)) fail("it is not a file");
  // SQLite takes these for new databases, and even a reader then deletes their WAL.
  if (fs::is_empty(file)) fail("it is empty, not a Troupe database");
  if (fs::file_size(file) == 1) fail("file is not a database");
  const fs::path real = fs::canonical(file);
  const auto has = [&](const char* suffix) { return fs::exists(with_suffix(real, suffix)); };
  if ((has("-shm") && has("-wal")) || has("-journal")) return std::nullopt;
  return fs::last_write_time(file);
}

std::string uri_for_reading(const fs::path& file, bool unlocked, Reader::Wal wal) {
  const fs::path real = fs::canonical(file);
  std::string uri = "file://";
  for (const char byte : real.string())
    uri += byte == '/' ? "/" : fmt::format("%{:02x}", static_cast<uint8_t>(byte));
  if (wal == Reader::Wal::ignore) return uri + "?immutable=1";
  if (!unlocked) return uri;
  return uri + (fs::exists(with_suffix(real, "-wal")) ? "?vfs=unix-none" : "?immutable=1");
}

}  // namespace

bool has_moved(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(folder / moved_name, unreadable);
}

void note_move(const fs::path& folder, const std::string& place) {
  const fs::path file = folder / moved_name;
  if (!(std::ofstream(file) << "This folder's world is in " << place << '\n' << std::flush))
    fail_unwritable(file, errno);
  flush_to_disk(file);
  flush_to_disk(folder);
}

void check_not_moved(const fs::path& folder) {
  if (!has_moved(folder)) return;
  fail(
      "this folder's world is in PostgreSQL, as {} says. Serve or audit it with --database, and "
      "back it up with PostgreSQL's own tools",
      (folder / moved_name).string());
}

fs::path with_suffix(fs::path file, std::string_view suffix) {
  file += suffix;
  return file;
}

FolderLock::FolderLock(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail_unwritable(folder, error.value());
  require_writable(folder);
  for (const char* suffix : {"", "-wal", "-shm"}) {
    require_writable(with_suffix(folder / database_name, suffix));
  }

  // Read-only is enough for flock, and works on a file that another user's restore left.
  const fs::path file = folder / lock_name;
  descriptor_ = ::open(file.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0644);
  if (descriptor_ < 0) fail_unwritable(file, errno);
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
    const int cause = errno;
    ::close(descriptor_);
    if (cause == EWOULDBLOCK) fail("the data folder is in use, locked by another troupe process");
    fail("cannot lock {} ({})", file.string(), cause_of(cause));
  }
}

FolderLock::~FolderLock() {
  ::close(descriptor_);
}

Reader::Reader(const fs::path& file, Wal wal)
    : unlocked_at_(unlocked_time_of(file)),
      file_(file),
      db(uri_for_reading(file, unlocked_at_.has_value(), wal), Database::Access::read) {
  db.checkpoint_on_close(false);
  // This keeps the index of the WAL in memory, and not in a -shm file.
  if (unlocked_at_) db.run_script("PRAGMA locking_mode = EXCLUSIVE");
  db.wait_for_locks(reader_patience_ms);
  if (format_of(db) == 0) fail("it is empty, not a Troupe database");
}

void Reader::check_undisturbed() const {
  if (unlocked_at_ && fs::last_write_time(file_) != *unlocked_at_)
    fail("a server started and changed it meanwhile; run this again");
}

void check_no_world_is_lost(const fs::path& folder, const fs::path& backup) {
  std::error_code absent;
  const fs::path file = folder / database_name;
  const uintmax_t bytes = fs::file_size(file, absent);
  // SQLite takes a file of one byte for an empty one, and would overwrite it.
  if (!absent && bytes == 1) fail("file is not a database");
  if (absent ? fs::exists(file, absent) : bytes > 0) return;
  if (fs::exists(folder / restoring_name, absent))
    fail("a restore was interrupted; run `troupe restore` again");
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    const std::string name = entry.path().filename();
    const bool is_trace = name == "troupe.db-wal" || name == "troupe.db-shm" ||
                          name == commit_count_name || name == rescued_name ||
                          name.starts_with("troupe.db.format-") || name.starts_with("replaced-") ||
                          (name == "backups" && !fs::is_empty(entry, absent) && !absent) ||
                          // Either alone can come before a first start.
                          (name == lock_name && fs::exists(folder / "admin.token", absent));
    if (!is_trace) continue;
    fail(
        "it is missing or empty, but {} shows that this folder held a world. Put the database "
        "back, or run `troupe restore`. For a new world, use an empty folder",
        printable(name));
  }
  if (!backup.empty()) {
    fail(
        "it is missing or empty, but there is a backup of a world, {}. Put the database back, or "
        "run `troupe restore`. For a new world, use another backup-dir",
        backup.string());
  }
  if (fs::is_symlink(file, absent) && !fs::exists(file, absent))
    fail("it is a link to {}, which is missing", fs::read_symlink(file).string());
}

void check_integrity(Database& db) {
  Query row = db.query("PRAGMA integrity_check(1)");
  const std::string verdict = row.next_row() ? row.text() : "";
  if (verdict != "ok") fail("the database is corrupt: {}", printable(verdict, 200));
}

ScratchFile::ScratchFile(fs::path file) : file_(std::move(file)) {
  remove();
}

ScratchFile::~ScratchFile() {
  if (!kept_) remove();
}

void ScratchFile::remove() const {
  for (const char* suffix : {"", "-journal", "-wal", "-shm"}) {
    ::unlink(with_suffix(file_, suffix).c_str());
  }
}

void ScratchFile::move_to(const fs::path& target) const {
  flush_to_disk(file_);
  fs::rename(file_, target);
  flush_to_disk(fs::absolute(target).parent_path());
}

ScratchFile copy_database(Database& source, const fs::path& target,
                          const std::atomic<bool>* abandon) {
  source.interrupt_when(abandon);
  ScratchFile copy(with_suffix(fs::absolute(target), fmt::format(".{}.partial", ::gettid())));
  source.run("VACUUM INTO ?", copy.path().string());
  {
    Database written(copy.path(), Database::Access::read);
    written.interrupt_when(abandon);
    check_integrity(written);
  }
  return copy;
}

}  // namespace troupe::sqlite
