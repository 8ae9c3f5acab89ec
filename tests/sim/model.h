#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "shared/command/commands.h"
#include "tests/sim/book.h"

namespace troupe::sim {

// Holds what the disk stores to what the players asked and were told. It knows the recipes, and
// none of the server's rules: any request may be refused, but one that is not must have happened.
class Model {
 public:
  Model(Run& run, const Content& recipes) : run_(run), recipes_(recipes), book_(run) {}

  // From the clients. `trade` is what the player was looking at.
  void on_request(const std::string& name, uint64_t nonce, uint64_t seq, const Command& command,
                  const TradeView& trade);
  // Gives the least version of the player's items that shows what was done.
  size_t on_reply(uint64_t nonce, const Reply& reply);

  // From the disk. Batches that it had stored before are skipped.
  void on_commit(std::span<const Batch> batches);
  void on_new_writer() { last_batch_ = 0; }
  uint64_t last_batch() const { return last_batch_; }

  // Of the backend's request with this key.
  std::optional<std::string> stored_answer(const std::string& key) const;
  // The right time when the run began, whatever the server's clock says.
  void set_start_time(int64_t wall_ms) { start_ms_ = wall_ms; }

  Book& book() { return book_; }

 private:
  struct Request {
    std::string name;
    Command command;
    TradeView trade;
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
  using Units = std::map<std::string, int64_t>;

  void on_outcome(const Outcome& outcome);
  void on_answer(const KeptAnswer& answer);
  // Gives whether the backend asked for it.
  bool on_backend_deed(const Deed& deed);
  void on_deed(const Deed& deed);
  void check_unasked(const Deed& deed);
  void check_asked(const Deed& deed, const Request& request);
  void check_handovers(const Deed& deed, const Request& request);
  void check_result(const Request& request);
  Units units_promised(const Request& request) const;
  static Units units_made(const Deed& deed);
  std::set<Handover> handovers_in(const Deed& deed) const;

  Run& run_;
  const Content& recipes_;
  Book book_;
  uint64_t last_batch_ = 0;
  std::map<std::string, Request> requests_;  // by the ledger's name for each
  std::set<std::string> created_;
  std::map<std::string, std::string> answers_;
  int64_t unanswered_backend_deeds_ = 0;
  int64_t unanswered_npc_deeds_ = 0;
  int64_t start_ms_ = 0;
};

}  // namespace troupe::sim
