#include "tests/unit/net/rig.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <array>

namespace troupe::test {

using std::chrono::steady_clock;

std::span<const uint8_t> bytes_of(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

std::string pattern(size_t size) {
  std::string text(size, '\0');
  for (size_t i = 0; i < size; ++i) text[i] = static_cast<char>(i + i / 251 + i / 65521);
  return text;
}

int64_t ms_since(steady_clock::time_point start) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(steady_clock::now() - start).count();
}

RawClient::RawClient(uint16_t port) : fd_(socket(AF_INET, SOCK_STREAM, 0)) {
  const int on = 1;
  const int buffer_bytes = 64 * 1024;
  setsockopt(fd_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  setsockopt(fd_, SOL_SOCKET, SO_RCVBUF, &buffer_bytes, sizeof buffer_bytes);
  const sockaddr_in server{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  if (::connect(fd_, reinterpret_cast<const sockaddr*>(&server), sizeof server) != 0) {
    throw std::system_error(errno, std::generic_category(), "connect");
  }
}

RawClient::~RawClient() {
  if (fd_ >= 0) close(fd_);
}

size_t RawClient::offer(std::string_view bytes) const {
  return std::max<ssize_t>(send(fd_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL), 0);
}

const std::string& RawClient::read() {
  std::array<char, 16384> buffer;
  while (!ended_) {
    const ssize_t size = recv(fd_, buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (size < 0 && errno == EAGAIN) break;
    ended_ = size <= 0;
    was_reset_ = size < 0;
    if (size > 0) received_.append(buffer.data(), size);
  }
  return received_;
}

bool RawClient::has_ended() {
  read();
  return ended_;
}

void RawClient::reset() {
  const linger at_once{.l_onoff = 1, .l_linger = 0};
  setsockopt(fd_, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
  close(std::exchange(fd_, -1));
}

Rig::Rig(ListenOptions options) {
  if (options.endpoint.host.empty()) options.endpoint.host = "127.0.0.1";
  listener = must(listen(options));
}

std::unique_ptr<Stream> Rig::connect(std::string_view scheme, const StreamOptions& options,
                                     std::string_view host) {
  return must(loop->connect(fmt::format("{}://{}:{}", scheme, host, port()), options));
}

ConnectionId Rig::await_open() {
  if (!until([&] { return seen.upper_bound(awaited_) != seen.end(); })) {
    throw std::runtime_error("no connection opened");
  }
  return awaited_ = seen.upper_bound(awaited_)->first;
}

bool Rig::until(const std::function<bool()>& condition) {
  const steady_clock::time_point start = steady_clock::now();
  while (!condition()) {
    if (ms_since(start) > 30'000) return false;
    loop->wait(1);
    poll();
  }
  return true;
}

void Rig::run_for(int64_t duration_ms) {
  const steady_clock::time_point start = steady_clock::now();
  until([&] { return ms_since(start) >= duration_ms; });
}

std::string Rig::receive(Stream& stream, size_t size) {
  std::string received;
  until([&] {
    const std::vector<uint8_t> more = stream.take_received();
    received.append(more.begin(), more.end());
    return received.size() >= size || stream.state() == StreamState::closed;
  });
  return received;
}

std::string Rig::await_failure(const Stream& stream) {
  until([&] { return stream.state() == StreamState::closed; });
  return stream.failure();
}

void Rig::send_all(const RawClient& client, std::string_view bytes) {
  EXPECT_TRUE(until([&] {
    bytes.remove_prefix(client.offer(bytes));
    return bytes.empty();
  }));
}

void Rig::on_open(ConnectionId connection, const Peer& peer) {
  EXPECT_TRUE(seen.emplace(connection, Seen{peer}).second) << "opened twice";
}

void Rig::on_data(ConnectionId connection, std::span<const uint8_t> bytes) {
  EXPECT_FALSE(seen.at(connection).closed) << "data after the end";
  seen.at(connection).data.append(bytes.begin(), bytes.end());
}

void Rig::on_close(ConnectionId connection) {
  EXPECT_FALSE(std::exchange(seen.at(connection).closed, true)) << "closed twice";
}

}  // namespace troupe::test
