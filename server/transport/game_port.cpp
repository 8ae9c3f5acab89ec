#include "server/transport/game_port.h"

#include <sys/random.h>

namespace troupe {
namespace {

// For port 0: the system picks one that is free for TCP, and it may not be for UDP.
constexpr int tries_for_a_free_pair = 8;

int64_t steady_now_ms() {
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

uint64_t secret_random() {
  uint64_t number = 0;
  TROUPE_ASSERT(getentropy(&number, sizeof number) == 0);
  return number;
}

}  // namespace

Result<std::unique_ptr<GamePort>> GamePort::open(const ListenOptions& options,
                                                 size_t max_message_bytes) {
  auto port = std::make_unique<GamePort>();
  for (int tries = options.endpoint.port == 0 ? tries_for_a_free_pair : 1; tries > 0 && !port->udp_;
       --tries) {
    Result<std::unique_ptr<Listener>> listener = listen(options);
    TROUPE_TRY(listener);
    port->listener_ = std::move(*listener);
    Result<std::unique_ptr<DatagramPort>> udp = open_datagram_port(port->listener_->endpoint());
    port->why_no_datagrams_ = udp ? "" : udp.error().message;
    if (udp) port->udp_ = std::move(*udp);
  }
  if (port->udp_) {
    port->datagrams_.emplace(
        *port->listener_, *port->udp_,
        DatagramTransport::Options{max_message_bytes, steady_now_ms, secret_random});
  }
  port->thread_.emplace(port->datagrams_ ? static_cast<Transport&>(*port->datagrams_)
                                         : *port->listener_);
  return port;
}

GamePort::Counts GamePort::counts() {
  Counts counts;
  thread_->pause_for([&] {
    counts = {listener_->counts(), datagrams_ ? datagrams_->counts() : DatagramCounts{}};
  });
  return counts;
}

void GamePort::drain(int32_t timeout_ms) {
  thread_->pause_for([&] { listener_->drain(timeout_ms); });
}

}  // namespace troupe
