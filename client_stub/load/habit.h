#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "shared/replica/client.h"

namespace troupe::load {

// A command that a habit wants sent.
struct Errand {
  Command command;
  bool moves_item = false;  // if it succeeds, it counts as an item operation
};

// What one bot does with its character.
class Habit {
 public:
  virtual ~Habit() = default;

  // Called for each tick in turn, a little ahead of the server. Inputs go straight to the client.
  virtual void play(Client& client, Tick tick, std::vector<Errand>& errands) = 0;
  // Whether it can go on with the view that it has.
  virtual bool is_settled() const { return true; }
};

// The ground that wanderers keep to.
struct Square {
  Vec3 centre;
  int32_t half_mm = 0;
};

// Runs half of the time, and now and then gestures or changes its hat. In a `reported` zone it is
// its own physics, over hills.
std::unique_ptr<Habit> make_wanderer(uint64_t seed, const Square& square);

// A wanderer that also enters any door of its zone, about every 10 s.
std::unique_ptr<Habit> make_commuter(uint64_t seed, const Square& square);
// The keys of those in the client's zone.
std::vector<std::string> doors_of(const Client& client);

// Equips, splits, merges, drops, takes and trades, each round as soon as the last is answered.
// It first walks to `meeting`. Without a partner it does not trade.
std::unique_ptr<Habit> make_merchant(uint64_t seed, EntityId partner, const Vec3& meeting);

// Does the dearest things that the limits allow. Its number picks which.
std::unique_ptr<Habit> make_vandal(size_t number);

// The first item with this key that is not worn, or null.
const Item* find_carried(const Sheet& sheet, std::string_view key);

// Puts on whichever of the template's two hats is in the pack.
std::optional<Errand> change_hat(const Sheet& sheet);

inline const PublicState& own_state(const Client& client) {
  return *client.replica().find(client.replica().self());
}

}  // namespace troupe::load
