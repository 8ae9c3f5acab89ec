#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "shared/content/actions.h"

namespace troupe {

enum class Terrain : uint8_t { ground, wall, water };
enum class MovementMode : uint8_t { simulated, reported };

inline constexpr int32_t tile_mm = 1000;

// Whole tiles, from the minimum up to but not including the maximum.
struct TileRect {
  int32_t min_x = 0;
  int32_t min_z = 0;
  int32_t max_x = 0;
  int32_t max_z = 0;
};

struct TerrainArea {
  Terrain terrain = Terrain::wall;
  TileRect tiles;
};

struct ZoneDef {
  std::string key;
  std::string name;
  MovementMode movement = MovementMode::simulated;
  TileRect bounds;
  int32_t min_y_mm = 0;
  int32_t max_y_mm = 0;
  std::vector<TerrainArea> areas;  // later ones lie over earlier ones
  Vec3 spawn;
  Angle spawn_yaw = 0;
  int32_t view_radius_mm = 0;
  bool pvp = false;
  int32_t max_ground_items = 0;
  std::vector<Terrain> tiles;  // row by row, or empty if all is ground; filled in by link()

  bool contains(const Vec3& position) const;
  // Outside the bounds is wall.
  Terrain terrain_at(const Vec3& position) const;
};

enum class FixtureKind : uint8_t { seat, prop, node, station };

struct FixtureDef {
  std::string key;  // unique in its zone
  Ref<ZoneDef> zone;
  FixtureKind kind = FixtureKind::seat;
  Vec3 position;
  Angle yaw = 0;
  std::string role;     // of a seat, such as "driver"; of a station, such as "fire"
  Ref<StateDef> state;  // of whoever sits on a seat
  Ref<VerbDef> verb;    // that gathers a node
};

}  // namespace troupe
