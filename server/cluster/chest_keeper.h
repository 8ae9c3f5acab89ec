// An account's characters can play on several nodes at once, and share its chests. So those have a
// claim of their own, which goes to whichever node last needed them.
#pragma once

#include "server/cluster/mailbox.h"
#include "server/cluster/roster.h"
#include "server/engine/engine.h"

namespace troupe::cluster {

class ChestKeeper {
 public:
  ChestKeeper(Engine& engine, Roster& roster, Mailbox& mailbox);

  // As in Peers.
  void pin(const std::shared_ptr<Chests>& chests, const Peers::Pinned& done);
  void want(const std::string& account);
  void end_tick();

 private:
  // Null unless they are in memory.
  std::shared_ptr<Chests> chests_of(const std::string& account) const;
  std::shared_ptr<void> pin_of(const std::string& account);
  void claim(const std::string& account, bool has_asked);
  void settle(const std::string& account, const Result<>& outcome);
  void give(const std::string& account, const std::string& node);
  void release_unused();

  Engine& engine_;
  World& world_;
  Roster& roster_;
  Mailbox& mailbox_;
  // These go by account.
  std::map<std::string, std::vector<Peers::Pinned>> wishes_;
  std::set<std::string> busy_;  // as in ZoneKeeper
  std::set<std::string> held_;  // or perhaps held
  std::map<std::string, std::weak_ptr<void>> pins_;
  // They are answered at the end of the tick, so that chests which have just come are used first.
  std::vector<Mailbox::Mail> requests_;
};

}  // namespace troupe::cluster
