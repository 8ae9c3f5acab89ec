#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <utility>

#include "server/store/sqlite/database.h"

// The files of a data folder.
namespace troupe::sqlite {

inline constexpr std::string_view database_name = "troupe.db";
inline constexpr std::string_view lock_name = "troupe.lock";
// The database that a restore is about to put in place.
inline constexpr std::string_view restoring_name = "troupe.db.restoring";
// The copy that a server makes when its database is removed under it.
inline constexpr std::string_view rescued_name = "troupe.db.rescued";
// Says that the folder's world is in PostgreSQL, so that any database beside it is out of date.
inline constexpr std::string_view moved_name = "troupe.postgres";

bool has_moved(const std::filesystem::path& folder);
void note_move(const std::filesystem::path& folder, const std::string& place);
void check_not_moved(const std::filesystem::path& folder);

std::filesystem::path with_suffix(std::filesystem::path file, std::string_view suffix);

// Keeps other servers and restores out. The kernel lets go of it however the process ends.
class FolderLock {
 public:
  // Makes the folder if need be. Fails if it cannot be written to, or is in use.
  explicit FolderLock(const std::filesystem::path& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_ = -1;
};

// A connection that changes no file and makes none, whoever runs it. SQLite's locks need files of
// their own, so a database that nobody has open is read without them.
class Reader {
  // When the database was last written, if it is read without locks.
  std::optional<std::filesystem::file_time_type> unlocked_at_;
  std::filesystem::path file_;

 public:
  enum class Wal : uint8_t { read, ignore };

  // Fails unless the file is a Troupe database.
  explicit Reader(const std::filesystem::path& file, Wal wal = Wal::read);
  // After reading. Fails if a server has written to it meanwhile, unseen.
  void check_undisturbed() const;

  Database db;
};

// Fails if the folder has no database, but shows that it had one: starting a blank world there
// would look like the loss of every player, and overwrite what could save them. So does a
// `backup` of it, unless that is empty.
void check_no_world_is_lost(const std::filesystem::path& folder,
                            const std::filesystem::path& backup);

// Fails with the first fault that SQLite finds.
void check_integrity(Database& db);

// Removes a database that is being built, with its journals, unless it was kept or moved away.
class ScratchFile {
 public:
  explicit ScratchFile(std::filesystem::path file);
  ~ScratchFile();
  ScratchFile(ScratchFile&& other) noexcept
      : file_(std::move(other.file_)), kept_(std::exchange(other.kept_, true)) {}
  ScratchFile& operator=(const ScratchFile&) = delete;

  const std::filesystem::path& path() const { return file_; }
  void keep() { kept_ = true; }
  // Atomically and durably. No connection may be open on it.
  void move_to(const std::filesystem::path& target) const;

 private:
  void remove() const;

  std::filesystem::path file_;
  bool kept_ = false;
};

// A whole, verified copy of one snapshot, beside `target`.
ScratchFile copy_database(Database& source, const std::filesystem::path& target,
                          const std::atomic<bool>* abandon = nullptr);

}  // namespace troupe::sqlite
