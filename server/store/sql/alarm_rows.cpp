#include "server/store/sql/rows.h"

namespace troupe::sql {
namespace {

Alarm read_alarm(Query& row) {
  return {row.integer(), row.natural(), row.text(), row.text(), row.text()};
}

}  // namespace

void write_alarm(Database& db, const AlarmChange& change) {
  const auto& [due_ms, id, timer, key, args] = change.alarm;
  if (!change.is_set) {
    db.run("DELETE FROM timers WHERE id = ?", id);
    return;
  }
  db.run("INSERT INTO timers VALUES (?, ?, ?, ?, ?, ?, ?)", id, change.character,
         null_if_empty(change.zone), due_ms, timer, null_if_empty(key), null_if_empty(args));
}

std::vector<Alarm> read_alarms_of(Database& db, CharacterId character) {
  std::vector<Alarm> alarms;
  Query row = db.query(
      "SELECT due_ms, id, timer, key, args FROM timers WHERE character = ? ORDER BY id", character);
  while (row.next_row()) alarms.push_back(read_alarm(row));
  return alarms;
}

std::map<std::string, std::vector<Alarm>> read_zone_alarms(Database& db, std::string_view address) {
  std::map<std::string, std::vector<Alarm>> alarms;
  Query row = db.query(
      "SELECT zone, due_ms, id, timer, key, args FROM timers WHERE character IS NULL"
      " AND ? IN (zone, '') ORDER BY id",
      address);
  while (row.next_row()) {
    std::vector<Alarm>& of_zone = alarms[row.text()];
    of_zone.push_back(read_alarm(row));
  }
  return alarms;
}

}  // namespace troupe::sql
