#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "shared/core/result.h"
#include "shared/core/units.h"

// The stream is a run of packets: a varint of (length * 2 + channel), then that many bytes.
// A client begins on the message channel, so its first byte is even and never the "G" of GET.
namespace troupe {

enum class Channel : uint8_t { message = 0, frame = 1 };

inline constexpr size_t max_server_packet_bytes = size_t{4} << 20;

void append_header(Channel channel, size_t payload_bytes, Bytes& out);
void append_packet(Channel channel, std::span<const uint8_t> payload, Bytes& out);

struct Packet {
  Channel channel = Channel::message;
  std::span<const uint8_t> payload;
};

// Cuts a stream into packets. It copies only a packet that arrives in pieces.
class PacketReader {
 public:
  explicit PacketReader(size_t max_payload_bytes) : max_payload_bytes_(max_payload_bytes) {}

  // Consumes the front of `input` and gives the next packet, valid until the next call, or nothing
  // once `input` is empty. A length past the limit gives `too_large` before anything is allocated.
  Result<std::optional<Packet>> next(std::span<const uint8_t>& input);

 private:
  size_t max_payload_bytes_;
  uint64_t header_ = 0;
  int header_bytes_ = 0;
  bool header_complete_ = false;
  Bytes partial_;
};

}  // namespace troupe
