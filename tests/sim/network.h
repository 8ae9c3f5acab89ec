#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "shared/core/units.h"
#include "shared/net/transport.h"
#include "tests/sim/run.h"

namespace troupe::sim {

// One direction of a connection. As in TCP, bytes arrive in order or the stream ends.
class Pipe {
 public:
  void write(std::span<const uint8_t> bytes, int64_t due_ms);
  // The reader hears of it after all that was written.
  void close() { closed_ = true; }
  // Loses the tail of what is in flight, from any byte on, and all that is written later.
  void cut(Run& run);
  void stall_until(int64_t at_ms) { stalled_until_ms_ = at_ms; }

  // The next piece that has arrived.
  std::optional<Bytes> read(int64_t now_ms);
  bool has_ended() const { return closed_ && pieces_.empty(); }
  size_t bytes_in_flight() const;

 private:
  struct Piece {
    Bytes bytes;
    int64_t due_ms = 0;
  };
  std::deque<Piece> pieces_;
  int64_t stalled_until_ms_ = 0;
  bool cut_ = false;
  bool closed_ = false;
};

enum class Break : uint8_t {
  both_hear,
  client_hears,  // the server holds a half-open connection
  server_hears,
  neither_hears,
};

struct Link {
  Pipe to_server;
  Pipe to_client;
  bool broken = false;      // from then on, closing one end tells the other nothing
  bool has_choked = false;  // it has had so much in flight that a download must wait

  void sever(Run& run, Break kind);
  void close(Pipe& outgoing) const;
};

// The connections of one life of the server.
class Network final : public Transport {
 public:
  Network(Run& run, const int32_t& max_lag_ms) : run_(run), max_lag_ms_(max_lag_ms) {}

  std::shared_ptr<Link> dial();
  // After a random lag, and sometimes in two pieces.
  static void carry(Run& run, int32_t max_lag_ms, Pipe& pipe, std::span<const uint8_t> bytes);
  // Null if there is none.
  Link* any_link();
  void sever_all(Break kind);

  void poll(Handler& handler) override;
  void send(ConnectionId connection, std::span<const uint8_t> bytes) override;
  size_t unsent_bytes(ConnectionId connection) const override;
  void close(ConnectionId connection) override;

 private:
  Run& run_;
  const int32_t& max_lag_ms_;
  std::map<ConnectionId, std::shared_ptr<Link>> links_;
  ConnectionId last_dialled_;
  ConnectionId last_opened_;
};

}  // namespace troupe::sim
