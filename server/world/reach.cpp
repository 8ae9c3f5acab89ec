#include "server/world/reach.h"

#include <cstdlib>
#include <tuple>
#include <utility>

#include "shared/core/geometry.h"

namespace troupe {
namespace {

// The tiles that a line crosses along one axis.
struct Crossing {
  Crossing(int32_t from_mm, int32_t to_mm)
      : tile(divide_floor(from_mm, tile_mm)),
        last_tile(divide_floor(to_mm, tile_mm)),
        step(to_mm < from_mm ? -1 : 1),
        length_mm(std::abs(int64_t{to_mm} - from_mm)),
        next_edge_mm(std::abs((tile + (step > 0 ? 1 : 0)) * tile_mm - from_mm)) {}

  bool is_done() const { return tile == last_tile; }
  void advance() {
    tile += step;
    next_edge_mm += tile_mm;
  }

  int64_t tile;
  int64_t last_tile;
  int64_t step;
  int64_t length_mm;
  int64_t next_edge_mm;  // from the line's start
};

}  // namespace

bool is_in_view(const World& world, const Character& viewer, const Vec3& place) {
  return ground_distance_mm(viewer.presence->state.motion.position, place) <=
         world.zone_def(viewer).view_radius_mm;
}

Result<Character*> find_in_view(const World& world, const Character& viewer, EntityId entity) {
  const CharacterList& characters = viewer.presence->zone->characters;
  const auto found = characters.find(entity);
  if (found != characters.end() && (!found->second->record.hidden || found->second == &viewer) &&
      is_in_view(world, viewer, found->second->presence->state.motion.position)) {
    return found->second;
  }
  return refuse(Error::not_found, "There is no such character in view.");
}

bool is_walled_off(const ZoneDef& zone, Vec3 from, Vec3 to) {
  if (zone.movement != MovementMode::simulated || zone.tiles.empty()) return false;
  if (std::tie(to.x, to.z) < std::tie(from.x, from.z)) std::swap(from, to);
  const auto is_wall = [&](int64_t x, int64_t z) {
    return zone.terrain_at({static_cast<int32_t>(x * tile_mm), zone.spawn.y,
                            static_cast<int32_t>(z * tile_mm)}) == Terrain::wall;
  };
  Crossing x(from.x, to.x);
  Crossing z(from.z, to.z);
  while (!x.is_done() || !z.is_done()) {
    // Negative if the line meets the next edge in x first, and 0 at a corner.
    const int64_t order = z.is_done() ? -1
                          : x.is_done()
                              ? 1
                              : x.next_edge_mm * z.length_mm - z.next_edge_mm * x.length_mm;
    // As in walking, nothing slips between two walls that touch diagonally.
    if (order == 0 && is_wall(x.tile + x.step, z.tile) && is_wall(x.tile, z.tile + z.step))
      return true;
    if (order <= 0) x.advance();
    if (order >= 0) z.advance();
    if (is_wall(x.tile, z.tile)) return true;
  }
  return false;
}

Result<> check_reach(const World& world, const Character& character, const Vec3& place,
                     int32_t reach_mm, std::string_view what) {
  const Vec3& here = character.presence->state.motion.position;
  if (const int64_t away_mm = distance_mm(here, place); away_mm > reach_mm) {
    return refuse(Error::out_of_reach, "{} is {} m away; you reach {} m.", what,
                  format_milli(away_mm), format_milli(reach_mm));
  }
  if (!is_walled_off(world.zone_def(character), here, place)) return {};
  return refuse(Error::out_of_reach, "{} is behind a wall.", what);
}

}  // namespace troupe
