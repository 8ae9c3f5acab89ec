// A* over the tiles, and then the fewest corners that keep clear of the walls.

#include "server/world/paths.h"

#include <algorithm>
#include <cstdlib>
#include <queue>
#include <tuple>

#include "server/world/reach.h"

namespace troupe {
namespace {

// A way may stray this far outside the box round its two ends, which may be this large.
constexpr int32_t margin_tiles = 32;
constexpr int32_t max_span_tiles = 256;
// A walker corrects its heading only now and then, so it needs room beside its line.
constexpr int32_t clearance_mm = 300;
constexpr int32_t straight_cost = 10;
constexpr int32_t diagonal_cost = 14;
constexpr int32_t water_factor = 2;

struct Tile {
  int32_t x = 0;
  int32_t z = 0;

  bool operator==(const Tile&) const = default;
};

Tile tile_of(const Vec3& place) {
  return {static_cast<int32_t>(divide_floor(place.x, tile_mm)),
          static_cast<int32_t>(divide_floor(place.z, tile_mm))};
}

class Search {
 public:
  Search(const ZoneDef& zone, Tile start, Tile goal)
      : zone_(zone),
        goal_(goal),
        low_{std::max(std::min(start.x, goal.x) - margin_tiles, zone.bounds.min_x),
             std::max(std::min(start.z, goal.z) - margin_tiles, zone.bounds.min_z)},
        high_{std::min(std::max(start.x, goal.x) + margin_tiles, zone.bounds.max_x),
              std::min(std::max(start.z, goal.z) + margin_tiles, zone.bounds.max_z)},
        visits_(index_of(high_) + 1) {
    visits_[index_of(start)].cost = 1;
    open_.emplace(estimate(start) + 1, 1, start.x, start.z);
  }

  // The centres of the tiles after the start, from the goal backwards.
  Path run() {
    Path path;
    for (; !open_.empty() && path.tiles_searched < max_path_tiles; ++path.tiles_searched) {
      const auto [total, cost, x, z] = open_.top();
      open_.pop();
      const Tile here{x, z};
      if (here == goal_) {
        for (Tile at = here; visits_[index_of(at)].cost > 1; at = before(at))
          path.corners.push_back(centre(at));
        break;
      }
      if (cost == visits_[index_of(here)].cost) expand(here, cost);
    }
    return path;
  }

 private:
  struct Visit {
    int32_t cost = 0;  // 0 until it is reached
    int8_t step_x = 0;
    int8_t step_z = 0;
  };
  using Entry = std::tuple<int32_t, int32_t, int32_t, int32_t>;  // total, cost, x and z

  size_t index_of(Tile tile) const {
    return static_cast<size_t>(tile.z - low_.z) * static_cast<size_t>(high_.x - low_.x + 1) +
           static_cast<size_t>(tile.x - low_.x);
  }
  Vec3 centre(Tile tile) const {
    return {tile.x * tile_mm + tile_mm / 2, zone_.spawn.y, tile.z * tile_mm + tile_mm / 2};
  }
  Tile before(Tile tile) const {
    const Visit& visit = visits_[index_of(tile)];
    return {tile.x - visit.step_x, tile.z - visit.step_z};
  }
  Terrain terrain(Tile tile) const {
    const bool inside =
        tile.x >= low_.x && tile.x <= high_.x && tile.z >= low_.z && tile.z <= high_.z;
    return inside ? zone_.terrain_at(centre(tile)) : Terrain::wall;
  }
  int32_t estimate(Tile tile) const {
    const int32_t across = std::abs(tile.x - goal_.x);
    const int32_t along = std::abs(tile.z - goal_.z);
    return straight_cost * std::max(across, along) +
           (diagonal_cost - straight_cost) * std::min(across, along);
  }

  void expand(Tile here, int32_t cost) {
    for (const int8_t dx : {int8_t{-1}, int8_t{0}, int8_t{1}}) {
      for (const int8_t dz : {int8_t{-1}, int8_t{0}, int8_t{1}}) {
        const Tile next{here.x + dx, here.z + dz};
        const Terrain ground = terrain(next);
        const bool is_diagonal = dx != 0 && dz != 0;
        if (ground == Terrain::wall ||
            (is_diagonal && (terrain({next.x, here.z}) == Terrain::wall ||
                             terrain({here.x, next.z}) == Terrain::wall)))
          continue;
        const int32_t reached = cost + (is_diagonal ? diagonal_cost : straight_cost) *
                                           (ground == Terrain::water ? water_factor : 1);
        Visit& visit = visits_[index_of(next)];
        if (visit.cost != 0 && visit.cost <= reached) continue;
        visit = {reached, dx, dz};
        open_.emplace(reached + estimate(next), reached, next.x, next.z);
      }
    }
  }

  const ZoneDef& zone_;
  Tile goal_;
  Tile low_;
  Tile high_;
  std::vector<Visit> visits_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open_;
};

bool is_clear(const ZoneDef& zone, const Vec3& from, const Vec3& to) {
  for (const int32_t dx : {-clearance_mm, clearance_mm}) {
    for (const int32_t dz : {-clearance_mm, clearance_mm}) {
      if (is_walled_off(zone, {from.x + dx, from.y, from.z + dz}, {to.x + dx, to.y, to.z + dz}))
        return false;
    }
  }
  return !is_walled_off(zone, from, to);
}

}  // namespace

Path find_path(const ZoneDef& zone, const Vec3& from, const Vec3& to) {
  const Tile start = tile_of(from);
  const Tile goal = tile_of(to);
  if (std::max(std::abs(start.x - goal.x), std::abs(start.z - goal.z)) > max_span_tiles ||
      zone.terrain_at(from) == Terrain::wall || zone.terrain_at(to) == Terrain::wall ||
      !is_walled_off(zone, from, to)) {
    return {};
  }
  Path path = Search(zone, start, goal).run();
  std::vector<Vec3> steps = std::exchange(path.corners, {});
  if (steps.empty()) return path;
  steps.insert(steps.begin(), to);
  Vec3 here = from;
  for (size_t next = steps.size() - 1; next > 0; --next) {
    if (is_clear(zone, here, steps[next - 1])) continue;
    here = path.corners.emplace_back(steps[next]);
  }
  std::reverse(path.corners.begin(), path.corners.end());
  return path;
}

}  // namespace troupe
