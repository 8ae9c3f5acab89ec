#pragma once

#include "server/transport/datagram_transport.h"
#include "server/transport/net_thread.h"
#include "shared/net/listener.h"

namespace troupe {

// TCP and UDP on one port number, served by a thread of their own.
class GamePort {
 public:
  struct Counts {
    ListenerCounts streams;
    DatagramCounts datagrams;
  };

  // The refusal is one line for an operator. A busy UDP port is no reason for one.
  static Result<std::unique_ptr<GamePort>> open(const ListenOptions& options,
                                                size_t max_message_bytes);

  Transport& transport() { return *thread_; }
  // Only for the calls that any thread may make.
  Listener& listener() { return *listener_; }
  // Empty if there are datagrams.
  const std::string& why_no_datagrams() const { return why_no_datagrams_; }

  Counts counts();
  // As Listener::drain, after all that was flushed.
  void drain(int32_t timeout_ms);

 private:
  std::unique_ptr<Listener> listener_;
  std::unique_ptr<DatagramPort> udp_;
  std::string why_no_datagrams_;
  std::optional<DatagramTransport> datagrams_;
  std::optional<NetThread> thread_;
};

}  // namespace troupe
