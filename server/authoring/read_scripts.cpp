#include <algorithm>

#include "server/authoring/readers.h"
#include "server/lua/check.h"

namespace troupe::authoring {

std::vector<ScriptFile> read_scripts(const std::vector<SourceFile>& files, Report& report) {
  std::vector<ScriptFile> scripts;
  for (const auto& [path, text] : files) {
    if (is_lua(path) && path.starts_with("scripts/")) scripts.push_back({path, text});
  }
  if (scripts.empty()) return scripts;
  std::sort(scripts.begin(), scripts.end(),
            [](const ScriptFile& a, const ScriptFile& b) { return a.path < b.path; });
  report.note_protocol_2();
  for (const lua::Fault& fault : lua::check_scripts(scripts))
    report.error({fault.file, static_cast<int>(fault.line)}, fault.message);
  return scripts;
}

}  // namespace troupe::authoring
