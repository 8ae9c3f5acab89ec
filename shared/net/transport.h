#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "shared/core/ids.h"
#include "shared/core/result.h"

namespace troupe {

struct Peer {
  std::string address;  // without the port
  bool loopback = false;
  std::string prefix;  // of an IPv6 address, its /64

  // What limits by address count. One IPv6 subscriber has a whole /64.
  const std::string& network() const { return prefix.empty() ? address : prefix; }
};

// The server's view of the network: a byte stream a connection, whatever carries it.
// One thread makes all the calls, and none of them waits.
class Transport {
 public:
  class Handler {
   public:
    virtual ~Handler() = default;
    virtual void on_open(ConnectionId connection, const Peer& peer) = 0;
    virtual void on_data(ConnectionId connection, std::span<const uint8_t> bytes) = 0;
    // The peer has gone. Never called for a connection that was given to close().
    virtual void on_close(ConnectionId connection) = 0;
    // It has broken the protocol in a part that the transport reads. No more data will come.
    virtual void on_fault(ConnectionId /*connection*/, const Refusal& /*fault*/) {}
  };

  virtual ~Transport() = default;

  // Reports what has happened since the last call, with a bounded amount of data a connection.
  // The handler is called from here alone, and must not call back into the transport.
  virtual void poll(Handler& handler) = 0;

  // These do nothing for a connection that has gone. Ids are never reused.
  virtual void send(ConnectionId connection, std::span<const uint8_t> bytes) = 0;
  virtual size_t unsent_bytes(ConnectionId connection) const = 0;
  // Sends what it can of the rest for up to a second, then closes.
  virtual void close(ConnectionId connection) = 0;
  // For a client that has asked. Its frames and inputs may then take another way.
  virtual void offer_datagrams(ConnectionId /*connection*/) {}
  // Until this, a transport may gather what it is given.
  virtual void flush() {}
};

}  // namespace troupe
