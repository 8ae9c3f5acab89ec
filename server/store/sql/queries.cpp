#include "server/store/sql/json_columns.h"
#include "server/store/sql/readers.h"
#include "server/store/sql/rows.h"
#include "shared/core/utf8.h"

namespace troupe::sql {
namespace {

using Summaries = std::vector<CharacterSummary>;
using Entries = std::vector<LedgerEntry>;

// No name has the last code point, so those with a prefix are a range of the index.
std::string past(std::string_view prefix) {
  return std::string(prefix) + "\U0010ffff";
}

class RowQueries final : public Queries {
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
  explicit RowQueries(Database& db) : db_(db) {}

  Result<> in_snapshot(const std::function<void()>& work) override { return read(work); }

  Result<StartingState> starting_state() override {
    return read([&] {
      StartingState state = read_starting_state(db_);
      state.saved_ms = db_.integer("SELECT saved_ms FROM progress");
      state.needs_sweep = db_.integer("SELECT 1 FROM erasures LIMIT 1") != 0;
      state.tokens = read_tokens();
      return state;
    });
  }

  Result<std::optional<CharacterRecord>> load_character(std::string_view folded_name) override {
    return read([&] { return read_character(db_, folded_name); });
  }

  Result<Summaries> characters_of(std::string_view account) override {
    return summaries("account = ? ORDER BY id", account);
  }

  Result<std::vector<HeldItem>> chest_items_of(std::string_view account) override {
    return read([&] { return read_items_of(db_, {}, chest_owner(std::string(account))); });
  }

  Result<std::vector<std::string>> former_names_of(CharacterId character) override {
    return texts("SELECT DISTINCT name FROM former_names WHERE character = ? ORDER BY name",
                 character);
  }

  Result<std::optional<CharacterSummary>> renamed_from(std::string_view account,
                                                       std::string_view folded_name,
                                                       uint64_t nonce) override {
    return first_of(
        summaries("?1 IN (account, '') AND folded <> ?2"
                  " AND id IN (SELECT character FROM former_names WHERE folded = ?2)"
                  " AND EXISTS (SELECT 1 FROM nonces WHERE character = id AND nonce = ?3)",
                  account, folded_name, nonce));
  }

  // Here and below, the first condition is that of a partial index, word for word.
  Result<Summaries> deleted_before(int64_t at_ms, size_t limit) override {
    return summaries(
        "deleted_ms <> 0 AND substr(name, 1, 1) <> '(' AND deleted_ms < ? ORDER BY deleted_ms "
        "LIMIT ?",
        at_ms, sql_limit(limit));
  }

  Result<std::vector<std::string>> guests_away_since(int64_t at_ms, size_t limit) override {
    return texts(
        "SELECT DISTINCT account FROM characters c INDEXED BY guests"
        " WHERE substr(account, 1, 6) = 'guest:' AND seen_ms < ?1"
        " AND NOT EXISTS (SELECT 1 FROM characters"
        " WHERE account = c.account AND (online OR seen_ms >= ?1)) LIMIT ?2",
        at_ms, sql_limit(limit));
  }

  Result<Summaries> search_characters(std::string_view prefix, std::string_view after,
                                      size_t limit) override {
    return summaries(
        "deleted_ms IS NULL AND folded >= ? AND folded < ? AND folded <> ? ORDER BY folded LIMIT ?",
        std::max(prefix, after), past(prefix), after, sql_limit(limit));
  }

  Result<Summaries> search_deleted(std::string_view prefix, std::string_view after,
                                   size_t limit) override {
    return summaries(
        // The concatenation keeps the index of all names from being chosen.
        "id IN (SELECT id FROM characters INDEXED BY deleted"
        " WHERE deleted_ms <> 0 AND substr(name, 1, 1) <> '(')"
        " AND folded || '' >= ? AND folded || '' < ? AND folded <> ? ORDER BY folded || '' LIMIT ?",
        std::max(prefix, after), past(prefix), after, sql_limit(limit));
  }

