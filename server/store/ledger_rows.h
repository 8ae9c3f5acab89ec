#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "server/store/schema.h"
#include "server/store/store.h"

namespace troupe::storage {

// Writes the items and their ledger rows, and advances the ids in `progress`.
void write_deed(Database& db, const Deed& deed, Progress& progress);

// None if `after` is neither 0 nor a place from which the ledger goes on without a break.
std::optional<std::vector<LedgerEntry>> read_ledger(Database& db, uint64_t after, int64_t limit);
std::vector<LedgerEntry> read_item_history(Database& db, ItemId item, uint64_t after,
                                           int64_t limit);
std::vector<LedgerEntry> read_losses(Database& db, CharacterId character, uint64_t before,
                                     int64_t limit);

// Folds a bounded number of the oldest deeds from before `cutoff_ms` into the checkpoint.
void prune_ledger(Database& db, int64_t cutoff_ms);

}  // namespace troupe::storage
