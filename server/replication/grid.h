#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace troupe::replication {

struct GridPoint {
  int32_t x = 0;
  int32_t z = 0;
  uint32_t index = 0;
};

// The points of one zone, sorted by cell so that a row of cells is one run of memory. It is built
// afresh when they move, which costs less than keeping a list for each cell.
class Grid {
 public:
  void clear() { added_.clear(); }
  void add(const GridPoint& point) { added_.push_back(point); }
  void build(int32_t radius_mm);
  size_t size() const { return sorted_.size(); }

  // Calls `visit` with runs that hold every point within the radius, and some beyond it.
  template <class Visit>
  void visit_near(int64_t x, int64_t z, int64_t radius_mm, const Visit& visit) const {
    if (sorted_.empty()) return;
    const int64_t first_column = std::max<int64_t>((x - radius_mm - min_x_) >> cell_shift_, 0);
    const int64_t last_column = std::min((x + radius_mm - min_x_) >> cell_shift_, columns_ - 1);
    if (first_column > last_column) return;
    const int64_t first_row = std::max<int64_t>((z - radius_mm - min_z_) >> cell_shift_, 0);
    const int64_t last_row = std::min((z + radius_mm - min_z_) >> cell_shift_, rows_ - 1);
    for (int64_t row = first_row; row <= last_row; ++row) {
      const uint32_t* starts = &cell_starts_[row * columns_];
      visit(std::span(sorted_.data() + starts[first_column],
                      sorted_.data() + starts[last_column + 1]));
    }
  }

 private:
  void fit_cells(int32_t radius_mm);
  size_t cell_of(const GridPoint& point) const;

  std::vector<GridPoint> added_;
  std::vector<GridPoint> sorted_;
  std::vector<uint32_t> cell_starts_;  // and the end of the last
  int64_t min_x_ = 0;
  int64_t min_z_ = 0;
  int64_t columns_ = 0;
  int64_t rows_ = 0;
  int cell_shift_ = 0;
};

}  // namespace troupe::replication
