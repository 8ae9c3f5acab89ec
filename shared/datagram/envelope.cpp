#include "shared/datagram/envelope.h"

#include <algorithm>

#include "shared/core/result.h"
#include "shared/datagram/little_endian.h"

namespace troupe::datagram {
namespace {

constexpr uint8_t wants_answer_flag = 1;
constexpr uint8_t token_flag = 2;
constexpr size_t fixed_bytes = 8;
constexpr size_t token_bytes = 8;

size_t header_bytes(End sender) {
  return sender == End::client ? 8 : 4;
}

// Both ends have one key, so the nonce says who is sending.
Nonce nonce_of(End sender, uint32_t number) {
  Nonce nonce{};
  *put(number, nonce.data()) = sender == End::client ? 0 : 1;
  return nonce;
}

}  // namespace

std::optional<uint32_t> session_of(std::span<const uint8_t> datagram) {
  if (datagram.size() < sizeof(uint32_t)) return std::nullopt;
  return take<uint32_t>(datagram);
}

void Envelopes::seal(const Contents& contents, Bytes& out) {
  TROUPE_ASSERT(can_seal() && contents.items.size() <= max_items_bytes);
  // A client always leaves room for a token, so a challenge is never larger than what asked for it.
  const bool has_room = contents.token || end_ == End::client;
  const size_t header = header_bytes(end_);
  const size_t size =
      header + fixed_bytes + (has_room ? token_bytes : 0) + contents.items.size() + tag_bytes;
  out.resize(out.size() + size);
  const std::span<uint8_t> datagram = std::span(out).last(size);

  uint8_t* to = datagram.data();
  if (end_ == End::client) to = put(session_, to);
  to = put(++sent_, to);
  *to++ = (contents.wants_answer ? wants_answer_flag : 0) | (contents.token ? token_flag : 0);
  *to++ = contents.loss;
  to = put(contents.first, put(contents.wanted, put(contents.heard, to)));
  if (has_room) to = put(contents.token.value_or(0), to);
  std::copy(contents.items.begin(), contents.items.end(), to);
  cipher_->seal(nonce_of(end_, sent_), datagram.first(header), datagram.subspan(header));
}

std::optional<Contents> Envelopes::open(std::span<uint8_t> datagram) {
  const End sender = end_ == End::client ? End::server : End::client;
  const size_t header = header_bytes(sender);
  if (datagram.size() < header + fixed_bytes + tag_bytes || datagram.size() > max_bytes)
    return std::nullopt;
  std::span<const uint8_t> rest = datagram.first(datagram.size() - tag_bytes);
  if (sender == End::client && take<uint32_t>(rest) != session_) return std::nullopt;
  const auto number = take<uint32_t>(rest);
  if (number <= heard_ ||
      !cipher_->open(nonce_of(sender, number), datagram.first(header), datagram.subspan(header)))
    return std::nullopt;

  const auto flags = take<uint8_t>(rest);
  Contents contents{.wants_answer = (flags & wants_answer_flag) != 0};
  contents.loss = take<uint8_t>(rest);
  contents.heard = take<uint16_t>(rest);
  contents.wanted = take<uint16_t>(rest);
  contents.first = take<uint16_t>(rest);
  if (sender == End::client || (flags & token_flag) != 0) {
    if (rest.size() < token_bytes) return std::nullopt;
    const auto token = take<uint64_t>(rest);
    if ((flags & token_flag) != 0) contents.token = token;
  }
  contents.items = rest;
  heard_ = number;
  return contents;
}

}  // namespace troupe::datagram
