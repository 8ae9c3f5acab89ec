#include "server/rehearsal/wires.h"

#include <utility>

namespace troupe {

void Wires::poll(Handler& handler) {
  ConnectionId connection;
  for (Wire& wire : wires_) {
    ++connection.value;
    if (wire.closed) continue;
    if (!std::exchange(wire.announced, true)) handler.on_open(connection, wire.peer);
    if (!wire.to_server.empty()) handler.on_data(connection, std::exchange(wire.to_server, {}));
    wire.closed = wire.cut;
    if (wire.cut) handler.on_close(connection);
  }
}

void Wires::send(ConnectionId connection, std::span<const uint8_t> bytes) {
  Bytes& unread = wires_.at(connection.value - 1).to_client;
  unread.insert(unread.end(), bytes.begin(), bytes.end());
}

size_t Wires::unsent_bytes(ConnectionId connection) const {
  return wires_.at(connection.value - 1).to_client.size();
}

void Wires::close(ConnectionId connection) {
  wires_.at(connection.value - 1).closed = true;
}

Wires::Wire& Wires::dial(const Peer& peer) {
  return wires_.emplace_back(Wire{.peer = peer});
}

}  // namespace troupe
