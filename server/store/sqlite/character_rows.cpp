#include <algorithm>
#include <map>
#include <string>

#include "server/store/sqlite/rows.h"
#include "shared/core/utf8.h"

namespace troupe::sqlite {
namespace {

using Numbers = std::map<std::string, int64_t>;

// These two are for any table of (character, key, value).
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

// Most saves change few of the values, and reading is far cheaper than dirtying a page.
template <class Value>
void write_keyed(Database& db, std::string_view table, CharacterId id,
                 const std::map<std::string, Value>& values) {
  const std::map<std::string, Value> stored = read_keyed<Value>(db, table, id);
  for (const auto& [key, value] : stored) {
    if (!values.contains(key))
      db.run(fmt::format("DELETE FROM {} WHERE character = ? AND key = ?", table), id, key);
  }
  for (const auto& [key, value] : values) {
    if (const auto found = stored.find(key); found == stored.end() || found->second != value)
      db.run(fmt::format("REPLACE INTO {} VALUES (?, ?, ?)", table), id, key, value);
  }
}

void write_sheet(Database& db, CharacterId id, const Sheet& sheet) {
  Numbers effects;
  for (const Effect& effect : sheet.effects) effects[effect.key] = effect.ticks_left;
  Numbers colors;
  for (const auto& [key, color] : sheet.looks.colors) colors[key] = pack_color(color);

  write_keyed(db, "bases", id, sheet.base);
  write_keyed(db, "vitals", id, Numbers(sheet.vitals.begin(), sheet.vitals.end()));
  write_keyed(db, "effects", id, effects);
  write_keyed(db, "choices", id, sheet.looks.choices);
  write_keyed(db, "colors", id, colors);
}

void read_sheet(Database& db, CharacterId id, Sheet& sheet) {
  sheet.base = read_keyed(db, "bases", id);
  for (const auto& [key, value] : read_keyed(db, "vitals", id)) {
    sheet.vitals[key] = clamp_to<int32_t>(value);
  }
  for (const auto& [key, ticks] : read_keyed(db, "effects", id)) {
    sheet.effects.push_back({key, ticks});
  }
  sheet.looks.choices = read_keyed<std::string>(db, "choices", id);
  for (const auto& [key, value] : read_keyed(db, "colors", id)) {
    const std::optional<Color> color = unpack_color(value);
    if (!color)
      fail("character {} is damaged: its {} color is {}", id.value, printable(key), value);
    sheet.looks.colors[key] = *color;
  }
  for (HeldItem& held : read_items_of(db, id)) sheet.items.push_back(std::move(held.item));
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
                 const std::vector<NonceMark>& stored) {
  for (size_t position = 0; position < marks.size(); ++position) {
    if (position < stored.size() && stored[position] == marks[position]) continue;
    const auto& [nonce, seq, forgotten_through, kicked] = marks[position];
    db.run(
        "REPLACE INTO nonces (character, position, nonce, seq, forgotten_through, kicked)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        id, position, nonce, seq, forgotten_through, kicked);
  }
  if (stored.size() > marks.size()) {
    db.run("DELETE FROM nonces WHERE character = ? AND position >= ?", id, marks.size());
  }
}

std::vector<Outcome> read_outcomes(Database& db, CharacterId id) {
  std::vector<Outcome> outcomes;
  Query row = db.query(
      "SELECT ordinal, nonce, seq, item, error, message FROM outcomes"
      " WHERE character = ? ORDER BY ordinal",
      id);
  while (row.next_row()) {
    Outcome outcome{.ordinal = row.natural(),
                    .nonce = row.natural(),
                    .seq = row.natural(),
                    .item = {row.natural()}};
    if (!row.next_is_null()) outcome.refusal = Refusal{error_named(row.text()), row.text()};
    outcomes.push_back(std::move(outcome));
  }
  return outcomes;
}

bool has_same_row(const CharacterRecord& a, const CharacterRecord& b) {
  return a.name == b.name && a.account == b.account && a.npc == b.npc &&
         a.created_ms == b.created_ms && a.sheet.looks == b.sheet.looks &&
         a.whereabouts == b.whereabouts;
}

void write_row(Database& db, const CharacterRecord& record) {
  const auto& [zone, position, yaw] = record.whereabouts;
  const Looks& looks = record.sheet.looks;
  db.run(
      "INSERT INTO characters (id, name, folded, skeleton, account, npc, created_ms,"
      " body, state, scale, zone, x, y, z, yaw)"
      " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15)"
      " ON CONFLICT (id) DO UPDATE SET name = ?2, created_ms = ?7, body = ?8, state = ?9,"
      " scale = ?10, zone = ?11, x = ?12, y = ?13, z = ?14, yaw = ?15",
      record.id, record.name.text, record.name.folded, record.name.skeleton, record.account,
      record.npc, record.created_ms, looks.body, looks.state, looks.scale, zone, position.x,
      position.y, position.z, yaw);
  // Apart, because setting an indexed column rewrites its index even when the value is the same.
  db.run(
      "UPDATE characters SET folded = ?2, skeleton = ?3, account = ?4, npc = ?5"
      " WHERE id = ?1 AND (folded, skeleton, account, npc) <> (?2, ?3, ?4, ?5)",
      record.id, record.name.folded, record.name.skeleton, record.account, record.npc);
}

}  // namespace

void write_character(Database& db, const CharacterRecord& record, const CharacterRecord* stored) {
  const bool known = stored != nullptr;
  if (!known || !has_same_row(record, *stored)) write_row(db, record);
  if (!known || record.sheet != stored->sheet) write_sheet(db, record.id, record.sheet);
  write_marks(db, record.id, record.marks, known ? stored->marks : read_marks(db, record.id));
}

void write_outcomes(Database& db, const CharacterRecord& record) {
  for (const auto& [ordinal, nonce, seq, refusal, item] : record.outcomes) {
    db.run(
        "REPLACE INTO outcomes (character, ordinal, nonce, seq, item, error, message)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        record.id, ordinal, nonce, seq, item,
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
      " zone, x, y, z, yaw FROM characters WHERE folded = ?",
      folded_name);
  if (!row.next_row()) return std::nullopt;
  CharacterRecord record{
      .id = {row.natural()},
      .name = {row.text(), row.text(), row.text()},
      .account = row.text(),
      .npc = row.integer() != 0,
      .created_ms = row.integer(),
      .sheet = {.looks = {.body = row.text(), .state = row.text(), .scale = row.integer()}},
      .whereabouts = {row.text(), read_position(row), clamp_to<Angle>(row.integer())}};
  if (!record.id) fail("character {} is damaged: its id is 0", printable(record.name.text));
  record.sheet.name = record.name.text;
  read_sheet(db, record.id, record.sheet);
  record.marks = read_marks(db, record.id);
  record.outcomes = read_outcomes(db, record.id);
  return record;
}

}  // namespace troupe::sqlite
