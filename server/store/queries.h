#pragma once

#include <functional>

#include "server/records/records.h"

namespace troupe {

// What a server needs to start. It does not grow with the number of stored players.
struct StartingState : StoredZones {
  std::vector<Ban> bans;
  std::vector<std::string> npcs;  // folded names
  int64_t saved_ms = 0;           // of the last batch; 0 if there was none
};

struct CharacterSummary {
  CharacterId id;
  Name name;
  std::string account;
  bool npc = false;
  std::string body;
  std::string zone;

  bool operator==(const CharacterSummary&) const = default;
};

// One row of the ledger: a change of an item or of a sheet.
struct LedgerEntry {
  uint64_t id = 0;    // rising
  uint64_t deed = 0;  // the same for rows that happened together
  int64_t at_ms = 0;
  Cause cause;
  std::optional<ItemChange> item;
  std::optional<SheetChange> sheet;
  // The names of the characters concerned, or of those who own the chests. A sheet change has only
  // `to_name`.
  std::string from_name;
  std::string to_name;
};

// Reads what has been committed, on a connection that no writer uses, so it neither waits for a
// commit nor holds one up. A failure is `storage_unavailable` with its cause.
class Queries {
 public:
  virtual ~Queries() = default;

  // All the queries that `read` makes see the database at one moment.
  virtual Result<> in_snapshot(const std::function<void()>& read) = 0;

  virtual Result<StartingState> starting_state() = 0;
  // Only to look at. To change a character, claim it.
  virtual Result<std::optional<CharacterRecord>> load_character(std::string_view folded_name) = 0;
  virtual Result<std::vector<CharacterSummary>> characters_of(std::string_view account) = 0;
  // By folded name.
  virtual Result<std::vector<CharacterSummary>> search_characters(std::string_view folded_prefix,
                                                                  std::string_view after_folded,
                                                                  size_t limit) = 0;
  // Who holds it, or has it in a chest of its own. None if no character does.
  virtual Result<std::optional<CharacterSummary>> owner_of(ItemId item) = 0;
  // None if it never existed or has been destroyed.
  virtual Result<std::optional<HeldItem>> load_item(ItemId item) = 0;
  // The item's rows and those that merged into it, oldest first.
  virtual Result<std::vector<LedgerEntry>> item_history(ItemId item, uint64_t after,
                                                        size_t limit) = 0;
  // The rows in which an item or some of its units left the character, newest first. `before` is
  // the id of a row, or 0 for the newest.
  virtual Result<std::vector<LedgerEntry>> losses_of(CharacterId character, uint64_t before,
                                                     size_t limit) = 0;
  // Gives `not_found` for a cursor that was pruned, or that a restore left behind.
  virtual Result<std::vector<LedgerEntry>> ledger(uint64_t after, size_t limit) = 0;
};

}  // namespace troupe
