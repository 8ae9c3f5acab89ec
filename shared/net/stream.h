#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shared/core/result.h"

// A client's end of a connection. One thread uses a loop and all of its streams, and only
// StreamLoop::wait ever blocks.
namespace troupe {

struct StreamOptions {
  std::string ca_file;     // empty for the system's authorities
  bool verify_tls = true;  // the certificate chain, and the host name or IP address
  // For all of the name lookup, TCP, TLS and the WebSocket upgrade.
  int32_t connect_timeout_ms = 5000;
  size_t max_unsent_bytes = size_t{1} << 20;
  // While this much has not been taken the stream stops reading, so the server sees it lag.
  size_t max_received_bytes = size_t{4} << 20;
};

enum class StreamState : uint8_t { connecting, open, closed };

// Destroying a stream closes its socket at once. To deliver the last bytes for certain, call
// close() and wait until the state is `closed`.
class Stream {
 public:
  virtual ~Stream() = default;

  virtual StreamState state() const = 0;
  // Why it is closed, as a sentence that names the server. Empty before that, and after close().
  virtual const std::string& failure() const = 0;

  // Writes at once, or queues, also while connecting. A refusal sends none of the bytes:
  // `too_slow` past max_unsent_bytes, `disconnected` once closed or closing.
  virtual Result<> send(std::span<const uint8_t> bytes) = 0;
  virtual size_t unsent_bytes() const = 0;

  // What wait() has read since the last call. Bytes that came before the end outlast it, so take
  // them before acting on `closed`.
  virtual std::vector<uint8_t> take_received() = 0;

  // Beside an open stream: UDP to the same address and port. Any of it may be lost, and all of it
  // is on a WebSocket. Those that are not taken are lost too, after the first 64.
  virtual void send_datagram(std::span<const uint8_t> /*bytes*/) {}
  virtual std::vector<std::vector<uint8_t>> take_datagrams() { return {}; }

  // Sends the rest and says goodbye. The state becomes `closed` within a second of waiting.
  virtual void close() = 0;
};

// Drives any number of streams. It may be destroyed before them.
class StreamLoop {
 public:
  virtual ~StreamLoop() = default;

  // Starts to connect to HOST:PORT, with tcp:// (the default), tls://, ws:// or wss:// before it.
  // Only a malformed address or an unusable CA file is refused; other failures close the stream.
  virtual Result<std::unique_ptr<Stream>> connect(std::string_view address,
                                                  const StreamOptions& options) = 0;

  // Does the I/O of every stream that is ready. If none is, waits until one is, `extra_fd` can be
  // read, or the time is up; 0 never waits. It may return early with nothing new.
  // True if one read() of `extra_fd` would not block, as at its end. The descriptor may be of any
  // kind, and its flags are left alone; -1 is none.
  virtual bool wait(int32_t timeout_ms, int extra_fd) = 0;
  void wait(int32_t timeout_ms) { wait(timeout_ms, -1); }
};

std::unique_ptr<StreamLoop> make_stream_loop();

}  // namespace troupe
