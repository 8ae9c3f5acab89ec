#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "server/records/records.h"
#include "shared/sheet/inventory.h"

namespace troupe {

struct Character;

struct Chest {
  InChest holder;
  Inventory inventory;
  std::set<Character*> viewers;  // those who have it open
};

// One owner's chests, by zone and key. One that the content has lost stays here with its items, and
// works again if it comes back.
struct Chests {
  std::string owner;  // as in InChest
  std::map<std::pair<std::string, std::string>, Chest> by_place;
  bool is_current = true;  // false for an account's, unless this node has the claim on them

  // Null if none of them has it.
  Chest* holding(ItemId item) {
    for (auto& [place, chest] : by_place) {
      if (chest.inventory.find(item) != nullptr) return &chest;
    }
    return nullptr;
  }
};

}  // namespace troupe
