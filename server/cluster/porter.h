// Moves characters between nodes, in three ways.
//
// - One that stands in a zone which another node serves is handed off to that node.
// - One that another node asks for is given to it, if it is not in the world.
// - One that is in the world is lent, for a transaction. It does nothing until it is back.
//
// Each time one commit stores the character, passes its claim on and tells the receiver. Nobody
// else may be holding it then, so it is first promised, which turns away whoever comes later.
#pragma once

#include "server/cluster/zone_keeper.h"

namespace troupe::cluster {

class Porter {
 public:
  Porter(Engine& engine, Roster& roster, Mailbox& mailbox, ZoneKeeper& zones);

  // As in Peers.
  bool fetch(const std::string& folded, const Claimed<CharacterRecord>& claim, Reach reach,
             const std::function<void()>& asked);
  void on_loaded(const CharacterPtr& character);
  Venue venue_of_zone(const std::string& address);
  Venue venue_of(const CharacterPtr& character);
  Venue venue_of_absent(const std::string& folded);

  // No loan begins unless it `may_lend`.
  void end_tick(bool may_lend);
  bool has_loans() const { return !loans_.empty(); }
  bool is_idle() const { return loans_.empty() && promises_.empty() && expected_.empty(); }

 private:
  struct Promise {
    CharacterPtr character;
    std::string to;  // empty for whoever serves the zone that it stands in
    Reach reach = Reach::none;
    int64_t until_ms = 0;
    std::function<void(Words)> reply;
  };
  struct Loan {
    CharacterPtr character;
    bool is_busy = true;  // being handed over, or asked for
  };
  struct Arrival {
    bool is_in_world = false;
    Tick busy_ticks = 0;
    bool is_loading = false;
    int letters = 0;
  };

  Venue venue_at(const std::optional<std::string>& node) const;
  bool promise(Promise promise);
  // Gives whether it is over, kept or not.
  bool keep(const Promise& promise, bool may_lend);
  bool hand_off(const CharacterPtr& character);
  void give(const CharacterPtr& character, const std::string& node,
            std::optional<Tick> busy_ticks = {});
  void lend(const CharacterPtr& character, const std::string& node);
  void reclaim(const std::string& folded);
  void load(const std::string& folded);
  void promise_strangers();
  void return_borrowed();

  Engine& engine_;
  World& world_;
  Roster& roster_;
  Mailbox& mailbox_;
  ZoneKeeper& zones_;
  // These go by folded name.
  std::map<std::string, Promise> promises_;
  std::map<std::string, Loan> loans_;
  std::map<std::string, int64_t> borrowed_ms_;
  std::map<std::string, Arrival> expected_;
  std::map<std::string, std::string> seen_at_;  // in this tick, in the world of that node
};

}  // namespace troupe::cluster
