#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "shared/net/listener.h"
#include "shared/net/stream.h"
#include "tests/support/keys/keys.h"
#include "tests/support/matchers.h"
#include "tests/support/paths.h"

namespace troupe::test {

std::span<const uint8_t> bytes_of(std::string_view text);
// Bytes in which a loss or a swap shows. The first is not 'G'.
std::string pattern(size_t size);
int64_t ms_since(std::chrono::steady_clock::time_point start);

// A client without any of our code, on 127.0.0.1.
class RawClient {
 public:
  explicit RawClient(uint16_t port);
  ~RawClient();
  RawClient(const RawClient&) = delete;
  RawClient& operator=(const RawClient&) = delete;

  int fd() const { return fd_; }
  // How much the kernel took.
  size_t offer(std::string_view bytes) const;
  // All that has come so far.
  const std::string& read();
  bool has_ended();
  bool was_reset() const { return was_reset_; }
  void reset();

 private:
  int fd_;
  std::string received_;
  bool ended_ = false;
  bool was_reset_ = false;
};

// A listener and a loop for its clients, run in turn on the test's thread.
class Rig : public Transport::Handler {
 public:
  struct Seen {
    Peer peer;
    std::string data;
    bool closed = false;
  };

  // It listens on a free port of 127.0.0.1, unless the options name a host.
  explicit Rig(ListenOptions options = {});

  uint16_t port() const { return listener->endpoint().port; }
  std::unique_ptr<Stream> connect(std::string_view scheme, const StreamOptions& options = {},
                                  std::string_view host = "127.0.0.1");
  // The id of the connection that opens next.
  ConnectionId await_open();
  void poll() { listener->poll(*this); }
  // Runs both ends. False if 30 s have passed first.
  bool until(const std::function<bool()>& condition);
  void run_for(int64_t duration_ms);
  // Runs until the stream has given that many bytes, or has closed.
  std::string receive(Stream& stream, size_t size);
  std::string await_failure(const Stream& stream);
  void send_all(const RawClient& client, std::string_view bytes);

  std::unique_ptr<Listener> listener;
  std::unique_ptr<StreamLoop> loop = make_stream_loop();
  std::map<ConnectionId, Seen> seen;

 private:
  void on_open(ConnectionId connection, const Peer& peer) override;
  void on_data(ConnectionId connection, std::span<const uint8_t> bytes) override;
  void on_close(ConnectionId connection) override;

  ConnectionId awaited_;
};

}  // namespace troupe::test
