#include <array>
#include <map>

#include "server/store/sql/json_columns.h"
#include "server/store/sql/rows.h"

namespace troupe::sql {
namespace {

constexpr auto column_names = std::to_array<std::string_view>(
    {"key",   "count",       "character",  "slot",       "container",  "zone",      "x",
     "y",     "z",           "dropped_ms", "modifiers",  "dye",        "condition", "split_from",
     "chest", "chest_owner", "bound",      "looks_like", "properties", "durability"});
constexpr int column_count = column_names.size();
constexpr size_t columns_in_format_1 = 14;

[[noreturn]] void damaged(ItemId id, std::string_view fault) {
  fail("item {} is damaged: {}; run `troupe audit`", id.value, fault);
}

template <class T>
T intact(std::optional<T> decoded, ItemId id, std::string_view fault) {
  if (!decoded) damaged(id, fault);
  return std::move(*decoded);
}

std::string join_columns(size_t count, std::string_view pattern, std::string_view separator) {
  std::string joined;
  for (const std::string_view name : std::span(column_names).first(count)) {
    if (!joined.empty()) joined += separator;
    joined += fmt::format(fmt::runtime(pattern), name);
  }
  return joined;
}

// The rules walk up and down containers, and rely on reaching an end.
void check_nesting(const std::vector<HeldItem>& items) {
  std::map<ItemId, ItemId> containers;
  for (const HeldItem& held : items) containers[held.item->id] = held.item->location.container;
  for (const auto& [id, container] : containers) {
    size_t depth = 0;
    for (ItemId outer = container; outer;) {
      const auto found = containers.find(outer);
      if (found == containers.end()) damaged(id, "its holder does not have its container");
      if (++depth > containers.size()) damaged(id, "its containers form a cycle");
      outer = found->second;
    }
  }
}

std::string select_items(std::string_view where) {
  return fmt::format("SELECT id, {} FROM items WHERE {} ORDER BY id", item_columns(), where);
}

std::vector<HeldItem> read_items(Query row) {
  std::vector<HeldItem> items;
  while (row.next_row()) {
    const ItemId id{row.natural()};
    std::optional<HeldItem> state = read_item_state(row, id);
    if (!id || !state) damaged(id, "it lacks an id or a key");
    items.push_back(std::move(*state));
  }
  check_nesting(items);
  return items;
}

}  // namespace

std::string item_columns(std::string_view pattern, std::string_view separator) {
  return join_columns(column_count, pattern, separator);
}

// The last, durability, changes without a ledger row.
std::string audited_item_columns(size_t format, std::string_view pattern,
                                 std::string_view separator) {
  return join_columns(format == 1 ? columns_in_format_1 : column_count - 1, pattern, separator);
}

std::string owning_character(std::string_view chest_owner_column) {
  return fmt::format("CASE WHEN substr({0}, 1, {1}) <> '{2}' THEN CAST({0} AS BIGINT) END",
                     chest_owner_column, account_owner_prefix.size(), account_owner_prefix);
}

void bind_item_state(Query& query, const std::optional<HeldItem>& state) {
  if (!state) {
    query.bind_nulls(column_count);
    return;
  }
  const Holder& holder = state->holder;
  const Item& item = *state->item;
  query.bind(item.key, item.count, character_of(holder), null_if_empty(item.location.slot),
             item.location.container);
  const auto* chest = std::get_if<InChest>(&holder);
  if (const auto* ground = std::get_if<OnGround>(&holder)) {
    query.bind(ground->zone, ground->position.x, ground->position.y, ground->position.z,
               ground->dropped_ms);
  } else if (chest != nullptr) {
    query.bind(chest->zone, chest->position.x, chest->position.y, chest->position.z).bind_nulls(1);
  } else {
    query.bind_nulls(5);
  }
  query.bind(null_if_empty(encode(item.modifiers)),
             item.dye ? std::optional(pack_color(*item.dye)) : std::nullopt,
             null_if_empty(item.condition), item.split_from);
  chest != nullptr ? query.bind(chest->chest, null_if_empty(chest->owner)) : query.bind_nulls(2);
  query.bind(item.bound ? std::optional(true) : std::nullopt, null_if_empty(item.looks_like),
             null_if_empty(encode(item.properties)), item.durability);
}

std::optional<HeldItem> read_item_state(Query& row, ItemId id) {
  if (row.next_is_null()) {
    row.skip(column_count);
    return std::nullopt;
  }
  Item item{.id = id, .key = row.text()};
  const int64_t count = row.integer();
  item.count = clamp_to<int32_t>(count);
  if (count < 1 || item.count != count) damaged(id, fmt::format("its count is {}", count));
  const CharacterId character{row.natural()};
  item.location = {row.text(), {row.natural()}};
  const OnGround ground{row.text(), read_position(row), row.integer()};
  item.modifiers = intact(decode_modifiers(row.text()), id,
                          "its modifiers are not a JSON array of [attribute, flat, percent]");
  if (const std::optional<int64_t> dye = row.optional_integer()) {
    item.dye = unpack_color(*dye);
    if (!item.dye) damaged(id, fmt::format("its dye is {}", *dye));
  }
  item.condition = row.text();
  item.split_from = {row.natural()};
  const InChest chest{ground.zone, row.text(), ground.position, row.text()};
  Holder holder = character             ? Holder(character)
                  : chest.chest.empty() ? Holder(ground)
                                        : Holder(chest);
  item.bound = row.integer() != 0;
  item.looks_like = row.text();
  item.properties =
      intact(decode_properties(row.text()), id, "its properties are not a JSON object of values");
  if (const std::optional<int64_t> points = row.optional_integer())
    item.durability = static_cast<int32_t>(std::clamp<int64_t>(*points, 0, as::count.most));
  return HeldItem{std::move(holder), share(std::move(item))};
}

void write_item(Database& db, ItemId id, const ItemChange& change) {
  if (!change.after) {
    db.run("DELETE FROM items WHERE id = ?", id);
    return;
  }
  static const std::string insert =
      fmt::format("INSERT INTO items (id, {}) VALUES (?, {})", item_columns(), item_columns("?"));
  static const std::string replace =
      insert + " ON CONFLICT (id) DO UPDATE SET " + item_columns("{0} = excluded.{0}");
  // A new item must never take the place of one that has its id.
  Query query = db.query(change.before ? replace : insert, id);
  bind_item_state(query, change.after);
  query.run();
}

std::vector<HeldItem> read_items_of(Database& db, CharacterId character,
                                    std::string_view chest_owner) {
  static const std::string carried = select_items("character = ? AND chest_owner IS NULL");
  static const std::string owned = select_items("character IS NULL AND chest_owner = ?");
  static const std::string of_zones = select_items("character IS NULL AND chest_owner IS NULL");
  if (character) return read_items(db.query(carried, character));
  return read_items(chest_owner.empty() ? db.query(of_zones) : db.query(owned, chest_owner));
}

std::vector<HeldItem> read_items_in(Database& db, std::string_view zone) {
  static const std::string select =
      select_items("character IS NULL AND chest_owner IS NULL AND zone = ?");
  return read_items(db.query(select, zone));
}

int64_t pack_color(const Color& color) {
  return color[0] << 16 | color[1] << 8 | color[2];
}

std::optional<Color> unpack_color(int64_t value) {
  if (value < 0 || value > 0xffffff) return std::nullopt;
  return Color{static_cast<uint8_t>(value >> 16), static_cast<uint8_t>(value >> 8),
               static_cast<uint8_t>(value)};
}

Vec3 read_position(Query& row) {
  return {clamp_to<int32_t>(row.integer()), clamp_to<int32_t>(row.integer()),
          clamp_to<int32_t>(row.integer())};
}

}  // namespace troupe::sql
