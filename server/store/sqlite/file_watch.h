#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>

namespace troupe::sqlite {

// Notices that an open database has been removed or replaced. SQLite would go on writing to files
// that have no name, and all would vanish with the process.
class FileWatch {
 public:
  FileWatch() = default;
  // Once the database has been read, so that its WAL exists. Watches nothing for one in memory.
  explicit FileWatch(const std::filesystem::path& database);

  std::optional<std::filesystem::path> lost_file() const;

 private:
  std::map<std::filesystem::path, uint64_t> inodes_;
};

}  // namespace troupe::sqlite
