#include "server/store/sqlite/file_watch.h"

#include <sys/stat.h>

#include <cerrno>

#include "server/store/sqlite/data_folder.h"

namespace troupe::sqlite {

FileWatch::FileWatch(const std::filesystem::path& database) {
  if (!database.is_absolute()) return;
  for (const auto& file : {database, with_suffix(std::filesystem::canonical(database), "-wal")}) {
    struct stat status{};
    if (::stat(file.c_str(), &status) == 0) inodes_[file] = status.st_ino;
  }
}

std::optional<std::filesystem::path> FileWatch::lost_file() const {
  for (const auto& [file, inode] : inodes_) {
    struct stat status{};
    if (::stat(file.c_str(), &status) == 0 ? status.st_ino != inode : errno == ENOENT) return file;
  }
  return std::nullopt;
}

}  // namespace troupe::sqlite
