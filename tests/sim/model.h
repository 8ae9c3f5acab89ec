#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "shared/command/commands.h"
#include "tests/sim/disk_watcher.h"
#include "tests/sim/referee.h"

namespace troupe::sim {

// What a deed makes, less what it destroys, by the item's key.
using Units = std::map<std::string, int64_t>;
// What a deed adds to balances, by character and currency.
using Payments = std::map<std::pair<std::string, std::string>, int64_t>;

// All that one of the backend's transactions may do to items and money.
struct Promise {
  Units units;
  Payments payments;
  ItemId moved;  // with its contents
  std::string receiver;
  bool may_change_nothing = false;
};

// Holds what the disk stores to what the players asked and were told. It knows the recipes, and
// none of the server's rules: any request may be refused, but one that is not must have happened.
class Model final : public DiskWatcher {
 public:
  Model(Run& run, const Content& recipes)
      : run_(run), recipes_(recipes), book_(run), referee_(run, recipes, book_) {}

  // From the clients. `trade` is what the player was looking at.
  void on_request(const std::string& name, uint64_t nonce, uint64_t seq, const Command& command,
                  const TradeView& trade);
  // Gives the least version of the player's items that shows what was done.
  size_t on_reply(uint64_t nonce, const Reply& reply);

  // From the backend.
  void on_promise(const std::string& key, Promise promise) { promises_[key] = std::move(promise); }

  void on_commit(std::span<const Batch> batches) override;
  void on_claim(const std::string& account, const std::string& name) override {
    last_claims_[chest_owner(account)] = {name, run_.now_ms};
  }

  // Of the backend's request with this key.
  std::optional<std::string> stored_answer(const std::string& key) const;
  // How often a commit has given the character to another node.
  uint64_t hand_offs_of(const std::string& name) { return hand_offs_[fold_name(name)]; }
  // The right time when the run began, whatever the server's clock says.
  void set_start_time(int64_t wall_ms) { start_ms_ = wall_ms; }

  Book& book() { return book_; }
  Referee& referee() { return referee_; }
  const Content& recipes() const { return recipes_; }
  // The book's name for what the character should find in the chest of this key.
  std::string chest_name(const std::string& character, const std::string& key) const;

 private:
  struct Request {
    std::string name;
    Command command;
    TradeView trade;
    int64_t asked_ms = 0;
    std::optional<Outcome> stored;
    std::optional<size_t> done_in;  // the version after its deed
    bool refused = false;
  };
  // An item that changed hands. An empty name is the ground.
  struct Handover {
    ItemId item;
    int32_t count = 0;
    std::string from;
    std::string to;
    bool operator<(const Handover& other) const { return item < other.item; }
    bool operator==(const Handover&) const = default;
  };

  void on_outcome(const Outcome& outcome);
  void on_answer(const KeptAnswer& answer);
  // Gives whether the backend asked for it.
  bool on_backend_deed(const Deed& deed);
  void on_deed(const Deed& deed);
  void check_unasked(const Deed& deed);
  void check_asked(const Deed& deed, const Request& request);
  void check_payments(const Deed& deed, Payments promised);
  void check_starting_money(const Deed& deed);
  void check_reach(const Deed& deed, const Request& request);
  void check_handovers(const Deed& deed, const Request& request);
  void count_race_with_claim(const Deed& deed, const Request& request);
  void check_result(const Request& request);
  const FixtureDef* fixture(const std::string& key) const;
  // Null unless it is a verb that the command or its item names.
  const VerbDef* verb_of(const Command& command) const;
  Payments payments_promised(const Request& request) const;
  Payments payments_made(const Deed& deed) const;
  Units units_promised(const Request& request) const;
  static Units units_made(const Deed& deed);
  std::set<Handover> handovers_in(const Deed& deed) const;

  Run& run_;
  const Content& recipes_;
  Book book_;
  Referee referee_;
  std::map<std::string, Request> requests_;  // by the ledger's name for each
  std::set<std::string> created_;
  std::map<std::string, uint64_t> hand_offs_;
  std::map<std::string, std::pair<std::string, int64_t>> last_claims_;  // who, and when
  std::map<std::string, Promise> promises_;  // by key, until its deed is stored
  std::map<std::string, std::string> answers_;
  int64_t unanswered_backend_deeds_ = 0;
  int64_t unanswered_npc_deeds_ = 0;
  int64_t start_ms_ = 0;
};

}  // namespace troupe::sim
