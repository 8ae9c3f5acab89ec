#include <algorithm>
#include <cerrno>
#include <fstream>
#include <set>

#include "server/authoring/document.h"

namespace troupe {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t max_pack_bytes = uintmax_t{256} << 20;

std::string extension_of(const fs::path& path) {
  std::string extension = path.extension().string();
  std::transform(extension.begin(), extension.end(), extension.begin(),
                 [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
  return extension;
}

struct FolderReader {
  fs::path root;
  std::string extension = ".toml";
  authoring::Report report;
  std::vector<SourceFile> files;
  std::set<fs::path> visited;  // so that a loop of links ends
  uintmax_t total_bytes = 0;

  void fail(const fs::path& relative, std::string_view why) {
    report.error({(relative.empty() ? root : relative).generic_string()},
                 fmt::format("Cannot be read: {}.", why));
  }

  void read_file(const fs::path& relative) {
    std::error_code error;
    const uintmax_t bytes = fs::file_size(root / relative, error);
    if (error) return fail(relative, error.message());
    if (!authoring::check_file_size(relative.generic_string(), bytes, report)) return;
    total_bytes += bytes;
    if (total_bytes > max_pack_bytes) {
      return fail({}, fmt::format("its files hold more than {} MiB", max_pack_bytes >> 20));
    }
    std::ifstream in(root / relative, std::ios::binary);
    if (!in) return fail(relative, std::generic_category().message(errno));
    std::string text(bytes, '\0');
    if (!in.read(text.data(), static_cast<std::streamsize>(bytes))) {
      return fail(relative, "it changed meanwhile, or the disk failed");
    }
    files.push_back({relative.generic_string(), std::move(text)});
  }

  void read_folder(const fs::path& relative) {
    std::error_code error;
    const fs::path real = fs::canonical(root / relative, error);
    if (error) return fail(relative, error.message());
    if (!visited.insert(real).second) return;
    for (fs::directory_iterator entry(real, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      const fs::path name = entry->path().filename();
      // Editors, macOS and Kubernetes all keep second copies of files under such names.
      if (name.string().starts_with('.')) continue;
      std::error_code ignored;
      if (entry->is_directory(ignored)) {
        read_folder(relative / name);
      } else if (extension_of(name) == extension) {
        read_file(relative / name);
      }
    }
    if (error) fail(relative, error.message());
  }

  void read_lua_under(const fs::path& relative) {
    extension = ".lua";
    visited.clear();
    if (std::error_code ignored; fs::is_directory(root / relative, ignored)) read_folder(relative);
  }
};

}  // namespace

bool is_lua(const fs::path& path) {
  return extension_of(path) == ".lua";
}

Result<std::vector<SourceFile>> read_lua_files(const fs::path& folder,
                                               const std::string& subfolder) {
  FolderReader reader{.root = folder};
  reader.read_lua_under(subfolder);
  if (reader.report.failed())
    return refuse(Error::bad_request, "{}", describe(reader.report.errors().front()));
  std::sort(reader.files.begin(), reader.files.end(),
            [](const SourceFile& a, const SourceFile& b) { return a.path < b.path; });
  return std::move(reader.files);
}

LoadedContent load_content_folder(const fs::path& folder) {
  FolderReader reader{.root = folder};
  std::error_code ignored;
  if (fs::is_regular_file(folder, ignored)) {
    reader.fail({}, "it is a file, and a pack is a folder of *.toml files");
  } else {
    reader.read_folder({});
  }
  if (reader.files.empty() && !reader.report.failed()) {
    reader.report.error(
        {folder.generic_string()},
        "The folder holds no *.toml file. `troupe init` writes a pack to start from.");
  }
  reader.read_lua_under("scripts");
  // Whatever an unread file defines would be called missing, which would only bury the cause.
  if (reader.report.failed()) return {.errors = reader.report.errors()};
  return load_content(reader.files);
}

}  // namespace troupe
