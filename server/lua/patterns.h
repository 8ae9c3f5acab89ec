#pragma once

#include <cstdint>
#include <string_view>

namespace troupe::lua {

enum class Search : uint8_t { first, all };

// Lua's matcher cannot be interrupted, and backtracking can take it years. This walks the same
// search without its results, and gives the steps that it takes, or more than `most`.
int64_t steps_to_match(std::string_view subject, size_t start, std::string_view pattern,
                       bool anchored, Search search, int64_t most);

}  // namespace troupe::lua
