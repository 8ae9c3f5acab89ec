#pragma once

#include <string>

#include "tests/sim/model.h"

namespace troupe::sim {

// One of the backend's transactions.
struct Errand {
  std::string reason;
  std::string ops;  // JSON objects, with commas between
  Promise promise;
};

// A wheat each for the player and the NPC, which any pack can give.
Errand gift_for(const std::string& player);

// Brings the player, or the NPC, to any zone of a cluster's.
Errand summons_for(Run& run, const std::string& player);

// One that needs the keep's rules. The book only suggests items to name.
Errand choose_errand(Run& run, const Book& book, const std::string& player,
                     const std::string& other);

}  // namespace troupe::sim
