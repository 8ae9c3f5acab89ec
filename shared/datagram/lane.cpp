#include "shared/datagram/lane.h"

#include <utility>

#include "shared/datagram/little_endian.h"
#include "shared/wire/framing.h"

namespace troupe::datagram {
namespace {

// With no confirmation for the first, items go on the stream too. After the second, there alone.
constexpr int64_t doubt_ms = 600;
constexpr int64_t dark_ms = 2000;
// They also go there from this loss on, in 255ths, since some networks throttle UDP alone.
constexpr uint8_t doubtful_loss = 32;
// The server sends a frame at least every 300 ms.
constexpr int64_t longest_server_silence_ms = 1000;
constexpr int32_t first_probe_pause_ms = 250;
constexpr int32_t longest_probe_pause_ms = 8000;

// Each acknowledgement costs the server a read, and each that is put off costs it repeats. So one
// covers four small frames, or fewer large ones, or two of a still view.
constexpr int64_t acknowledge_within_ms = 350;
constexpr size_t acknowledge_after_bytes = 400;
constexpr size_t least_bytes_owed_for_an_item = acknowledge_after_bytes / 4;

// The next item usually comes within a tick, and repeats this one. If none does, it is sent again
// in the next two ticks where the path has lately lost something, and otherwise only after a while.
constexpr uint8_t repeats_under_loss = 2;
constexpr int64_t repeat_ms = tick_ms - 5;
constexpr int64_t client_resend_ms = 200;
constexpr int64_t server_resend_ms = 500;

// Loss is averaged over about so many datagrams. One burst counts for too few to slow the sender.
constexpr int loss_span = 32;
constexpr uint32_t most_missed_at_once = 8;

// Item numbers come round, so a datagram that was held back for long enough would pass for new. Its
// items count only once its sender has heard a datagram of this era or the last.
constexpr int items_per_era = 1 << 14;

// The server's ticks bound its rate as well.
int64_t least_gap_ms(End end, uint8_t loss) {
  if (loss >= 128) return 4 * tick_ms - 10;
  if (loss >= 64) return 2 * tick_ms - 10;
  return end == End::client ? 10 : 0;
}

}  // namespace

bool Lane::is_doubtful(int64_t now_ms) const {
  return reported_loss_ >= doubtful_loss || now_ms >= unconfirmed_since_ms_ + doubt_ms;
}

void Lane::add(std::span<const uint8_t> item, bool needs_stream, int64_t now_ms, Bytes& stream) {
  if (needs_stream || !is_open()) return backlog_.add_to_stream(item, stream);
  backlog_.add(item, stream);
  if (is_doubtful(now_ms)) backlog_.copy_to_stream(stream);
  if (backlog_.empty()) return;
  repeats_left_ = reported_loss_ > 0 ? repeats_under_loss : 0;
  write_by(now_ms);
}

int64_t Lane::review_due_ms() const {
  if (!is_open_) return never;
  const int64_t due_ms = unconfirmed_since_ms_ + (backlog_.is_on_stream() ? dark_ms : doubt_ms);
  return end_ == End::client ? std::min(due_ms, heard_ms_ + longest_server_silence_ms) : due_ms;
}

void Lane::review(int64_t now_ms, Bytes& stream) {
  if (now_ms < review_due_ms()) return;
  backlog_.copy_to_stream(stream);
  if (now_ms < review_due_ms()) return;
  backlog_.move_to_stream(stream);
  is_open_ = false;
  probe_pause_ms_ = 0;
}

// Only the client can open a path, since it may be behind a NAT.
int64_t Lane::write_due_ms() const {
  if (is_muted_ || !envelopes_.can_seal()) return never;
  const bool probes = end_ == End::client && !is_open_ && has_begun_;
  return std::max(probes ? std::min(write_ms_, written_ms_ + probe_pause_ms_) : write_ms_,
                  written_ms_ + least_gap_ms(end_, reported_loss_));
}

int64_t Lane::due_ms() const {
  return std::min(write_due_ms(), review_due_ms());
}

Contents Lane::head() const {
  return {.wants_answer = !is_open_,
          .loss = static_cast<uint8_t>((loss_ + 256) / 257),
          .heard = static_cast<uint16_t>(envelopes_.heard()),
          .wanted = wanted_};
}

bool Lane::write(int64_t now_ms, Bytes& out) {
  if (now_ms < write_due_ms()) return false;
  Contents contents = head();
  contents.token = std::exchange(echo_, std::nullopt);
  contents.first = backlog_.first();
  contents.items = backlog_.packets();
  envelopes_.seal(contents, out);

  written_ms_ = now_ms;
  unconfirmed_since_ms_ = std::min(unconfirmed_since_ms_, now_ms);
  owed_bytes_ = 0;
  probe_pause_ms_ = std::clamp(2 * probe_pause_ms_, first_probe_pause_ms, longest_probe_pause_ms);
  write_ms_ = backlog_.empty()      ? never
              : repeats_left_ > 0   ? now_ms + repeat_ms
              : end_ == End::client ? now_ms + client_resend_ms
                                    : now_ms + server_resend_ms;
  if (repeats_left_ > 0) --repeats_left_;
  return true;
}

bool Lane::write_challenge(uint64_t token, Bytes& out) {
  if (!envelopes_.can_seal()) return false;
  Contents contents = head();
  contents.token = token;
  envelopes_.seal(contents, out);
  return true;
}

void Lane::count_loss(uint32_t missed) {
  for (uint32_t left = std::min(missed, most_missed_at_once); left > 0; --left)
    loss_ = static_cast<uint16_t>(loss_ + (UINT16_MAX - loss_) / loss_span);
  loss_ = static_cast<uint16_t>(loss_ - (loss_ + loss_span - 1) / loss_span);
}

void Lane::count_item() {
  if (++wanted_ % items_per_era == 0)
    last_era_start_ = std::exchange(era_start_, envelopes_.sent() + 1);
}

std::optional<Contents> Lane::open(std::span<uint8_t> datagram, int64_t now_ms) {
  const uint32_t heard_before = envelopes_.heard();
  const std::optional<Contents> contents = envelopes_.open(datagram);
  if (!contents) return std::nullopt;
  heard_ms_ = now_ms;
  count_loss(envelopes_.heard() - heard_before - 1);
  reported_loss_ = contents->loss;
  const bool had_backlog = !backlog_.empty();
  backlog_.acknowledge(contents->wanted);
  if (had_backlog && backlog_.empty() && owed_bytes_ == 0) write_ms_ = never;

  const auto unheard = static_cast<uint16_t>(envelopes_.sent() - contents->heard);
  if (unheard < envelopes_.sent() - confirmed_) {
    confirmed_ = envelopes_.sent() - unheard;
    unconfirmed_since_ms_ = unheard > 0 ? now_ms : never;
    is_open_ = true;
  }
  if (end_ == End::client && contents->token) echo_ = contents->token;
  if (contents->wants_answer || echo_) write_by(now_ms);
  return contents;
}

void Lane::take_items(const Contents& contents, int64_t now_ms, const TakeItem& take_item) {
  // Also for items that the stream has brought first, or the sender would doubt the path.
  if (!contents.items.empty()) write_by(now_ms + acknowledge_within_ms);
  size_t newest_bytes = 0;
  PacketReader reader(max_items_bytes);
  std::span<const uint8_t> rest = contents.items;
  for (uint16_t number = contents.first; !rest.empty(); ++number) {
    const Result<std::optional<Packet>> packet = reader.next(rest);
    if (!packet || !*packet) break;
    newest_bytes = std::max((*packet)->payload.size(), least_bytes_owed_for_an_item);
    if (number != wanted_ || confirmed_ < last_era_start_) continue;
    count_item();
    take_item((*packet)->payload);
  }
  const size_t owed_bytes = std::min(owed_bytes_ + newest_bytes, acknowledge_after_bytes);
  owed_bytes_ = static_cast<uint16_t>(owed_bytes);
  if (owed_bytes == acknowledge_after_bytes) write_by(now_ms);
}

Result<> Lane::take_from_stream(std::span<const uint8_t> payload, const TakeItem& take_item) {
  if (payload.size() < sizeof wanted_)
    return refuse(Error::bad_request, "A numbered packet has no number.");
  const auto number = take<uint16_t>(payload);
  has_begun_ = true;
  if (static_cast<int16_t>(number - wanted_) > 0)
    return refuse(Error::bad_request, "Packet {} came before packet {}.", number, wanted_);
  if (number != wanted_) return {};
  count_item();
  take_item(payload);
  return {};
}

}  // namespace troupe::datagram
