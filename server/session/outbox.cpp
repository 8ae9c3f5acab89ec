#include "server/session/outbox.h"

#include <algorithm>

#include "shared/wire/message_codec.h"

namespace troupe {
namespace {

constexpr size_t chunk_bytes = size_t{32} << 10;
constexpr size_t content_window_bytes = size_t{64} << 10;
constexpr size_t congested_bytes = size_t{16} << 10;
// Each keeps a whole pack alive.
constexpr size_t max_transfers = 8;
// An idle connection keeps no more than this.
constexpr size_t kept_capacity_bytes = 2048;

void append(const Bytes& from, Bytes& to) {
  to.insert(to.end(), from.begin(), from.end());
}

}  // namespace

Bytes& Outbox::stream() {
  return transfers_.empty() ? ready_ : transfers_.back().after;
}

void Outbox::send(const ServerMessage& message) {
  append_server_message(message, stream());
}

void Outbox::hold(uint64_t batch, const ServerMessage& message) {
  if (held_.empty() || held_.back().batch < batch) held_.push_back({.batch = batch});
  append_server_message(message, held_.back().packets);
}

void Outbox::release(uint64_t committed_batch) {
  auto held = held_.begin();
  for (; held != held_.end() && held->batch <= committed_batch; ++held)
    append(held->packets, stream());
  held_.erase(held_.begin(), held);
}

void Outbox::send_content(const Pack& pack) {
  transfers_.push_back({.pack = pack});
}

void Outbox::pump_content(size_t backlog_bytes) {
  while (!transfers_.empty() && backlog_bytes + ready_.size() < content_window_bytes) {
    Transfer& transfer = transfers_.front();
    const std::span<const uint8_t> compiled = *transfer.pack.compiled;
    const auto chunk =
        compiled.subspan(transfer.offset, std::min(chunk_bytes, compiled.size() - transfer.offset));
    append_server_message(
        msg::ContentChunk{transfer.pack.hash, static_cast<uint32_t>(compiled.size()),
                          static_cast<uint32_t>(transfer.offset),
                          Bytes(chunk.begin(), chunk.end())},
        ready_);
    transfer.offset += chunk.size();
    if (transfer.offset < compiled.size()) continue;
    append(transfer.after, ready_);
    transfers_.erase(transfers_.begin());
  }
}

void Outbox::take(size_t backlog_bytes, Bytes& write) {
  pump_content(backlog_bytes);
  take_rest(write);
}

void Outbox::take_rest(Bytes& write) {
  append(ready_, write);
  written_bytes_ += ready_.size();
  ready_.clear();
  if (ready_.capacity() > kept_capacity_bytes) ready_.shrink_to_fit();
}

std::optional<Refusal> Outbox::check_pace(const Limits& limits, size_t backlog_bytes,
                                          int64_t now_ms) {
  size_t unsent_bytes = backlog_bytes;
  for (const Held& held : held_) unsent_bytes += held.packets.size();
  for (const Transfer& transfer : transfers_) unsent_bytes += transfer.after.size();
  // Content is paced, so its share of the backlog is not the client's fault.
  const size_t allowed_bytes =
      limits.unsent_bytes + (transfers_.empty() ? 0 : content_window_bytes + chunk_bytes);
  if (unsent_bytes > allowed_bytes || transfers_.size() > max_transfers) {
    return refuse(Error::too_slow, "{} bytes are waiting for you; the limit is {}.", unsent_bytes,
                  limits.unsent_bytes)
        .value();
  }

  if (behind_since_ && written_bytes_ >= behind_since_->written_bytes + backlog_bytes)
    behind_since_.reset();
  if (!behind_since_ && backlog_bytes > 0) behind_since_ = Mark{written_bytes_, now_ms};
  if (!behind_since_ || now_ms - behind_since_->at_ms <= limits.behind_ms) return std::nullopt;
  return refuse(Error::too_slow, "You are more than {} s behind.", format_milli(limits.behind_ms))
      .value();
}

bool Outbox::is_congested(size_t backlog_bytes) const {
  return backlog_bytes > congested_bytes || !transfers_.empty();
}

}  // namespace troupe
