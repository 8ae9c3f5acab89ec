#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "server/store/sql.h"
#include "server/store/store.h"

namespace troupe::storage {

// All but its items and outcomes. If the caller knows what is `stored`, that spares reading it.
void write_character(Database& db, const CharacterRecord& record, const CharacterRecord* stored);
// Adds to those stored, and forgets the oldest.
void write_outcomes(Database& db, const CharacterRecord& record);
std::optional<CharacterRecord> read_character(Database& db, std::string_view folded_name);

std::vector<CharacterSummary> summaries_of_account(Database& db, std::string_view account);
std::vector<CharacterSummary> summaries_by_prefix(Database& db, std::string_view folded_prefix,
                                                  std::string_view after_folded, int64_t limit);
std::optional<CharacterSummary> summary_of_owner(Database& db, ItemId item);

}  // namespace troupe::storage
