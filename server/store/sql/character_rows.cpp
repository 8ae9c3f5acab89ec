#include <algorithm>
#include <map>
#include <string>

#include "server/store/sql/json_columns.h"
#include "server/store/sql/rows.h"
#include "shared/core/utf8.h"

namespace troupe::sql {
namespace {

using Numbers = std::map<std::string, int64_t>;

// This and the next are for any table of (character, key, value).
template <class Value = int64_t>
std::map<std::string, Value> read_keyed(Database& db, std::string_view table, CharacterId id) {
  std::map<std::string, Value> values;
  Query row = db.query(fmt::format("SELECT key, value FROM {} WHERE character = ?", table), id);
  while (row.next_row()) {
    Value& value = values[row.text()];
    if constexpr (std::is_integral_v<Value>) {
      value = row.integer();
    } else {
      value = row.text();
    }
  }
  return values;
}

// `stored` is null if it is not known. `column` gives the SQL value of a value.
template <class Map, class Column = std::identity>
void write_keyed(Database& db, std::string_view table, CharacterId id, const Map& values,
                 const Map* stored, Column column = {}) {
  const Map none;
  const Map& before = stored != nullptr ? *stored : none;
  if (stored == nullptr) db.run(fmt::format("DELETE FROM {} WHERE character = ?", table), id);
  for (const auto& [key, value] : before) {
    if (!values.contains(key))
      db.run(fmt::format("DELETE FROM {} WHERE character = ? AND key = ?", table), id, key);
  }
  for (const auto& [key, value] : values) {
    if (const auto found = before.find(key); found != before.end() && found->second == value)
      continue;
    db.run(fmt::format("INSERT INTO {} VALUES (?, ?, ?)"
                       " ON CONFLICT (character, key) DO UPDATE SET value = excluded.value",
                       table),
           id, key, column(value));
  }
}

Numbers tags_of(const Sheet& sheet) {
  Numbers tags;
  for (const std::string& tag : sheet.tags) tags[tag] = 1;
  return tags;
}

std::vector<Effect> read_effects(Database& db, CharacterId id) {
  std::vector<Effect> effects;
  Query row = db.query(
      "SELECT key, value, stacks, ticks_into_period, source, source_attributes FROM effects"
      " WHERE character = ? ORDER BY key",
      id);
  while (row.next_row()) {
    Effect& effect = effects.emplace_back();
    effect = {row.text(), row.integer(),
              static_cast<int32_t>(std::clamp<int64_t>(row.integer(), 1, max_effect_stacks)),
              static_cast<int32_t>(std::clamp<int64_t>(row.integer(), 0, max_duration_ticks))};
    if (row.next_is_null()) continue;
    effect.source = {row.text()};
    const auto attributes = decode_amounts(row.text());
    if (!attributes)
      fail("character {} is damaged: the source of {} is not JSON", id.value,
           printable(effect.key));
    effect.source->attributes = *attributes;
  }
  return effects;
}

void write_effects(Database& db, CharacterId id, const std::vector<Effect>& effects) {
  db.run("DELETE FROM effects WHERE character = ?", id);
  for (const auto& [key, ticks_left, stacks, ticks_into_period, source] : effects) {
    db.run("INSERT INTO effects VALUES (?, ?, ?, ?, ?, ?, ?)", id, key, ticks_left, stacks,
           ticks_into_period, source ? null_if_empty(source->name) : std::nullopt,
           null_if_empty(source ? encode(source->attributes) : ""));
  }
}

void write_sheet(Database& db, CharacterId id, const Sheet& sheet, const Sheet* stored) {
  const bool known = stored != nullptr;
  write_keyed(db, "bases", id, sheet.base, known ? &stored->base : nullptr);
  write_keyed(db, "vitals", id, sheet.vitals, known ? &stored->vitals : nullptr);
  write_keyed(db, "balances", id, sheet.currencies, known ? &stored->currencies : nullptr);
  write_keyed(db, "cooldowns", id, sheet.cooldowns, known ? &stored->cooldowns : nullptr);
  write_keyed(db, "choices", id, sheet.looks.choices, known ? &stored->looks.choices : nullptr);
  write_keyed(db, "colors", id, sheet.looks.colors, known ? &stored->looks.colors : nullptr,
              pack_color);
  write_keyed(db, "properties", id, sheet.properties, known ? &stored->properties : nullptr,
              [](const PropertyValue& value) { return encode(value); });
  if (!known || sheet.effects != stored->effects) write_effects(db, id, sheet.effects);
  if (!known || sheet.tags != stored->tags) {
    const Numbers before = known ? tags_of(*stored) : Numbers{};
    write_keyed(db, "tags", id, tags_of(sheet), known ? &before : nullptr);
  }
}

void read_sheet(Database& db, CharacterId id, Sheet& sheet) {
  sheet.base = read_keyed(db, "bases", id);
  for (const auto& [key, value] : read_keyed(db, "vitals", id)) {
    sheet.vitals[key] = clamp_to<int32_t>(value);
  }
  sheet.effects = read_effects(db, id);
  sheet.currencies = read_keyed(db, "balances", id);
  for (const auto& [key, ticks] : read_keyed(db, "cooldowns", id))
    sheet.cooldowns[key] = std::clamp<int64_t>(ticks, 0, max_duration_ticks);
  for (const auto& [key, one] : read_keyed(db, "tags", id)) sheet.tags.push_back(key);
  for (const auto& [key, text] : read_keyed<std::string>(db, "properties", id)) {
    const std::optional<PropertyValue> value = decode_property(text);
    if (!value)
      fail("character {} is damaged: its property {} is no value", id.value, printable(key));
    sheet.properties[key] = *value;
  }
  sheet.looks.choices = read_keyed<std::string>(db, "choices", id);
  for (const auto& [key, value] : read_keyed(db, "colors", id)) {
    const std::optional<Color> color = unpack_color(value);
    if (!color)
      fail("character {} is damaged: its {} color is {}", id.value, printable(key), value);
    sheet.looks.colors[key] = *color;
  }
  for (const HeldItem& held : read_items_of(db, id)) sheet.items.push_back(*held.item);
}

std::vector<NonceMark> read_marks(Database& db, CharacterId id) {
  std::vector<NonceMark> marks;
  Query row = db.query(
      "SELECT nonce, seq, forgotten_through, kicked FROM nonces"
      " WHERE character = ? ORDER BY position",
      id);
  while (row.next_row()) {
    marks.push_back({row.natural(), row.natural(), row.natural()});
    if (!row.next_is_null()) marks.back().kicked = row.text();
  }
  return marks;
}

void write_marks(Database& db, CharacterId id, const std::vector<NonceMark>& marks,
                 const std::vector<NonceMark>* stored) {
  static const std::string write =
      upsert("nonces", {"character", "position"}, {"nonce", "seq", "forgotten_through", "kicked"});
  for (size_t position = 0; position < marks.size(); ++position) {
    if (stored != nullptr && position < stored->size() && (*stored)[position] == marks[position])
      continue;
    const auto& [nonce, seq, forgotten_through, kicked] = marks[position];
    db.run(write, id, position, nonce, seq, forgotten_through, kicked);
  }
  if (stored == nullptr || stored->size() > marks.size())
    db.run("DELETE FROM nonces WHERE character = ? AND position >= ?", id, marks.size());
}

std::vector<Outcome> read_outcomes(Database& db, CharacterId id) {
  std::vector<Outcome> outcomes;
  Query row = db.query(
      "SELECT ordinal, nonce, seq, item, result, error, message FROM outcomes"
      " WHERE character = ? ORDER BY ordinal",
      id);
  while (row.next_row()) {
    Outcome outcome{.ordinal = row.natural(),
                    .nonce = row.natural(),
                    .seq = row.natural(),
                    .item = {row.natural()},
                    .result = row.text()};
    if (!row.next_is_null()) outcome.refusal = Refusal{error_named(row.text()), row.text()};
    outcomes.push_back(std::move(outcome));
  }
  return outcomes;
}

bool has_same_row(const CharacterRecord& a, const CharacterRecord& b) {
  return a.name == b.name && a.account == b.account && a.npc == b.npc &&
         a.created_ms == b.created_ms && a.sheet.looks == b.sheet.looks &&
         a.whereabouts == b.whereabouts && a.timers_ms == b.timers_ms && a.hidden == b.hidden &&
         a.deleted_ms == b.deleted_ms;
}

void write_row(Database& db, const CharacterRecord& record) {
  const auto& [zone, position, yaw] = record.whereabouts;
  const Looks& looks = record.sheet.looks;
  db.run(
      "INSERT INTO characters (id, name, folded, skeleton, account, npc, created_ms,"
      " body, state, scale, zone, x, y, z, yaw, timers_ms, hidden, seen_ms)"
      " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?7)"
      " ON CONFLICT (id) DO UPDATE SET created_ms = ?7, body = ?8, state = ?9,"
      " scale = ?10, zone = ?11, x = ?12, y = ?13, z = ?14, yaw = ?15, timers_ms = ?16,"
      " hidden = ?17",
      record.id, record.name.text, record.name.folded, record.name.skeleton, record.account,
      record.npc, record.created_ms, looks.body, looks.state, looks.scale, zone, position.x,
      position.y, position.z, yaw, record.timers_ms, record.hidden);
  // Apart, because setting an indexed column rewrites its index even when the value is the same.
  db.run(
      "UPDATE characters SET name = ?2, folded = ?3, skeleton = ?4, account = ?5, npc = ?6,"
      " deleted_ms = nullif(?7, 0) WHERE id = ?1"
      " AND (name, folded, skeleton, account, npc, coalesce(deleted_ms, 0))"
      " <> (?2, ?3, ?4, ?5, ?6, ?7)",
      record.id, record.name.text, record.name.folded, record.name.skeleton, record.account,
      record.npc, record.deleted_ms);
}

}  // namespace

void write_character(Database& db, const CharacterRecord& record, const CharacterRecord* stored) {
  const bool known = stored != nullptr;
  if (!known || !has_same_row(record, *stored)) write_row(db, record);
  // From here on the row holds the name and the place, and gives them up when it changes.
  if (!known || record.name != stored->name || record.account != stored->account ||
      record.deleted_ms != stored->deleted_ms) {
    db.run(
        "UPDATE claims SET name = nullif(name, ?2), skeleton = nullif(skeleton, ?3),"
        " account = nullif(account, ?4) WHERE kind = 'character' AND key = ?1",
        record.name.folded, record.name.text, record.name.skeleton, record.account);
  }
  write_sheet(db, record.id, record.sheet, known ? &stored->sheet : nullptr);
  write_marks(db, record.id, record.marks, known ? &stored->marks : nullptr);
}

void write_purse(Database& db, const Purse& purse, const Balances* stored) {
  write_keyed(db, "balances", purse.character, purse.currencies, stored);
}

void write_outcomes(Database& db, const CharacterRecord& record) {
  static const std::string write = upsert("outcomes", {"character", "ordinal"},
                                          {"nonce", "seq", "item", "result", "error", "message"});
  for (const auto& [ordinal, nonce, seq, refusal, item, result] : record.outcomes) {
    db.run(write, record.id, ordinal, nonce, seq, item, null_if_empty(result),
           refusal ? std::optional(name_of(refusal->code)) : std::nullopt,
           refusal ? std::optional(refusal->message) : std::nullopt);
  }
  if (!record.outcomes.empty() && record.outcomes.back().ordinal >= remembered_replies) {
    db.run("DELETE FROM outcomes WHERE character = ? AND ordinal <= ?", record.id,
           record.outcomes.back().ordinal - remembered_replies);
  }
}

std::optional<CharacterRecord> read_character(Database& db, std::string_view folded_name) {
  Query row = db.query(
      "SELECT id, name, folded, skeleton, account, npc, created_ms, body, state, scale,"
      " zone, x, y, z, yaw, timers_ms, hidden, deleted_ms, online FROM characters WHERE folded = ?",
      folded_name);
  if (!row.next_row()) return std::nullopt;
  CharacterRecord record{
      .id = {row.natural()},
      .name = {row.text(), row.text(), row.text()},
      .account = row.text(),
      .npc = row.integer() != 0,
      .created_ms = row.integer(),
      .sheet = {.looks = {.body = row.text(), .state = row.text(), .scale = row.integer()}},
      .whereabouts = {row.text(), read_position(row), clamp_to<Angle>(row.integer())},
      .timers_ms = std::max<int64_t>(row.integer(), 0),
      .hidden = row.integer() != 0,
      .deleted_ms = row.integer(),
      .online = row.integer() != 0};
  if (!record.id) fail("character {} is damaged: its id is 0", printable(record.name.text));
  record.sheet.name = record.name.text;
  read_sheet(db, record.id, record.sheet);
  record.marks = read_marks(db, record.id);
  record.outcomes = read_outcomes(db, record.id);
  record.alarms = read_alarms_of(db, record.id);
  record.chest_items = read_items_of(db, {}, chest_owner(record.id));
  if (!record.account.empty()) {
    for (HeldItem& held : read_items_of(db, {}, chest_owner(record.account)))
      record.chest_items.push_back(std::move(held));
  }
  return record;
}

// With stale skeletons, a new name could pass for a stored one.
void refresh_skeletons(Database& db) {
  const std::string rules = skeleton_rules();
  if (db.integer("SELECT skeleton_rules = ? FROM progress", rules) != 0) return;
  Transaction transaction(db, Database::Access::write);
  std::vector<std::pair<int64_t, std::string>> stale;
  for (Query row = db.query("SELECT id, name, skeleton FROM characters"); row.next_row();) {
    const int64_t id = row.integer();
    if (std::string skeleton = skeleton_of(row.text()); skeleton != row.text())
      stale.emplace_back(id, std::move(skeleton));
  }
  for (const auto& [id, skeleton] : stale)
    db.run("UPDATE characters SET skeleton = ? WHERE id = ?", skeleton, id);
  db.run("UPDATE progress SET skeleton_rules = ?", rules);
  transaction.commit();
}

}  // namespace troupe::sql
