#pragma once

#include <string>
#include <vector>

#include "server/tools/look.h"
#include "shared/derive/appearance.h"
#include "tests/support/matchers.h"
#include "tests/support/village/village.h"

namespace troupe::test {

// Items are written ITEM[@SLOT][:CONDITION].
inline Figure dressed(const std::string& body, const std::vector<std::string>& items = {},
                      const std::string& state = "") {
  return must(staged_state(pack(), {.body = body, .wear = items, .state = state})).figure;
}

inline Appearance look_of(const std::string& body, const std::vector<std::string>& items = {},
                          const std::string& state = "") {
  return appearance(pack(), dressed(body, items, state));
}

// For changing a copy of the pack.
template <class Def>
Def& edit(Table<Def>& table, std::string_view key) {
  return table.rows.at(table.find(key).index);
}

}  // namespace troupe::test
