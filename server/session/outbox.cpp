#include "server/session/outbox.h"

#include <algorithm>

#include "shared/wire/message_codec.h"

namespace troupe {
namespace {

constexpr size_t large_message_bytes = size_t{64} << 10;
// More than a transfer of content ever has on its way.
constexpr int64_t far_to_go_bytes = int64_t{128} << 10;
// A client that takes this much bulk in `max-behind-seconds` is keeping up. It is half of what the
// manual asks for, because TCP's buffers show progress only in lumps.
constexpr int64_t bulk_progress_bytes = int64_t{32} << 10;
constexpr size_t congested_bytes = size_t{16} << 10;
// An idle connection keeps no more than this.
constexpr size_t kept_capacity_bytes = 2048;

void append(const Bytes& from, Bytes& to) {
  to.insert(to.end(), from.begin(), from.end());
}

}  // namespace

void Outbox::send(const ServerMessage& message) {
  append_server_message(message, ready_);
}

void Outbox::send_bulk(const ServerMessage& message) {
  send(message);
  bulk_end_ = end();
}

size_t Outbox::hold(uint64_t batch, const ServerMessage& message) {
  if (held_.empty() || held_.back().batch < batch) held_.push_back({.batch = batch});
  Held& held = held_.back();
  const size_t before = held.packets.size();
  append_server_message(message, held.packets);
  const size_t bytes = held.packets.size() - before;
  held.has_bulk |= bytes > large_message_bytes;
  return bytes;
}

void Outbox::release(uint64_t committed_batch) {
  auto held = held_.begin();
  for (; held != held_.end() && held->batch <= committed_batch; ++held) {
    append(held->packets, ready_);
    if (held->has_bulk) bulk_end_ = end();
  }
  held_.erase(held_.begin(), held);
}

void Outbox::take(Bytes& write) {
  append(ready_, write);
  written_ = end();
  ready_.clear();
  if (ready_.capacity() > kept_capacity_bytes) ready_.shrink_to_fit();
}

std::optional<Refusal> Outbox::check_pace(const Limits& limits, int64_t now_ms) {
  auto counted_bytes =
      static_cast<size_t>(written_ - std::min(written_, std::max(delivered(), bulk_end_)));
  for (const Held& held : held_) counted_bytes += held.has_bulk ? 0 : held.packets.size();
  if (counted_bytes > limits.unsent_bytes) {
    return refuse(Error::too_slow, "{} bytes are waiting for you; the limit is {}.", counted_bytes,
                  limits.unsent_bytes)
        .value();
  }

  if (behind_since_ && delivered() >= behind_since_->position) behind_since_.reset();
  const int64_t progress = delivered() + bulk_progress_bytes;
  is_catching_up_ = delivered() < bulk_end_ || (is_catching_up_ && progress < written_);
  if (!behind_since_ && backlog_bytes_ > 0)
    behind_since_ = Mark{is_catching_up_ ? std::min(progress, written_) : written_, now_ms};
  if (!behind_since_ || now_ms - behind_since_->at_ms <= limits.behind_ms) return std::nullopt;
  return refuse(Error::too_slow, "You are more than {} s behind.", format_milli(limits.behind_ms))
      .value();
}

bool Outbox::is_congested() const {
  return backlog_bytes_ > congested_bytes;
}

bool Outbox::is_delivering_bulk() const {
  return bulk_end_ - delivered() > far_to_go_bytes ||
         std::any_of(held_.begin(), held_.end(), [](const Held& held) { return held.has_bulk; });
}

}  // namespace troupe
