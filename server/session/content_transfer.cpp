#include "server/session/content_transfer.h"

#include <algorithm>
#include <utility>

namespace troupe {
namespace {

constexpr size_t chunk_bytes = size_t{32} << 10;
constexpr size_t least_ahead_bytes = size_t{4} << 10;

}  // namespace

size_t ContentTransfer::bytes_left(const Pack& pack) const {
  return pack.compiled->size() - (pack.hash == hash_ ? offset_ : 0);
}

void ContentTransfer::send_chunks(const Pack& pack, size_t bytes, Outbox& outbox) {
  if (bytes == 0) return;
  if (std::exchange(hash_, pack.hash) != pack.hash) offset_ = 0;
  const std::span<const uint8_t> compiled = *pack.compiled;
  for (const size_t end = offset_ + bytes; offset_ < end;) {
    const auto chunk = compiled.subspan(offset_, std::min(chunk_bytes, end - offset_));
    outbox.send_bulk(msg::ContentChunk{pack.hash, static_cast<uint32_t>(compiled.size()),
                                       static_cast<uint32_t>(offset_),
                                       Bytes(chunk.begin(), chunk.end())});
    offset_ += chunk.size();
  }
}

bool ContentTransfer::send(const Pack& pack, size_t most_bytes, Outbox& outbox) {
  if (outbox.unsent_bytes() >= window_bytes) return false;
  send_chunks(pack, std::min({bytes_left(pack), most_bytes, window_bytes}), outbox);
  if (bytes_left(pack) > 0) return false;
  *this = {};
  return true;
}

void ContentTransfer::send_ahead(const Pack& pack, size_t most_bytes, Outbox& outbox) {
  const bool clear = !outbox.has_backlog();
  ahead_bytes_ =
      std::clamp(clear ? ahead_bytes_ * 2 : ahead_bytes_ / 2, least_ahead_bytes, window_bytes);
  if (clear) send_chunks(pack, std::min({bytes_left(pack) - 1, most_bytes, ahead_bytes_}), outbox);
}

}  // namespace troupe
