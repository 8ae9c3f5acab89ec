#include "shared/wire/framing.h"

#include <algorithm>

namespace troupe {
namespace {

constexpr int max_header_bytes = 5;

}  // namespace

void append_header(Channel channel, size_t payload_bytes, Bytes& out) {
  uint64_t header = uint64_t{payload_bytes} * 2 + static_cast<uint8_t>(channel);
  for (; header >= 0x80; header >>= 7) out.push_back(static_cast<uint8_t>(header | 0x80));
  out.push_back(static_cast<uint8_t>(header));
}

void append_packet(Channel channel, std::span<const uint8_t> payload, Bytes& out) {
  append_header(channel, payload.size(), out);
  out.insert(out.end(), payload.begin(), payload.end());
}

Result<std::optional<Packet>> PacketReader::next(std::span<const uint8_t>& input) {
  while (!header_complete_) {
    if (input.empty()) return std::nullopt;
    if (header_bytes_ == max_header_bytes) {
      return refuse(Error::bad_request, "A packet's length takes more than {} bytes.",
                    max_header_bytes);
    }
    header_ |= uint64_t{input.front() & 0x7fU} << (7 * header_bytes_++);
    header_complete_ = input.front() < 0x80;
    input = input.subspan(1);
    partial_.clear();
  }
  if (header_ / 2 > max_payload_bytes_) {
    return refuse(Error::too_large, "A message of {} bytes is past the limit of {}.", header_ / 2,
                  max_payload_bytes_);
  }
  const auto length = static_cast<size_t>(header_ / 2);
  Packet packet{static_cast<Channel>(header_ % 2),
                input.first(std::min(length - partial_.size(), input.size()))};
  input = input.subspan(packet.payload.size());
  if (packet.payload.size() < length) {
    partial_.insert(partial_.end(), packet.payload.begin(), packet.payload.end());
    if (partial_.size() < length) return std::nullopt;
    packet.payload = partial_;
  }
  header_ = 0;
  header_bytes_ = 0;
  header_complete_ = false;
  return packet;
}

}  // namespace troupe