  Result<std::optional<CharacterSummary>> owner_of(ItemId item) override {
    return first_of(
        summaries(fmt::format("id = (SELECT coalesce(character, {}) FROM items WHERE id = ?)",
                              owning_character("chest_owner")),
                  item));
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
        "from_character = ? AND (to_character IS DISTINCT FROM from_character OR to_count < "
        "from_count)"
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

  // Times rise with ids, but for a clock that was wrong, so a binary search spares an index.
  Result<uint64_t> cursor_at(int64_t at_ms) override {
    const auto search = [&]() -> Result<uint64_t> {
      uint64_t low = read_progress(db_).pruned_through;
      if (at_ms < db_.integer("SELECT pruned_ms FROM progress") && low > 0)
        return refuse(Error::not_found, "the ledger has been pruned past that time");
      for (uint64_t high = db_.integer("SELECT max(id) FROM ledger"); low < high;) {
        const uint64_t middle = low + (high - low + 1) / 2;
        Query row =
            db_.query("SELECT at_ms, id FROM ledger WHERE id >= ? ORDER BY id LIMIT 1", middle);
        row.next_row();
        if (row.integer() <= at_ms) {
          low = row.natural();
        } else {
          high = middle - 1;
        }
      }
      return low;
    };
    return read(search).and_then([](Result<uint64_t> found) { return found; });
  }

  // A deed's rows are consecutive, and it has the id of the first.
  Result<Entries> entries_of_deed(uint64_t deed, size_t limit) override {
    return entries(
        "id >= ?1 AND id < ?1 + ?2 AND id < coalesce((SELECT id FROM ledger WHERE id > ?1"
        " AND id < ?1 + ?2 AND deed <> ?1 ORDER BY id LIMIT 1), ?1 + ?2) ORDER BY id",
        deed, limit);
  }

  Result<Entries> staff_deeds(std::string_view actor, uint64_t before, size_t limit) override {
    return entries(actor.empty()
                       ? "id IN (SELECT id FROM ledger INDEXED BY ledger_of_staff"
                         " WHERE staff AND id = deed AND staff = TRUE AND ?1 = '' AND id < ?2"
                         " ORDER BY id DESC LIMIT ?3) ORDER BY id DESC"
                       : "id IN (SELECT id FROM ledger INDEXED BY ledger_by_staff"
                         " WHERE staff AND id = deed AND actor = ?1 AND id < ?2"
                         " ORDER BY id DESC LIMIT ?3) ORDER BY id DESC",
                   actor, before == 0 ? INT64_MAX : sql_limit(before), sql_limit(limit));
  }

  Result<LedgerStretch> entries_about(std::string_view account, uint64_t after) override {
    constexpr size_t scanned_rows = 20'000;
    constexpr size_t most = 1000;
    return read([&] {
      const uint64_t last = db_.integer(
          "SELECT id FROM ledger WHERE id > ? ORDER BY id LIMIT 1 OFFSET ?", after, scanned_rows);
      static const std::string select = fmt::format(
          R"(WITH own AS (SELECT id FROM characters WHERE account = ?1) {1} id > ?2 AND id <= ?3
             AND (character {0} OR from_character {0} OR to_character {0} OR {2} {0} OR {3} {0}
               OR ?4 IN (from_chest_owner, to_chest_owner)
               OR field = 'staff' AND (instr(data, ?5) > 0 OR instr(data, ?6) > 0))
             ORDER BY id LIMIT ?7)",
          "IN (SELECT id FROM own)", select_entries(), owning_character("from_chest_owner"),
          owning_character("to_chest_owner"));
      LedgerStretch stretch{read_entries(db_.query(
          select, account, after, last == 0 ? INT64_MAX : last, chest_owner(std::string(account)),
          json_member("account", account), json_member("former_account", account), most))};
      if (last != 0) stretch.more_after = last;
      if (stretch.entries.size() == most) stretch.more_after = stretch.entries.back().id;
      return stretch;
    });
  }

  Result<Entries> first_base_changes(CharacterId character, uint64_t after) override {
    return entries(
        "id IN (SELECT min(id) FROM ledger INDEXED BY ledger_by_base"
        " WHERE field = 'base' AND character = ? AND id > ? GROUP BY key) ORDER BY id",
        character, after);
  }

  Result<std::vector<ItemId>> items_lost_since(CharacterId character, uint64_t after,
                                               size_t limit) override {
    return read([&] {
      std::vector<ItemId> items;
      for (Query row =
               db_.query("SELECT item FROM ledger WHERE from_character = ?1"
                         " AND (to_character IS DISTINCT FROM from_character OR to_count < "
                         "from_count) AND id > ?3"
                         " UNION SELECT item FROM ledger WHERE from_chest_owner = ?2 AND id > ?3"
                         " ORDER BY 1 LIMIT ?4",
                         character, chest_owner(character), after, sql_limit(limit));
           row.next_row();) {
        items.push_back({row.natural()});
      }
      return items;
    });
  }

  Result<std::optional<Restoration>> restoration_of(uint64_t entry) override {
    return read([&]() -> std::optional<Restoration> {
      Query row = db_.query("SELECT units, item FROM restored WHERE entry = ?", entry);
      if (!row.next_row()) return std::nullopt;
      return Restoration{entry, static_cast<int32_t>(row.integer()), ItemId{row.natural()}};
    });
  }

  Result<ClusterView> cluster_view(size_t instances) override {
    return read([&] { return read_cluster(db_, instances); });
  }

  Result<std::vector<Letter>> letters_for(std::string_view node, size_t limit) override {
    return read([&] {
      std::vector<Letter> letters;
      for (Query row = db_.query("SELECT recipient, body, sender, id FROM letters"
                                 " WHERE recipient = ? ORDER BY id LIMIT ?",
                                 node, limit);
           row.next_row();) {
        letters.push_back({row.text(), row.text(), row.text(), row.natural()});
      }
      return letters;
    });
  }

  Result<std::string> holder_of(const Claim& claim) override {
    return text("SELECT coalesce(lender, writer) FROM claims WHERE kind = ? AND key = ?",
                kind_of(claim), key_of(claim));
  }

