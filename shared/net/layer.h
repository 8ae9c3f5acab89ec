#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "shared/core/result.h"

namespace troupe::net {

using Bytes = std::vector<uint8_t>;
using ByteView = std::span<const uint8_t>;

inline void append(Bytes& to, ByteView bytes) {
  to.insert(to.end(), bytes.begin(), bytes.end());
}

inline void append(Bytes& to, std::string_view text) {
  to.insert(to.end(), text.begin(), text.end());
}

// A protocol that carries a byte stream inside another. It does no I/O: what is for the
// application is appended to `up`, and what is for the peer to `down`.
class Layer {
 public:
  virtual ~Layer() = default;

  // Takes all of `bytes`. With none, it lets a client speak first. A refusal ends the stream, and
  // its message is a clause that says why; what came before the end is still in `up`.
  virtual Result<> receive(ByteView bytes, Bytes& up, Bytes& down) = 0;
  // Whether the handshake has succeeded, even if the stream has ended since.
  virtual bool has_opened() const = 0;
  // Only once it has opened.
  virtual void send(ByteView bytes, Bytes& down) = 0;
  // Says goodbye, if there is one left to say.
  virtual void close(Bytes& down) = 0;
};

inline constexpr std::string_view closed_by_peer = "the other end closed the connection";

}  // namespace troupe::net
