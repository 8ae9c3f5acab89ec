#pragma once

#include <functional>
#include <future>
#include <list>
#include <set>

#include "shared/core/random.h"
#include "tests/faults/rig.h"

namespace troupe::test {

// Players and a backend that keep items changing hands. It works out where each item must be from
// the answers alone, so a change that is lost, doubled or refused but made shows as a difference.
class Market {
 public:
  Market(Flock& flock, const ServerProgram& server, uint64_t seed);

  // It ends with a transaction just sent.
  void trade_for(int64_t duration_ms);
  // After a restart. It also repeats answered transactions, and expects the same answers.
  void reconnect();
  // Waits for the answer to everything under way.
  void settle();

  const Holdings& expected() const { return expected_; }
  // What the players' sheets and views show.
  Holdings seen();
  // Successes by kind, and what was sent more than once.
  std::map<std::string, uint64_t> counts() const;

 private:
  struct Step {
    Client* player = nullptr;
    std::vector<Command> commands;
  };
  // Steps that run one after another, until one is refused. No two share an item or a player.
  struct Deal {
    std::string kind;
    std::vector<uint64_t> items;
    std::vector<Step> steps;
    std::function<void(ItemId answered)> on_success;
    size_t step = 0;
    std::vector<uint64_t> awaited;
    bool refused = false;
  };
  struct Transaction {
    std::string key;
    nlohmann::json op;
    uint64_t item = 0;  // that a transfer moves
    std::future<HttpAnswer> pending;
    HttpAnswer answer;
  };

  std::optional<uint64_t> pick(const std::function<bool(uint64_t, const Holding&)>& fits);
  std::optional<uint64_t> pick_held_by(const std::string& holder, int32_t least_count = 1);
  bool is_free(const Client& player) const;
  std::optional<Deal> plan_trade(Client& player);
  std::optional<Deal> plan_alone(Client& player);
  void start_deals();
  void send_step(Deal& deal);
  bool has_ended(Deal& deal);

  void start_transaction();
  void post(Transaction& transaction);
  void follow_transaction();
  void follow();

  Flock& flock_;
  const ServerProgram& server_;
  AdminPort admin_;
  Random random_;
  std::vector<Client*> players_;
  Holdings expected_;
  std::set<uint64_t> busy_items_;
  std::list<Deal> deals_;
  std::optional<Transaction> transaction_;
  std::vector<Transaction> answered_;
  uint64_t transactions_begun_ = 0;
  std::map<std::string, uint64_t> counts_;
};

}  // namespace troupe::test
