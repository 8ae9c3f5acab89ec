#pragma once

#include <functional>

#include "server/records/nodes.h"
#include "server/records/records.h"

namespace troupe {

// What a server needs to start. It does not grow with the number of stored players.
struct StartingState : StoredZones {
  std::vector<Ban> bans;
  std::vector<std::string> npcs;  // folded names
  std::vector<StaffToken> tokens;
  bool needs_sweep = false;
  int64_t saved_ms = 0;  // of the last batch; 0 if there was none
};

struct CharacterSummary {
  CharacterId id;
  Name name;
  std::string account;
  bool npc = false;
  std::string body;
  std::string zone;
  int64_t deleted_ms = 0;
  int64_t seen_ms = 0;  // when it was made, or last joined or left
  bool online = false;  // as of its last event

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

// What a bounded stretch of the ledger holds of something.
struct LedgerStretch {
  std::vector<LedgerEntry> entries;
  std::optional<uint64_t> more_after;  // none at the end of the ledger
};

// What is stored, but held by no node.
struct Strays {
  std::vector<std::string> zones;  // by address
  std::vector<CharacterSummary> npcs;
  uint64_t pack_hash = 0;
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
  // With those that are deleted.
  virtual Result<std::vector<CharacterSummary>> characters_of(std::string_view account) = 0;
  virtual Result<std::vector<HeldItem>> chest_items_of(std::string_view account) = 0;
  virtual Result<std::vector<std::string>> former_names_of(CharacterId character) = 0;
  // The account's character that once had this name, and has been played under this nonce. An empty
  // account is any.
  virtual Result<std::optional<CharacterSummary>> renamed_from(std::string_view account,
                                                               std::string_view folded_name,
                                                               uint64_t nonce) = 0;
  // Those that have not been erased, the longest deleted first.
  virtual Result<std::vector<CharacterSummary>> deleted_before(int64_t at_ms, size_t limit) = 0;
  // The guests' accounts of which no character has been seen since then.
  virtual Result<std::vector<std::string>> guests_away_since(int64_t at_ms, size_t limit) = 0;
  // By folded name. The first leaves out the deleted, and the second has only those.
  virtual Result<std::vector<CharacterSummary>> search_characters(std::string_view folded_prefix,
                                                                  std::string_view after_folded,
                                                                  size_t limit) = 0;
  virtual Result<std::vector<CharacterSummary>> search_deleted(std::string_view folded_prefix,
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
  // The cursor at that time; INT64_MAX gives the end. Gives `not_found` if rows after it are
  // pruned.
  virtual Result<uint64_t> cursor_at(int64_t at_ms) = 0;
  virtual Result<std::vector<LedgerEntry>> entries_of_deed(uint64_t deed, size_t limit) = 0;
  // The first row of each deed of that staff token, or of any, newest first. `before` is as above.
  virtual Result<std::vector<LedgerEntry>> staff_deeds(std::string_view actor, uint64_t before,
                                                       size_t limit) = 0;
  // The rows that concern the account or its characters.
  virtual Result<LedgerStretch> entries_about(std::string_view account, uint64_t after) = 0;

  // For a rollback. The first row after the cursor for each of the character's base values.
  virtual Result<std::vector<LedgerEntry>> first_base_changes(CharacterId character,
                                                              uint64_t after) = 0;
  // The items that have left it or its own chests since the cursor, wholly or in part.
  virtual Result<std::vector<ItemId>> items_lost_since(CharacterId character, uint64_t after,
                                                       size_t limit) = 0;
  virtual Result<std::optional<Restoration>> restoration_of(uint64_t entry) = 0;

  // For the nodes of a cluster. Only this view lists instances among the zones, up to the limit.
  virtual Result<ClusterView> cluster_view(size_t instances) = 0;
  virtual Result<std::vector<Letter>> letters_for(std::string_view node, size_t limit) = 0;
  // Empty if nobody holds it. For what is on loan, the first gives the lender and the second the
  // borrower.
  virtual Result<std::string> holder_of(const Claim& claim) = 0;
  virtual Result<std::string> writer_of(const Claim& claim) = 0;
  virtual Result<Strays> strays() = 0;
  // Empty if there is none.
  virtual Result<std::string> shared_pack() = 0;
  virtual Result<std::optional<Ban>> ban_of(std::string_view account) = 0;
  virtual Result<std::vector<StaffToken>> staff_tokens() = 0;
};

}  // namespace troupe
