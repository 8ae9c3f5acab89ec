#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace troupe::sqlite {

inline constexpr std::string_view commit_count_name = "troupe.commits";

// A second copy of the number of commits, outside the database. SQLite takes a damaged WAL for one
// that ends there, so without this nobody would learn that acknowledged changes had gone.
//
// It is written after each commit and never flushed, so it can only be too low. That loses no more
// than the warning, after a loss of power.
class CommitCount {
 public:
  // Does nothing for a database that is not in a folder, or if the file cannot be made.
  explicit CommitCount(const std::filesystem::path& folder);
  ~CommitCount();
  CommitCount(const CommitCount&) = delete;
  CommitCount& operator=(const CommitCount&) = delete;

  void write(uint64_t commits) const;
  // 0 if it is missing or damaged.
  static uint64_t read(const std::filesystem::path& folder);

 private:
  int descriptor_ = -1;
};

}  // namespace troupe::sqlite
