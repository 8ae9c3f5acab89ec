#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/records/records.h"
#include "server/store/sql.h"

// An item's state has the same columns in `items`, in the checkpoint and on each side of a ledger
// row, and this is their one encoding.
namespace troupe::storage {

// Joins one copy of `pattern` for each column, with the column's name in place of each "{0}".
std::string item_columns(std::string_view pattern = "{0}", std::string_view separator = ", ");
void bind_item_state(Query& query, const std::optional<HeldItem>& state);
std::optional<HeldItem> read_item_state(Query& row, ItemId id);

void write_item(Database& db, ItemId id, const ItemChange& change);
std::optional<HeldItem> read_item(Database& db, ItemId id);
// By id, and those on the ground for no character. Fails unless they nest properly.
std::vector<HeldItem> read_items_of(Database& db, CharacterId character);

int64_t pack_color(const Color& color);
// None if the value is not three bytes.
std::optional<Color> unpack_color(int64_t value);

template <class T>
T clamp_to(int64_t value) {
  return static_cast<T>(
      std::clamp<int64_t>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}
Vec3 read_position(Query& row);

}  // namespace troupe::storage
