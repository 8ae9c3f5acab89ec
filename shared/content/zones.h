#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "shared/content/actions.h"

namespace troupe {

enum class Terrain : uint8_t { ground, wall, water };
enum class MovementMode : uint8_t { simulated, reported };

inline constexpr int32_t tile_mm = 1000;

namespace as {
inline constexpr Rule tile = whole(-max_coordinate_mm / tile_mm, max_coordinate_mm / tile_mm);
}  // namespace as

// Whole tiles, from the minimum up to but not including the maximum.
struct TileRect {
  int32_t min_x = 0;
  int32_t min_z = 0;
  int32_t max_x = 0;
  int32_t max_z = 0;

  TROUPE_FIELDS(field(self.min_x, as::tile), field(self.min_z, as::tile),
                field(self.max_x, as::tile), field(self.max_z, as::tile));
};

struct TerrainArea {
  Terrain terrain = Terrain::wall;
  TileRect tiles;

  TROUPE_FIELDS(self.terrain, self.tiles);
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
  bool instanced = false;
  Ref<ZoneDef> exit;              // for those whose instance has closed
  int32_t close_after_ticks = 0;  // that an instance stands without a player
  std::vector<Terrain> tiles;     // row by row, or empty if all is ground; filled in by link()

  bool contains(const Vec3& position) const;
  // Outside the bounds is wall.
  Terrain terrain_at(const Vec3& position) const;

  TROUPE_FIELDS(field(self.key, as::key), field(self.name, as::label, "name"), self.movement,
                self.bounds, field(self.min_y_mm, as::coordinate, "min_y"),
                field(self.max_y_mm, as::coordinate | as::above_previous, "max_y"), self.areas,
                field(self.spawn, as::coordinate), field(self.spawn_yaw, as::angle, "spawn_yaw"),
                field(self.view_radius_mm, as::length(tile_mm), "view_radius"),
                field(self.pvp, as::is, "pvp"),
                field(self.max_ground_items, as::count_or_zero, "max_ground_items"), self.instanced,
                field(self.exit, as::optional), field(self.close_after_ticks, as::ticks(0)));
  static constexpr size_t local_members = 1;
};

enum class FixtureKind : uint8_t { seat, prop, node, station, chest, door };
inline constexpr auto fixture_kind_names =
    std::to_array<std::string_view>({"seat", "prop", "node", "station", "chest", "door"});

// The zone has one chest for all, or each character or account has its own.
enum class ChestOwner : uint8_t { zone, character, account };
inline constexpr auto chest_owner_names =
    std::to_array<std::string_view>({"zone", "character", "account"});

struct FixtureDef {
  std::string key;  // unique in its zone
  Ref<ZoneDef> zone;
  FixtureKind kind = FixtureKind::seat;
  Vec3 position;
  Angle yaw = 0;
  std::string role;     // of a seat, such as "driver"; of a station, such as "fire"
  Ref<StateDef> state;  // of whoever sits on a seat
  Ref<VerbDef> verb;    // that gathers a node
  // For a chest.
  ChestOwner owner = ChestOwner::zone;
  std::optional<ContainerLimits> container;
  std::vector<std::string> accepts;  // as for an item
  // For a door.
  Ref<ZoneDef> to;
  std::optional<Vec3> arrival;

  TROUPE_FIELDS(field(self.key, as::key), self.zone, self.kind,
                field(self.position, as::coordinate), field(self.yaw, as::angle, "yaw"), self.role,
                field(self.state, as::optional), field(self.verb, as::optional), self.owner,
                self.container, field(self.accepts, as::is, "container.accepts"),
                field(self.to, as::optional), field(self.arrival, as::coordinate));
};

}  // namespace troupe
