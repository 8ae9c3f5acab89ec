// The bytes of one datagram, as docs/datagrams.md defines them.
#pragma once

#include <optional>

#include "shared/core/units.h"
#include "shared/datagram/cipher.h"

namespace troupe::datagram {

// It fits the smallest IPv6 path.
inline constexpr size_t max_bytes = 1200;
// What is left for items, whatever else a datagram has.
inline constexpr size_t max_items_bytes = max_bytes - 40;

enum class End : uint8_t { client, server };

struct Contents {
  bool wants_answer = false;       // its sender has no working path
  uint8_t loss = 0;                // of the other end's datagrams, in 255ths
  uint16_t heard = 0;              // the low bits of the last of them
  uint16_t wanted = 0;             // the number of the next item
  std::optional<uint64_t> token;   // the server's challenge, or the client's echo of it
  uint16_t first = 0;              // the number of the first of these
  std::span<const uint8_t> items;  // each is a packet, as on the stream
};

// Of a client's datagram, which the server must know before it can open it.
std::optional<uint32_t> session_of(std::span<const uint8_t> datagram);

// Seals what one end of one connection sends, and opens what it receives.
class Envelopes {
 public:
  Envelopes(End end, uint32_t session, std::unique_ptr<Cipher> cipher)
      : end_(end), session_(session), cipher_(std::move(cipher)) {}

  // False once the numbers are used up, since no nonce may be used twice.
  bool can_seal() const { return sent_ < UINT32_MAX; }
  // Appends the datagram.
  void seal(const Contents& contents, Bytes& out);
  // Nothing for one that is forged, foreign, or no newer than the last. Each repeats all that is
  // still of use in those before it, so a late one is worth no more than a replay. The result
  // points into `datagram`.
  std::optional<Contents> open(std::span<uint8_t> datagram);

  // The number of the last, each way. They count from 1.
  uint32_t sent() const { return sent_; }
  uint32_t heard() const { return heard_; }

 private:
  End end_;
  uint32_t session_;
  uint32_t sent_ = 0;
  uint32_t heard_ = 0;
  std::unique_ptr<Cipher> cipher_;
};

}  // namespace troupe::datagram
