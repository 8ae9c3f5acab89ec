#pragma once

#include <vector>

#include "server/api/json.h"
#include "server/world/chest.h"

namespace troupe::api {

// What one chest holds, copied so that its JSON can be made off the world's thread.
struct ChestCopy {
  InChest holder;
  std::vector<Item> items;
};

// Leaves out those that are empty. With a zone's key, takes only those in it.
void copy_chests(const Chests& chests, std::vector<ChestCopy>& to, std::string_view zone = {});

Json chests_json(const Content& content, const std::vector<ChestCopy>& chests);

// False if the content has lost it, or has given it to another kind of owner.
bool is_reachable(const Content& content, const InChest& holder);

}  // namespace troupe::api
