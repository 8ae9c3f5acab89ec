#pragma once

#include "shared/wire/framing.h"
#include "tests/sim/fleet.h"
#include "tests/sim/marsh_book.h"

namespace troupe::sim::marsh {

// One run of a client program, which types lines at random.
class Player {
 public:
  Player(Run& run, Book& book, std::string name, const Pack& cached);

  bool wants_to_dial() const { return !connection_ && client_.should_connect(run_.now_ms); }
  void dial(Fleet& fleet);
  void receive();
  void play();
  void send(int32_t max_lag_ms);
  void quit() { client_.request(cmd::Quit{}); }

  bool is_closed() const { return client_.status() == ClientStatus::closed; }
  bool is_at_rest() const {
    return client_.status() == ClientStatus::playing && client_.unanswered() == 0;
  }

 private:
  struct Connection {
    std::shared_ptr<Link> link;
    Witness witness;
    PacketReader reader{max_server_packet_bytes};
  };
  struct Asked {
    std::string line;
    int64_t whim = 0;
  };

  void hang_up();
  void feed(Connection& connection, std::span<const uint8_t> bytes);
  void check_frame();
  void take_answers();
  void ask(const Asked& asked);

  Run& run_;
  Book& book_;
  std::string name_;
  Client client_;
  std::optional<Connection> connection_;
  std::map<uint64_t, Asked> unanswered_;
};

}  // namespace troupe::sim::marsh
