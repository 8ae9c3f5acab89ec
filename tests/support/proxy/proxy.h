#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace troupe::test {

// Each applies to each direction of each connection.
struct ProxyOptions {
  int32_t delay_ms = 0;
  int32_t jitter_ms = 0;  // up to this much more, without changing the order of bytes
  uint64_t seed = 1;
  int64_t bytes_per_second = 0;  // 0 for no cap
  // The server is not told when a client goes, as when a phone loses its signal.
  bool hold_server_side = false;
  // Small, so that a stall soon reaches the sender.
  int32_t receive_buffer_bytes = 64 * 1024;
};

// The first 16 MiB that one connection delivered each way.
struct Recording {
  std::vector<uint8_t> to_server;
  std::vector<uint8_t> to_client;
};

// A bad network between clients and a server on 127.0.0.1, run by a thread of its own.
// Each call has taken effect when it returns.
class Proxy {
 public:
  explicit Proxy(uint16_t server_port, const ProxyOptions& options = {});
  ~Proxy();
  Proxy(const Proxy&) = delete;
  Proxy& operator=(const Proxy&) = delete;

  uint16_t port() const;
  std::string address() const;  // HOST:PORT

  // Neither reads nor delivers, so that the sender's buffers fill. Nothing is lost.
  void stall();
  void stall_to_client();
  void resume();

  // Ends the present connections and loses what is on its way. New ones are still taken.
  void cut();
  // The same, but the server's side stays open and silent.
  void cut_client_side();

  // For new connections, as after a restart.
  void set_server_port(uint16_t server_port);

  // One for each connection so far, in order.
  std::vector<Recording> recordings() const;

 private:
  class Relay;
  std::unique_ptr<Relay> relay_;
};

}  // namespace troupe::test
