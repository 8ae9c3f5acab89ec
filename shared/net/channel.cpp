#include "shared/net/channel.h"

#include <utility>

namespace troupe::net {
namespace {

// Or else a peer could send pings and never read the pongs.
constexpr size_t max_unsent_reply_bytes = size_t{128} * 1024;

}  // namespace

Channel::Channel(std::unique_ptr<Socket> socket, std::unique_ptr<Layer> tls,
                 std::unique_ptr<Layer> framing, Scratch& scratch)
    : socket_(std::move(socket)),
      tls_(std::move(tls)),
      framing_(std::move(framing)),
      scratch_(scratch) {}

ByteView Channel::serve(Readiness readiness) {
  ByteView payload;
  if (readiness == Readiness::writable) {
    flush();
  } else {
    watching_input_ = false;
    payload = read();
  }
  finish_closing();
  return payload;
}

void Channel::want_input() {
  if (can_read_ && !std::exchange(watching_input_, true)) socket_->watch(Readiness::readable);
}

void Channel::send(ByteView bytes) {
  if (state_ != State::open || bytes.empty()) return;
  if (framing_) {
    framing_->send(bytes, scratch_.framed);
  } else {
    append(scratch_.framed, bytes);
  }
  write_framed();
}

void Channel::close() {
  if (has_ended()) return;
  state_ = State::closing;
  if (framing_) framing_->close(scratch_.framed);
  if (tls_) {
    if (!scratch_.framed.empty()) tls_->send(scratch_.framed, scratch_.encrypted);
    scratch_.framed.clear();
    tls_->close(scratch_.encrypted);
  }
  write_framed();
  want_input();
  finish_closing();
}

ByteView Channel::read() {
  const Transfer got = socket_->read(scratch_.read);
  if (got.ended) {
    can_read_ = false;
    end(got.error ? got.error.message() : closed_by_peer);
  }
  if (got.size == 0 || has_ended()) return {};
  const ByteView bytes = ByteView(scratch_.read).first(got.size);
  if (!preamble_) return decode(bytes);
  scratch_.unwrapped.clear();
  if (const Result<> taken = preamble_->receive(bytes, scratch_.unwrapped, scratch_.framed); !taken)
    end(taken.error().message);
  if (preamble_->has_opened()) preamble_.reset();
  return scratch_.unwrapped.empty() ? ByteView() : decode(scratch_.unwrapped);
}

ByteView Channel::decode(ByteView bytes) {
  Result<> outcome;
  if (tls_) {
    scratch_.decrypted.clear();
    outcome = tls_->receive(bytes, scratch_.decrypted, scratch_.encrypted);
    bytes = scratch_.decrypted;
  }
  const bool is_secured = !tls_ || tls_->has_opened();
  if (is_secured && framing_) {
    scratch_.payload.clear();
    Result<> framed = framing_->receive(bytes, scratch_.payload, scratch_.framed);
    if (!framed) outcome = std::move(framed);
    bytes = scratch_.payload;
  }
  opened_ = is_secured && (!framing_ || framing_->has_opened());
  if (opened_) state_ = State::open;

  const size_t unsent_before = unsent_bytes();
  write_framed();
  unsent_reply_bytes_ += unsent_bytes() - unsent_before;
  if (!outcome) end(outcome.error().message);
  if (unsent_reply_bytes_ > max_unsent_reply_bytes) end("the other end does not read its replies");
  return bytes;
}

// Sends what the layers have put in the scratch, in one write.
void Channel::write_framed() {
  if (tls_ && !scratch_.framed.empty()) tls_->send(scratch_.framed, scratch_.encrypted);
  write(tls_ ? scratch_.encrypted : scratch_.framed);
  scratch_.framed.clear();
  scratch_.encrypted.clear();
}

void Channel::write(ByteView bytes) {
  if (bytes.empty() || !can_write_) return;
  spoken_ = true;
  if (unsent_.empty()) {
    bytes = bytes.subspan(write_some(bytes));
    if (bytes.empty()) return;
    socket_->watch(Readiness::writable);
  }
  append(unsent_, bytes);
}

// After a failure, bytes count as written. The end is left for reading to find, because the peer's
// last words may still be waiting there.
size_t Channel::write_some(ByteView bytes) {
  const Transfer put = socket_->write(bytes);
  if (put.ended) can_write_ = false;
  return put.ended ? bytes.size() : put.size;
}

void Channel::flush() {
  unsent_start_ += write_some(ByteView(unsent_).subspan(unsent_start_));
  if (unsent_bytes() == 0) {
    unsent_ = Bytes();
    unsent_start_ = 0;
    unsent_reply_bytes_ = 0;
    return;
  }
  if (unsent_start_ >= unsent_bytes()) {
    unsent_.erase(unsent_.begin(), unsent_.begin() + static_cast<ptrdiff_t>(unsent_start_));
    unsent_start_ = 0;
  }
  socket_->watch(Readiness::writable);
}

void Channel::end(std::string_view why) {
  if (has_ended()) return;
  failure_ = why;
  close();
}

// Closing a socket with unread input resets it, which can destroy what the peer has yet to read.
// So we only stop writing, and wait for the peer's end.
void Channel::finish_closing() {
  if (state_ != State::closing || !unsent_.empty()) return;
  if (!can_read_) {
    state_ = State::done;
  } else if (std::exchange(can_write_, false)) {
    socket_->shut_down_writing();
  }
}

}  // namespace troupe::net
