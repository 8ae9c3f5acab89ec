#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "shared/content/content.h"

namespace troupe {

struct Diagnostic {
  std::string file;  // relative to the pack's folder
  int line = 0;      // 0 if it is about no one line
  std::string message;

  bool operator==(const Diagnostic&) const = default;
};

// "items.toml:12: message"
std::string describe(const Diagnostic& diagnostic);

struct LoadedContent {
  std::optional<Pack> pack;  // none if there is any error
  std::vector<Diagnostic> errors;
  std::vector<Diagnostic> warnings;
};

struct SourceFile {
  std::string path;
  std::string text;
};

LoadedContent load_content(const std::vector<SourceFile>& files);
// Every *.toml under the folder, and every *.lua under its scripts/.
LoadedContent load_content_folder(const std::filesystem::path& folder);
LoadedContent load_builtin_content();

// The packs that are embedded in the program. An example is empty unless it has that name.
std::vector<SourceFile> builtin_files();
std::vector<SourceFile> example_files(std::string_view name);
std::vector<std::string> example_names();

// Every *.lua under this subfolder of a pack, by path.
Result<std::vector<SourceFile>> read_lua_files(const std::filesystem::path& folder,
                                               const std::string& subfolder);
bool is_lua(const std::filesystem::path& path);

}  // namespace troupe
