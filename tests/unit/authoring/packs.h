#pragma once

#include <gmock/gmock.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "server/authoring/load.h"

namespace troupe::test {

inline std::vector<std::string> lines_of(const std::vector<Diagnostic>& diagnostics) {
  std::vector<std::string> lines;
  lines.reserve(diagnostics.size());
  for (const Diagnostic& diagnostic : diagnostics) lines.push_back(describe(diagnostic));
  return lines;
}

// Throws with every error if there is none.
inline Pack pack_of(const LoadedContent& loaded) {
  if (!loaded.pack) throw std::runtime_error(testing::PrintToString(lines_of(loaded.errors)));
  return *loaded.pack;
}

// The least that loads.
inline const SourceFile tiny_pack = {"base.toml", R"([body.blob]
slots = ["top", "gem"]
region.crown = { slots = ["top"] }
[animation_set.blob.clips]
idle = "Rest"
[attribute.power]
kind = "stat"
[zone.room]
bounds = { from = [-5, -5], to = [5, 5] }
[template.start]
body = "blob"
)"};

inline LoadedContent tiny_with(const std::string& text) {
  return load_content({tiny_pack, {"more.toml", text}});
}

}  // namespace troupe::test
