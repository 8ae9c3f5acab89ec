#pragma once

#include <deque>

#include "shared/net/transport.h"
#include "shared/wire/framing.h"

namespace troupe {

// Connections in memory.
class Wires final : public Transport {
 public:
  struct Wire {
    Peer peer;
    Bytes to_server;
    Bytes to_client;
    bool announced = false;
    bool cut = false;  // by the client
    bool closed = false;
  };

  void poll(Handler& handler) override;
  void send(ConnectionId connection, std::span<const uint8_t> bytes) override;
  size_t unsent_bytes(ConnectionId connection) const override;
  void close(ConnectionId connection) override;

  Wire& dial(const Peer& peer);

 private:
  std::deque<Wire> wires_;  // by id, from 1
};

}  // namespace troupe
