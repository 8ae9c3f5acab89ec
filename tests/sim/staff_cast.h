#pragma once

#include <list>

#include "tests/sim/fleet.h"
#include "tests/sim/staff_book.h"

namespace troupe::sim::staff {

// The last two look alike.
inline constexpr auto name_pool = std::to_array<const char*>(
    {"Annika", "Bobbin", "Cyrano", "Dimity", "Evadne", "Florin", "Fl\u043erin"});
inline constexpr auto secrets =
    std::to_array<const char*>({"the first guest's secret", "the second guest's secret"});
inline constexpr auto tokens = std::to_array<const char*>({"user-one", "user-two"});
std::vector<std::string> all_accounts();

// One run of a client program, with any login and any name.
class Player {
 public:
  Player(Run& run, const Pack& cached);

  void step(Fleet& fleet, bool busy);
  bool is_done() const;
  bool is_at_rest() const;
  std::string describe() const;

 private:
  void receive();
  void hang_up();
  void play();

  Run& run_;
  Client client_;
  std::shared_ptr<Link> link_;
  size_t account_changes_ = 0;  // that have no answer yet
};

// Staff and backend alike. Each request is sent again, under its key, until it has an answer.
class Office {
 public:
  Office(Run& run, Book& book, int64_t start_ms) : run_(run), book_(book), start_ms_(start_ms) {}

  void start_any();
  void erase(const std::string& account);
  void step(Fleet& fleet);
  bool is_at_rest() const;

 private:
  struct Call {
    http::Request request;
    int64_t due_ms = 0;
    bool done = false;
  };

  std::string start(std::string method, std::string target, std::string body = {});
  std::string transact(const std::string& ops);
  std::string any_name(bool deleted = false);

  Run& run_;
  Book& book_;
  int64_t start_ms_;
  std::list<Call> calls_;  // never erased, since a late response may still name one
};

// Follows the events, through cuts of its own and the server's.
class Reader {
 public:
  void step(Fleet& fleet);
  void cut() { connection_.reset(); }
  const std::vector<uint64_t>& ids() const { return ids_; }
  const std::string& text() const { return text_; }

 private:
  struct Connection {
    std::shared_ptr<http::Stream> stream;
    bool waits = true;
  };

  void take(const std::string& text);

  std::shared_ptr<Connection> connection_;
  std::vector<uint64_t> ids_;
  std::string text_;
};

}  // namespace troupe::sim::staff
