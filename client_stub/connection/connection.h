#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "shared/net/stream.h"
#include "shared/replica/client.h"

namespace troupe {

struct ConnectionOptions {
  std::string address;  // as for StreamLoop::connect
  StreamOptions stream;
  ClientOptions client;  // a nonce of 0 is replaced by a random one
  // Whether to try again before ever having joined. Without it, a wrong address fails at once.
  bool retry_first = false;
  bool follows_redirects = true;  // in place of the Client's own option
  bool datagrams = true;          // where they get through, and never beside a WebSocket
};

// A Client on a Stream, which it dials again whenever the Client asks. It never blocks:
//
//   loop.wait(connection.idle_ms());
//   connection.service();
class Connection {
 public:
  // Refuses only a malformed address or an unusable CA file. The loop must outlive the result.
  static Result<Connection> open(StreamLoop& loop, ConnectionOptions options);

  Client& client() { return client_; }
  const Client& client() const { return client_; }

  // Hands over what has come, keeps the link alive, and sends all that is queued in one write.
  void service();
  // How long the loop may wait before `service` is due again.
  int32_t idle_ms() const;
  // Why it has ended for good. Nothing while it lives, and after `quit`.
  std::optional<Refusal> failure() const;

  // The clock that the Client is driven by.
  static int64_t now_ms();

 private:
  Connection(StreamLoop& loop, ConnectionOptions options, std::unique_ptr<Stream> stream);
  void dial();
  void exchange();
  void hang_up(const std::string& why);

  StreamLoop* loop_;
  std::string address_;
  StreamOptions stream_options_;
  bool retry_first_;
  Client client_;
  std::unique_ptr<Stream> stream_;
  int64_t dialled_ms_ = 0;
  bool greeted_ = false;  // the Client knows that `stream_` is open
  std::optional<Refusal> first_failure_;
};

}  // namespace troupe
