#include "server/store/sqlite/json_columns.h"
#include "server/store/sqlite/readers.h"
#include "server/store/sqlite/rows.h"
#include "shared/core/utf8.h"

namespace troupe::sqlite {
namespace {

using Summaries = std::vector<CharacterSummary>;
using Entries = std::vector<LedgerEntry>;

class SqliteQueries final : public Queries {
  // Inside another read, it shares that one's snapshot.
  template <class Work>
  auto read(Work work) {
    return guarded("cannot read the database", [&] {
      std::optional<Transaction> snapshot;
      if (!db_.in_transaction()) snapshot.emplace(db_, Database::Access::read);
      return work();
    });
  }

 public:
  explicit SqliteQueries(Database& db) : db_(db) {}

  Result<> in_snapshot(const std::function<void()>& work) override { return read(work); }

  Result<StartingState> starting_state() override {
    return read([&] {
      StartingState state = read_starting_state(db_);
      state.saved_ms = db_.integer("SELECT saved_ms FROM progress");
      return state;
    });
  }

  Result<std::optional<CharacterRecord>> load_character(std::string_view folded_name) override {
    return read([&] { return read_character(db_, folded_name); });
  }

  Result<Summaries> characters_of(std::string_view account) override {
    return summaries("account = ? ORDER BY id", account);
  }

  // No UTF-8 text has the byte 0xff, so the prefix is a range of the index.
  Result<Summaries> search_characters(std::string_view prefix, std::string_view after,
                                      size_t limit) override {
    return summaries("folded >= ? AND folded < ? AND folded <> ? ORDER BY folded LIMIT ?",
                     std::max(prefix, after), std::string(prefix) + '\xff', after,
                     sql_limit(limit));
  }

  Result<std::optional<CharacterSummary>> owner_of(ItemId item) override {
    const auto found = summaries(
        "id = (SELECT coalesce(character, CAST(chest_owner AS INTEGER)) FROM items WHERE id = ?)",
        item);
    TROUPE_TRY(found);
    return found->empty() ? std::nullopt : std::optional(found->front());
  }

  Result<std::optional<HeldItem>> load_item(ItemId item) override {
    return read([&] {
      Query row = db_.query(fmt::format("SELECT {} FROM items WHERE id = ?", item_columns()), item);
      return row.next_row() ? read_item_state(row, item) : std::nullopt;
    });
  }

  Result<Entries> item_history(ItemId item, uint64_t after, size_t limit) override {
    return entries(
        "id IN (SELECT id FROM ledger WHERE item = ?1 AND id > ?2"
        " UNION SELECT id FROM ledger WHERE merged_into = ?1 AND id > ?2 ORDER BY id LIMIT ?3)"
        " ORDER BY id",
        item, sql_limit(after), sql_limit(limit));
  }

  // The condition in brackets is that of the index ledger_by_loss, word for word.
  Result<Entries> losses_of(CharacterId character, uint64_t before, size_t limit) override {
    return entries(
        "from_character = ? AND (to_character IS NOT from_character OR to_count < from_count)"
        " AND id < ? ORDER BY id DESC LIMIT ?",
        character, before == 0 ? INT64_MAX : sql_limit(before), sql_limit(limit));
  }

  Result<Entries> ledger(uint64_t after, size_t limit) override {
    const auto page = [&]() -> Result<Entries> {
      if (after == 0 || after == read_progress(db_).pruned_through ||
          db_.integer("SELECT 1 FROM ledger WHERE id = ?", after) != 0) {
        return entries("id > ? ORDER BY id LIMIT ?", after, sql_limit(limit));
      }
      return refuse(Error::not_found,
                    "the ledger has no row {}: it was pruned, lost to a restore or never written; "
                    "start again from 0",
                    after);
    };
    return read(page).and_then([](Result<Entries> found) { return found; });
  }

 private:
  template <class... Values>
  Result<Entries> entries(const char* where, const Values&... values) {
    return read([&] { return read_entries(db_.query(select_entries() + where, values...)); });
  }

  template <class... Values>
  Result<Summaries> summaries(const char* where, const Values&... values) {
    const std::string select =
        "SELECT id, name, folded, skeleton, account, npc, body, zone FROM characters WHERE ";
    return read([&] {
      Summaries found;
      for (Query row = db_.query(select + where, values...); row.next_row();) {
        found.push_back({.id = {row.natural()},
                         .name = {row.text(), row.text(), row.text()},
                         .account = row.text(),
                         .npc = row.integer() != 0,
                         .body = row.text(),
                         .zone = row.text()});
      }
      return found;
    });
  }

  Database& db_;
};

}  // namespace

std::unique_ptr<Queries> make_queries(Database& db) {
  return std::make_unique<SqliteQueries>(db);
}

StartingState read_starting_state(Database& db) {
  read_progress(db);  // fails if it is damaged
  StartingState state;
  for (HeldItem& held : read_items_of(db, {}))
    (std::holds_alternative<InChest>(held.holder) ? state.chest_items : state.ground)
        .push_back(std::move(held));
  for (Query row = db.query("SELECT zone, key, value FROM zone_properties"); row.next_row();) {
    const std::string zone = row.text();
    const std::string key = row.text();
    const std::optional<PropertyValue> value = decode_property(row.text());
    if (!value) fail("the property {} of {} is damaged", printable(key), printable(zone));
    state.zone_properties[zone][key] = *value;
  }
  state.zone_alarms = read_zone_alarms(db);
  Query ban = db.query("SELECT account, reason, at_ms, until_ms FROM bans ORDER BY account");
  while (ban.next_row()) {
    state.bans.push_back({ban.text(), ban.text(), ban.integer(), ban.optional_integer()});
  }
  Query npc = db.query("SELECT folded FROM characters WHERE npc ORDER BY folded");
  while (npc.next_row()) state.npcs.push_back(npc.text());
  return state;
}

}  // namespace troupe::sqlite
