// One end of the fast lane beside a connection's stream. It does no I/O, and is the same at both
// ends: the server's items are frames, and the client's are inputs.
//
// Items are numbered, and the receiver takes each once and in order, from whichever carrier brings
// it first. So neither end needs to know which one the other is using, and falling back to the
// stream is no change of mode. Two rules keep items in order with the stream's messages: whatever
// is not acknowledged goes on the stream ahead of any message, and an item that needs an earlier
// message goes on the stream alone.
#pragma once

#include <algorithm>
#include <functional>

#include "shared/core/result.h"
#include "shared/datagram/backlog.h"
#include "shared/datagram/envelope.h"

namespace troupe::datagram {

class Lane {
 public:
  using TakeItem = std::function<void(std::span<const uint8_t> item)>;

  Lane(End end, uint32_t session, std::unique_ptr<Cipher> cipher)
      : end_(end), envelopes_(end, session, std::move(cipher)) {}

  // Sending. Each of these appends to `stream` what must go there.
  void add(std::span<const uint8_t> item, bool needs_stream, int64_t now_ms, Bytes& stream);
  void before_message(Bytes& stream) { backlog_.copy_to_stream(stream); }
  // Falls back to the stream if the other end has not confirmed a datagram for too long.
  void review(int64_t now_ms, Bytes& stream);
  // Appends a datagram, if one is due.
  bool write(int64_t now_ms, Bytes& out);
  // When one of the last two next has something to do.
  int64_t due_ms() const;

  // Receiving. `open` gives nothing for a datagram that is to be dropped.
  std::optional<Contents> open(std::span<uint8_t> datagram, int64_t now_ms);
  void take_items(const Contents& contents, int64_t now_ms, const TakeItem& take_item);
  // For a packet of the frame channel. A refusal means that the peer has broken the protocol.
  Result<> take_from_stream(std::span<const uint8_t> payload, const TakeItem& take_item);

  // For the server: appends a datagram with a challenge and no items.
  bool write_challenge(uint64_t token, Bytes& out);
  // For the server, once an address has answered one.
  void unmute() { is_muted_ = false; }

  bool is_open() const { return is_open_ && !is_muted_; }

 private:
  static constexpr int64_t never = INT64_MAX / 2;

  Contents head() const;
  int64_t write_due_ms() const;
  int64_t review_due_ms() const;
  bool is_doubtful(int64_t now_ms) const;
  void count_loss(uint32_t missed);
  void count_item();
  void write_by(int64_t at_ms) { write_ms_ = std::min(write_ms_, at_ms); }

  End end_;
  bool is_open_ = false;  // the other end has lately confirmed a datagram
  bool is_muted_ = end_ == End::server;
  bool has_begun_ = false;  // an item has come
  uint8_t repeats_left_ = 0;
  uint8_t reported_loss_ = 0;  // of this end's datagrams
  uint16_t loss_ = 0;          // of the other end's, in 65,535ths
  uint16_t wanted_ = 0;
  uint16_t owed_bytes_ = 0;  // what the items that it has yet to acknowledge count for
  uint32_t confirmed_ = 0;   // the last datagram that the other end has heard
  // The first datagram that this end sends in this era of `wanted_`, and in the one before.
  uint32_t era_start_ = 0;
  uint32_t last_era_start_ = 0;
  int32_t probe_pause_ms_ = 0;
  int64_t write_ms_ = never;
  int64_t written_ms_ = -never;
  int64_t heard_ms_ = 0;
  int64_t unconfirmed_since_ms_ = never;
  Backlog backlog_;
  Envelopes envelopes_;
  std::optional<uint64_t> echo_;
};

}  // namespace troupe::datagram
