#include <fmt/ranges.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "server/authoring/load.h"
#include "server/tools/tools.h"
#include "shared/core/utf8.h"

namespace troupe {
namespace {

namespace fs = std::filesystem;

std::string shown(const fs::path& path) {
  return printable(path.string(), 1024);
}

// Adds the file to `made` as soon as it exists. Mode "x" fails on one that is already there.
std::error_code write_new(const fs::path& path, std::string_view text,
                          std::vector<fs::path>& made) {
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) return error;
  std::FILE* file = std::fopen(path.c_str(), "wbx");
  if (file == nullptr) return {errno, std::generic_category()};
  made.push_back(path);
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (std::fclose(file) != 0 || !written) return {errno, std::generic_category()};
  return {};
}

}  // namespace

int run_init(const InitOptions& options) {
  const std::string& folder = options.folder;
  if (folder.empty()) {
    fmt::print(stderr, "troupe init: name the folder to write the pack to.\n");
    return exit_usage;
  }
  const std::vector<SourceFile> files =
      options.example.empty() ? builtin_files() : example_files(options.example);
  if (files.empty()) {
    fmt::print(stderr, "troupe init: there is no example \"{}\"; there is {}.\n",
               printable(options.example), fmt::join(example_names(), ", "));
    return exit_usage;
  }
  std::error_code ignored;
  for (const SourceFile& file : files) {
    const fs::path path = fs::path(folder) / file.path;
    if (!fs::exists(fs::symlink_status(path, ignored))) continue;
    fmt::print(stderr, "troupe init: {} already exists, so nothing was written.\n", shown(path));
    return exit_failed;
  }
  std::vector<fs::path> made;
  for (const SourceFile& file : files) {
    const fs::path path = fs::path(folder) / file.path;
    if (const std::error_code error = write_new(path, file.text, made)) {
      // Half a pack would stand in the way of the next try.
      for (const fs::path& partial : made) fs::remove(partial, ignored);
      fmt::print(stderr, "troupe init: cannot write {}: {}.\n", shown(path), error.message());
      return exit_failed;
    }
  }
  fmt::print(
      "Wrote {0} files to {1}. Edit them, then:\n  troupe check {1}\n  troupe serve --content "
      "{1}\n",
      files.size(), shown(folder));
  return exit_ok;
}

}  // namespace troupe
