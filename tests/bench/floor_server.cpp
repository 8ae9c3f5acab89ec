// The cost of the sockets alone. Once a tick it reads all that has come, then writes to the next
// clients in turn. It stops when a client leaves.
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>

#include <array>
#include <cstdio>
#include <deque>
#include <thread>

#include "shared/core/result.h"
#include "shared/core/units.h"
#include "shared/net/descriptors.h"

namespace {

using asio::ip::tcp;

struct Peer {
  tcp::socket socket;
  std::array<uint8_t, 512> input{};
};

void keep_reading(Peer& peer, asio::io_context& io) {
  peer.socket.async_read_some(asio::buffer(peer.input), [&](std::error_code error, size_t) {
    if (error) {
      io.stop();
    } else {
      keep_reading(peer, io);
    }
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    fmt::print(stderr, "usage: bench_floor CLIENTS WRITES_PER_TICK BYTES_PER_WRITE\n");
    return 2;
  }
  const size_t clients = std::stoul(argv[1]);
  const size_t writes = std::stoul(argv[2]);
  const troupe::Bytes payload(std::stoul(argv[3]));
  troupe::raise_descriptor_limit();

  asio::io_context io(1);
  tcp::acceptor acceptor(io, {asio::ip::address_v4::loopback(), 0});
  fmt::print("listening on 127.0.0.1:{}\n", acceptor.local_endpoint().port());
  std::fflush(stdout);
  std::deque<Peer> peers;
  while (peers.size() < clients) {
    Peer& peer = peers.emplace_back(acceptor.accept());
    peer.socket.non_blocking(true);
    peer.socket.set_option(tcp::no_delay(true));
    keep_reading(peer, io);
  }

  size_t next = 0;
  for (auto due = std::chrono::steady_clock::now(); !io.stopped();) {
    io.poll();
    for (size_t count = 0; count < writes; ++count) {
      std::error_code error;
      peers[next++ % clients].socket.write_some(asio::buffer(payload), error);
    }
    due += std::chrono::milliseconds(troupe::tick_ms);
    std::this_thread::sleep_until(due);
  }
}
