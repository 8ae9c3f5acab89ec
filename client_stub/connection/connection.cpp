#include "client_stub/connection/connection.h"

#include <algorithm>
#include <chrono>
#include <random>
#include <utility>

#include "shared/cipher/system_cipher.h"
#include "shared/net/endpoint.h"

namespace troupe {
namespace {

// The Client wants an update at least once a second.
constexpr int64_t longest_idle_ms = 250;

uint64_t random_nonce() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>(1)(device);
}

std::string at_node(const std::string& address, const std::string& node) {
  if (node.empty()) return address;
  const size_t scheme = address.find("://");
  const size_t host = scheme == std::string::npos ? 0 : scheme + 3;
  return address.substr(0, host) + node +
         address.substr(std::min(address.find_first_of("/?", host), address.size()));
}

}  // namespace

Result<Connection> Connection::open(StreamLoop& loop, ConnectionOptions options) {
  Result<std::unique_ptr<Stream>> stream = loop.connect(options.address, options.stream);
  TROUPE_TRY(stream);
  if (options.client.nonce == 0) options.client.nonce = random_nonce();
  options.client.follows_redirects = options.follows_redirects;
  const bool has_udp =
      options.datagrams && !net::parse_address(options.address).value_or(net::Address{}).websocket;
  options.client.datagram_cipher = has_udp ? system_cipher() : nullptr;
  return Connection(loop, std::move(options), std::move(*stream));
}

Connection::Connection(StreamLoop& loop, ConnectionOptions options, std::unique_ptr<Stream> stream)
    : loop_(&loop),
      address_(std::move(options.address)),
      stream_options_(std::move(options.stream)),
      retry_first_(options.retry_first),
      client_(std::move(options.client)),
      stream_(std::move(stream)) {}

int64_t Connection::now_ms() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

void Connection::service() {
  if (!stream_ && client_.should_connect(now_ms())) dial();
  if (stream_) exchange();
}

void Connection::dial() {
  Result<std::unique_ptr<Stream>> stream =
      loop_->connect(at_node(address_, client_.node()), stream_options_);
  dialled_ms_ = now_ms();
  if (stream) {
    stream_ = std::move(*stream);
  } else {
    hang_up(stream.error().message);
  }
}

void Connection::exchange() {
  const int64_t now = now_ms();
  const Bytes received = stream_->take_received();
  // A full server can answer and close before the stream is ever seen open.
  if (!greeted_ && (stream_->state() == StreamState::open || !received.empty())) {
    greeted_ = true;
    client_.on_connected(now);
  }
  client_.receive(received, now);
  for (const Bytes& datagram : stream_->take_datagrams()) client_.receive_datagram(datagram, now);
  client_.update(now);
  if (stream_->state() == StreamState::closed || client_.should_disconnect() ||
      client_.status() == ClientStatus::closed) {
    hang_up(stream_->failure());
  } else if (!greeted_ && client_.is_slow_dial(now - dialled_ms_)) {
    hang_up("");
  } else if (client_.has_outgoing()) {
    if (const Bytes datagram = client_.take_datagram(now); !datagram.empty())
      stream_->send_datagram(datagram);
    if (const Result<> sent = stream_->send(client_.take_outgoing()); !sent) {
      hang_up(sent.error().message);
    }
  }
}

void Connection::hang_up(const std::string& why) {
  client_.on_disconnected(now_ms(), why);
  stream_.reset();
  greeted_ = false;
  if (!retry_first_ && !client_.is_changing_login() && client_.counters().joins == 0 &&
      client_.node().empty()) {
    first_failure_ = client_.close_refusal();
    client_.close();
  }
}

int32_t Connection::idle_ms() const {
  const std::optional<int64_t> due = stream_ ? client_.datagram_due_ms() : client_.retry_at_ms();
  const int64_t idle = due ? *due - now_ms() : longest_idle_ms;
  return static_cast<int32_t>(std::clamp<int64_t>(idle, 0, longest_idle_ms));
}

std::optional<Refusal> Connection::failure() const {
  if (client_.status() != ClientStatus::closed) return std::nullopt;
  return first_failure_ ? first_failure_ : client_.close_refusal();
}

}  // namespace troupe
