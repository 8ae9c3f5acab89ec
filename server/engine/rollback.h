// A rollback follows, through the ledger, the units that a character had at some time. Only those
// that ceased to exist for nothing come back, so it can never make a second of anything: not of
// what another holds, and not of what became a product or a price.
#pragma once

#include "server/store/queries.h"
#include "server/world/transaction.h"

namespace troupe {

struct Rollback {
  struct Base {
    std::string key;
    std::optional<Milli> then;
    std::optional<Milli> now;
  };
  // Some units of an item, and the row that tells of them.
  struct Units {
    int32_t count = 0;
    LedgerEntry entry;
    ItemId restored_as;
  };

  std::vector<Base> bases;
  std::vector<Units> destroyed;
  std::vector<Units> exchanged;
  std::vector<Units> elsewhere;
};

// Gives `not_found` if the ledger is pruned past that time, and `too_large`.
Result<Rollback> plan_rollback(Queries& store, CharacterId character, int64_t to_ms);

// Drops the bases that are as they were. What the backpack cannot take is carried loose.
Result<> stage_rollback(Transaction& transaction, Character& character, Rollback& rollback);

}  // namespace troupe
