#pragma once

#include <set>

#include "server/api/call.h"
#include "server/api/json.h"

// The ledger's entries, as every route shows them.
namespace troupe::api {

using Kinds = std::set<std::string_view>;

std::string_view kind_of(const LedgerEntry& entry);
// Those of the parameter `kinds`, or else of `usual`, which is written the same way.
Result<Kinds> kinds_of(const Call& call, const std::string& usual);

// `owner` is the name of the character who has it, or whose chest does.
Json place_json(const std::optional<HeldItem>& held, const std::string& owner);
Json entry_json(const LedgerEntry& entry);
// Those of the first release have no `verb` or `fixture`, which its schemas do not allow.
enum class Shape : uint8_t { whole, first_release };
Json entries_json(const std::vector<LedgerEntry>& entries, Shape shape);

}  // namespace troupe::api
