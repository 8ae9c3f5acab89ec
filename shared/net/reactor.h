#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <system_error>
#include <vector>

#include "shared/core/result.h"
#include "shared/net/endpoint.h"
#include "shared/net/transport.h"

// Non-blocking sockets, and news of which are ready. This is all that the module asks of Asio.
namespace troupe::net {

using Clock = std::chrono::steady_clock;

enum class Readiness : uint8_t { readable, writable, connected };

// It names its socket by a tag, so it is harmless once the socket has gone.
struct Event {
  uint64_t tag = 0;
  Readiness readiness = Readiness::readable;
  std::error_code error;  // why it has not `connected`
};

// Nothing moved and not ended means "try later".
struct Transfer {
  size_t size = 0;
  bool ended = false;
  std::error_code error;  // none if the peer ended it
};

class Socket {
 public:
  virtual ~Socket() = default;

  virtual Transfer read(std::span<uint8_t> buffer) = 0;
  virtual Transfer write(std::span<const uint8_t> bytes) = 0;
  virtual void shut_down_writing() = 0;
  // Asks for one event when it is `readable` or `writable`, which it may be already.
  virtual void watch(Readiness readiness) = 0;
  // A UDP socket to the same address and port, whose reads and writes are one datagram each. Null
  // if there is none to be had.
  virtual std::unique_ptr<Socket> open_datagrams(uint64_t /*tag*/) { return nullptr; }
};

// Without a socket or an error, nobody is waiting.
struct Accepted {
  std::unique_ptr<Socket> socket;
  Peer peer;
  std::error_code error;
};

class Acceptor {
 public:
  virtual ~Acceptor() = default;

  virtual Accepted accept(uint64_t tag) = 0;
  virtual Endpoint endpoint() const = 0;
  virtual bool is_loopback() const = 0;
};

// It must outlive its sockets and acceptors.
class Reactor {
 public:
  virtual ~Reactor() = default;

  virtual Result<std::unique_ptr<Acceptor>> listen(const Endpoint& endpoint) = 0;
  // Tries every address of the host, then reports `connected`.
  virtual std::unique_ptr<Socket> connect(const Endpoint& endpoint, uint64_t tag) = 0;

  // All the events there are, valid until the next call. With none, it waits for one until the
  // deadline or until `extra_fd` (-1 for none) can be read.
  virtual std::span<const Event> wait(Clock::time_point deadline, int extra_fd) = 0;
};

std::unique_ptr<Reactor> make_reactor();

// For a numeric address.
std::optional<Peer> peer_at(const std::string& address);

// True if one read() would not block.
bool can_read(int fd);

}  // namespace troupe::net
