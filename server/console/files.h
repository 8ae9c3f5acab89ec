#pragma once

#include <string_view>
#include <vector>

namespace troupe {

struct ConsoleFile {
  std::string_view path;
  std::string_view content_type;
  std::string_view text;
};

// The operator's console, as it was bundled when the server was built. It holds no data.
std::vector<ConsoleFile> console_files();

}  // namespace troupe
