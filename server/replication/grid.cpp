#include "server/replication/grid.h"

#include <numeric>

namespace troupe::replication {

void Grid::build(int32_t radius_mm) {
  sorted_.resize(added_.size());
  if (added_.empty()) return;
  fit_cells(radius_mm);
  // A counting sort: each cell's entry holds its end, and counts down to its start.
  cell_starts_.assign(columns_ * rows_ + 1, 0);
  for (const GridPoint& point : added_) ++cell_starts_[cell_of(point)];
  std::partial_sum(cell_starts_.begin(), cell_starts_.end(), cell_starts_.begin());
  for (const GridPoint& point : added_) sorted_[--cell_starts_[cell_of(point)]] = point;
}

// Cells are about half the radius wide, or wider where few points are spread far: the cost follows
// the population, whatever the zone's size.
void Grid::fit_cells(int32_t radius_mm) {
  int64_t max_x = min_x_ = added_.front().x;
  int64_t max_z = min_z_ = added_.front().z;
  for (const GridPoint& point : added_) {
    min_x_ = std::min<int64_t>(min_x_, point.x);
    min_z_ = std::min<int64_t>(min_z_, point.z);
    max_x = std::max<int64_t>(max_x, point.x);
    max_z = std::max<int64_t>(max_z, point.z);
  }
  const auto max_cells = static_cast<int64_t>(16 * added_.size() + 64);
  cell_shift_ = 0;
  do {
    ++cell_shift_;
    columns_ = ((max_x - min_x_) >> cell_shift_) + 1;
    rows_ = ((max_z - min_z_) >> cell_shift_) + 1;
  } while (int64_t{2} << cell_shift_ < radius_mm || columns_ * rows_ > max_cells);
  // Sized for the worst spread, so that it never grows while the population does not.
  cell_starts_.reserve(max_cells + 1);
}

size_t Grid::cell_of(const GridPoint& point) const {
  return ((point.z - min_z_) >> cell_shift_) * columns_ + ((point.x - min_x_) >> cell_shift_);
}

}  // namespace troupe::replication
