#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <string_view>
#include <vector>

namespace troupe {

inline constexpr uint16_t no_index = 0xffff;

// A row of a Table. It holds only for one content: commands and storage use keys.
template <class Def>
struct Ref {
  uint16_t index = no_index;

  explicit operator bool() const { return index != no_index; }
  auto operator<=>(const Ref&) const = default;
};

// Definitions sorted by key, so that the order of files and tables never matters.
template <class Def>
struct Table {
  std::vector<Def> rows;

  Ref<Def> find(std::string_view key) const {
    const auto row =
        std::lower_bound(rows.begin(), rows.end(), key,
                         [](const Def& def, std::string_view k) { return def.key < k; });
    return row != rows.end() && row->key == key ? ref_of(*row) : Ref<Def>{};
  }
  // Null if there is none.
  const Def* get(std::string_view key) const {
    const Ref<Def> ref = find(key);
    return ref ? &rows[ref.index] : nullptr;
  }
  Ref<Def> ref_of(const Def& row) const { return {static_cast<uint16_t>(&row - rows.data())}; }
  bool contains(Ref<Def> ref) const { return ref.index < rows.size(); }
  const Def& operator[](Ref<Def> ref) const { return rows[ref.index]; }

  size_t size() const { return rows.size(); }
  auto begin() const { return rows.begin(); }
  auto end() const { return rows.end(); }
};

}  // namespace troupe
