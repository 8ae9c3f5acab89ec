#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "shared/core/result.h"
#include "shared/net/endpoint.h"

namespace troupe {

// Both ends of a datagram's way. An IPv4 address fills the first four bytes.
struct DatagramPath {
  std::array<uint8_t, 16> remote{};
  // An answer must come from the address that was asked, and a host may have several.
  std::array<uint8_t, 16> local{};
  uint32_t scope = 0;
  uint16_t port = 0;

  bool operator==(const DatagramPath&) const = default;
};

// The server's UDP socket. None of its calls waits.
class DatagramPort {
 public:
  // It may change the bytes.
  using Receiver = std::function<void(const DatagramPath& from, std::span<uint8_t> bytes)>;

  virtual ~DatagramPort() = default;

  // Those that have come, up to a bound.
  virtual void receive(const Receiver& receiver) = 0;
  // It may gather them until `flush`. One that the system has no room for is lost.
  virtual void send(const DatagramPath& to, std::span<const uint8_t> bytes) = 0;
  virtual void flush() = 0;
};

// For a numeric address. The refusal is the system's reason.
Result<std::unique_ptr<DatagramPort>> open_datagram_port(const Endpoint& endpoint);

}  // namespace troupe
