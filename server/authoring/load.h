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
// Every *.toml under the folder.
LoadedContent load_content_folder(const std::filesystem::path& folder);
LoadedContent load_builtin_content();

// The pack that is embedded in the program.
std::vector<SourceFile> builtin_files();

}  // namespace troupe
