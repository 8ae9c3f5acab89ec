#include "shared/datagram/backlog.h"

#include <algorithm>

#include "shared/datagram/envelope.h"
#include "shared/datagram/little_endian.h"
#include "shared/wire/framing.h"

namespace troupe::datagram {
namespace {

constexpr size_t max_item_header_bytes = 2;

std::span<const uint8_t> take_item(std::span<const uint8_t>& packets) {
  return PacketReader(max_items_bytes).next(packets).value().value().payload;
}

void append_numbered(uint16_t number, std::span<const uint8_t> item, Bytes& stream) {
  append_header(Channel::frame, sizeof number + item.size(), stream);
  stream.resize(stream.size() + sizeof number);
  put(number, std::span(stream).last(sizeof number).data());
  stream.insert(stream.end(), item.begin(), item.end());
}

}  // namespace

void Backlog::add(std::span<const uint8_t> item, Bytes& stream) {
  const size_t size = max_item_header_bytes + item.size();
  if (size > max_items_bytes) return add_to_stream(item, stream);
  while (packets_.size() + size > max_items_bytes) {
    std::span<const uint8_t> rest = packets_;
    if (streamed_ == 0) append_numbered(first_, take_item(rest), stream);
    drop(1);
  }
  append_packet(Channel::frame, item, packets_);
  ++count_;
}

void Backlog::add_to_stream(std::span<const uint8_t> item, Bytes& stream) {
  move_to_stream(stream);
  append_numbered(first_++, item, stream);
}

void Backlog::copy_to_stream(Bytes& stream) {
  if (is_on_stream()) return;
  std::span<const uint8_t> rest = packets_;
  for (uint16_t index = 0; index < count_; ++index) {
    const std::span<const uint8_t> item = take_item(rest);
    if (index >= streamed_) append_numbered(static_cast<uint16_t>(first_ + index), item, stream);
  }
  streamed_ = count_;
}

void Backlog::move_to_stream(Bytes& stream) {
  copy_to_stream(stream);
  drop(count_);
}

void Backlog::acknowledge(uint16_t wanted) {
  if (const auto count = static_cast<uint16_t>(wanted - first_); count <= count_) drop(count);
}

void Backlog::drop(size_t count) {
  std::span<const uint8_t> rest = packets_;
  for (size_t index = 0; index < count; ++index) take_item(rest);
  packets_.erase(packets_.begin(), packets_.end() - std::ssize(rest));
  first_ = static_cast<uint16_t>(first_ + count);
  count_ = static_cast<uint16_t>(count_ - count);
  streamed_ = static_cast<uint16_t>(streamed_ - std::min<size_t>(streamed_, count));
}

}  // namespace troupe::datagram
