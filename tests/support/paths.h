#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace troupe::test {

std::filesystem::path source_dir();

std::string read_file(const std::filesystem::path& path);
// Makes the folders above the file too.
void write_file(const std::filesystem::path& path, std::string_view text);

// A new, empty folder, removed with all it holds at the end of the scope.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace troupe::test
