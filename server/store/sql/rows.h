// Records as rows of the tables, and back.
#pragma once

#include "server/store/queries.h"
#include "server/store/sql/progress.h"

namespace troupe::sql {

// All but its items and outcomes. If the caller knows what is `stored`, only the difference is
// written.
void write_character(Database& db, const CharacterRecord& record, const CharacterRecord* stored);
void write_purse(Database& db, const Purse& purse, const Balances* stored);
// Adds to those stored, and forgets the oldest.
void write_outcomes(Database& db, const CharacterRecord& record);
std::optional<CharacterRecord> read_character(Database& db, std::string_view folded_name);
// Makes the names' skeletons anew, if another version of Unicode's tables made them.
void refresh_skeletons(Database& db);

// An item's state has the same columns in `items`, in the checkpoint and on each side of a ledger
// row, and these are their one encoding. The first joins one copy of `pattern` for each column,
// with the column's name in place of each "{0}".
std::string item_columns(std::string_view pattern = "{0}", std::string_view separator = ", ");
// The same, for those that an audit compares in a database of this format.
std::string audited_item_columns(size_t format, std::string_view pattern,
                                 std::string_view separator);
void bind_item_state(Query& query, const std::optional<HeldItem>& state);
std::optional<HeldItem> read_item_state(Query& row, ItemId id);

// SQL for the character that owns a chest, from such a column. NULL for a zone or an account.
std::string owning_character(std::string_view chest_owner_column);

void write_item(Database& db, ItemId id, const ItemChange& change);
// By id: a character's, else those in an owner's chests, else those on the ground and in the zones'
// chests. Fails unless they nest properly.
std::vector<HeldItem> read_items_of(Database& db, CharacterId character,
                                    std::string_view chest_owner = {});

// On its ground and in its chests.
std::vector<HeldItem> read_items_in(Database& db, std::string_view zone);
// Of one zone, or with an empty address of all.
StoredZones read_zones(Database& db, std::string_view address);

// As the table `claims` has it.
std::string_view kind_of(const Claim& claim);
std::string key_of(const Claim& claim);
// `instances` is the most of those to list among the zones.
ClusterView read_cluster(Database& db, size_t instances);

void write_alarm(Database& db, const AlarmChange& change);
std::vector<Alarm> read_alarms_of(Database& db, CharacterId character);
std::map<std::string, std::vector<Alarm>> read_zone_alarms(Database& db, std::string_view address);

// The tables of (character, key, value) that an audit proves against the ledger. Each has another
// with "checkpoint_" before its name. Format 1 has only the first.
struct AuditedNumbers {
  std::string_view table;
  std::string_view field;  // of its ledger rows
};
inline constexpr auto audited_numbers =
    std::to_array<AuditedNumbers>({{"bases", "base"}, {"balances", "currency"}});

// A deed is written in two parts, so that only the second needs the lock on the ids. That one
// advances them in `progress`.
void write_changes(Database& db, const Deed& deed);
void write_entries(Database& db, const Deed& deed, Progress& progress);
// Writes a `left` for each player who was in the world of a writer that has ended.
void record_lost_players(Database& db, std::string_view writer);
// The query for ledger entries, up to its condition, and what reads its rows.
std::string select_entries();
std::vector<LedgerEntry> read_entries(Query row);

// A bounded step of forgetting expired answers, and of folding old deeds into the checkpoint. A
// retention of 0 keeps the ledger. It needs no fence, since it is right whoever does it.
void prune(Database& db, int64_t now_ms, int64_t ledger_retention_ms);

int64_t pack_color(const Color& color);
// None if the value is not three bytes.
std::optional<Color> unpack_color(int64_t value);
Vec3 read_position(Query& row);

}  // namespace troupe::sql
