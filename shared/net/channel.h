#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "shared/net/layer.h"
#include "shared/net/reactor.h"

namespace troupe::net {

// How long a closing channel is given to deliver its rest.
inline constexpr std::chrono::seconds linger_time{1};

// Shared by all the channels of a thread, so that an idle one holds no buffer.
struct Scratch {
  Bytes read = Bytes(size_t{64} * 1024);
  Bytes unwrapped;
  Bytes decrypted;
  Bytes payload;
  Bytes framed;
  Bytes encrypted;
};

// A connected socket under its layers, at either end. Its owner keeps the time.
class Channel {
 public:
  enum class State : uint8_t {
    opening,
    open,
    closing,  // sends its rest and discards what comes, until the peer has closed too
    done,
  };

  // Either layer may be null.
  Channel(std::unique_ptr<Socket> socket, std::unique_ptr<Layer> tls,
          std::unique_ptr<Layer> framing, Scratch& scratch);

  // For a header that comes before all else. It is dropped once it has opened.
  void read_first(std::unique_ptr<Layer> preamble) { preamble_ = std::move(preamble); }

  State state() const { return state_; }
  bool has_ended() const { return state_ == State::closing || state_ == State::done; }
  bool has_opened() const { return opened_; }
  bool has_spoken() const { return spoken_; }
  // A clause that says why it ended, unless close() did that.
  const std::string& failure() const { return failure_; }
  size_t unsent_bytes() const { return unsent_.size() - unsent_start_; }

  Socket& socket() { return *socket_; }

  // For a client, which begins the handshakes.
  void speak_first() { decode({}); }
  // Acts on an event, with one system call to move bytes. What it read of the stream is valid
  // until the next call on a channel with the same scratch.
  ByteView serve(Readiness readiness);
  // Asks for the next `readable` event. An owner that does not makes the peer wait.
  void want_input();

  // Does nothing unless it is open.
  void send(ByteView bytes);
  void close();

 private:
  ByteView read();
  ByteView decode(ByteView bytes);
  void write_framed();
  void write(ByteView bytes);
  size_t write_some(ByteView bytes);
  void flush();
  void end(std::string_view why);
  void finish_closing();

  std::unique_ptr<Socket> socket_;
  std::unique_ptr<Layer> preamble_;
  std::unique_ptr<Layer> tls_;
  std::unique_ptr<Layer> framing_;
  Scratch& scratch_;
  Bytes unsent_;
  size_t unsent_start_ = 0;
  size_t unsent_reply_bytes_ = 0;  // queued by the layers since the queue was last empty
  std::string failure_;
  State state_ = State::opening;
  bool opened_ = false;
  bool spoken_ = false;
  bool watching_input_ = false;
  bool can_read_ = true;
  bool can_write_ = true;
};

}  // namespace troupe::net