  Result<std::string> writer_of(const Claim& claim) override {
    return text("SELECT writer FROM claims WHERE kind = ? AND key = ?", kind_of(claim),
                key_of(claim));
  }

  Result<Strays> strays() override {
    const auto zones = texts(R"(
      SELECT zone FROM items WHERE character IS NULL AND chest_owner IS NULL
      UNION SELECT zone FROM zone_properties UNION SELECT zone FROM timers WHERE character IS NULL
      EXCEPT SELECT key FROM claims WHERE kind IN ('zone', 'instance') ORDER BY 1)");
    TROUPE_TRY(zones);
    const auto npcs = summaries(
        "npc AND deleted_ms IS NULL AND NOT EXISTS"
        " (SELECT 1 FROM claims WHERE kind = 'character' AND key = folded) ORDER BY folded");
    TROUPE_TRY(npcs);
    return read([&] {
      return Strays{*zones, *npcs, static_cast<uint64_t>(db_.integer("SELECT hash FROM packs"))};
    });
  }

  Result<std::string> shared_pack() override { return text("SELECT compiled FROM packs"); }

  Result<std::optional<Ban>> ban_of(std::string_view account) override {
    return read([&]() -> std::optional<Ban> {
      Query row =
          db_.query("SELECT account, reason, at_ms, until_ms FROM bans WHERE account = ?", account);
      if (!row.next_row()) return std::nullopt;
      return Ban{row.text(), row.text(), row.integer(), row.optional_integer()};
    });
  }

  Result<std::vector<StaffToken>> staff_tokens() override {
    return read([&] { return read_tokens(); });
  }

 private:
  std::vector<StaffToken> read_tokens() {
    std::vector<StaffToken> tokens;
    for (Query row =
             db_.query("SELECT name, digest, scopes, created_ms, made_by FROM staff_tokens");
         row.next_row();)
      tokens.push_back({row.text(), row.text(), row.text(), row.integer(), row.text()});
    return tokens;
  }

  template <class... Values>
  Result<std::string> text(const char* select, const Values&... values) {
    return texts(select, values...).map([](std::vector<std::string> found) {
      return found.empty() ? std::string() : std::move(found.front());
    });
  }

  static Result<std::optional<CharacterSummary>> first_of(const Result<Summaries>& found) {
    TROUPE_TRY(found);
    return found->empty() ? std::nullopt : std::optional(found->front());
  }

  template <class... Values>
  Result<std::vector<std::string>> texts(const char* select, const Values&... values) {
    return read([&] {
      std::vector<std::string> found;
      for (Query row = db_.query(select, values...); row.next_row();) found.push_back(row.text());
      return found;
    });
  }

  template <class... Values>
  Result<Entries> entries(const char* where, const Values&... values) {
    return read([&] { return read_entries(db_.query(select_entries() + where, values...)); });
  }

  template <class... Values>
  Result<Summaries> summaries(const std::string& where, const Values&... values) {
    const std::string select =
        "SELECT id, name, folded, skeleton, account, npc, body, zone, deleted_ms, seen_ms, online"
        " FROM characters WHERE ";
    return read([&] {
      Summaries found;
      for (Query row = db_.query(select + where, values...); row.next_row();) {
        found.push_back({.id = {row.natural()},
                         .name = {row.text(), row.text(), row.text()},
                         .account = row.text(),
                         .npc = row.integer() != 0,
                         .body = row.text(),
                         .zone = row.text(),
                         .deleted_ms = row.integer(),
                         .seen_ms = row.integer(),
                         .online = row.integer() != 0});
      }
      return found;
    });
  }

  Database& db_;
};

}  // namespace

std::unique_ptr<Queries> make_queries(Database& db) {
  return std::make_unique<RowQueries>(db);
}

StoredZones read_zones(Database& db, std::string_view address) {
  StoredZones stored;
  for (HeldItem& held : address.empty() ? read_items_of(db, {}) : read_items_in(db, address))
    (std::holds_alternative<InChest>(held.holder) ? stored.chest_items : stored.ground)
        .push_back(std::move(held));
  for (Query row =
           db.query("SELECT zone, key, value FROM zone_properties WHERE ? IN (zone, '')", address);
       row.next_row();) {
    const std::string zone = row.text();
    const std::string key = row.text();
    const std::optional<PropertyValue> value = decode_property(row.text());
    if (!value) fail("the property {} of {} is damaged", printable(key), printable(zone));
    stored.zone_properties[zone][key] = *value;
  }
  stored.zone_alarms = read_zone_alarms(db, address);
  return stored;
}

StartingState read_starting_state(Database& db) {
  read_progress(db);  // fails if it is damaged
  StartingState state{read_zones(db, "")};
  Query ban = db.query("SELECT account, reason, at_ms, until_ms FROM bans ORDER BY account");
  while (ban.next_row()) {
    state.bans.push_back({ban.text(), ban.text(), ban.integer(), ban.optional_integer()});
  }
  Query npc =
      db.query("SELECT folded FROM characters WHERE npc AND deleted_ms IS NULL ORDER BY folded");
  while (npc.next_row()) state.npcs.push_back(npc.text());
  return state;
}

}  // namespace troupe::sql
