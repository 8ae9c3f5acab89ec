#pragma once

#include <vector>

#include "shared/content/zones.h"

namespace troupe {

// One search looks at no more tiles than this.
inline constexpr int64_t max_path_tiles = 8192;

struct Path {
  std::vector<Vec3> corners;  // with the first to pass last
  int64_t tiles_searched = 0;
};

// It has no corners if the straight line is open, or if no way round was found.
Path find_path(const ZoneDef& zone, const Vec3& from, const Vec3& to);

}  // namespace troupe
