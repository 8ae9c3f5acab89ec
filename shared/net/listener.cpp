#include "shared/net/listener.h"

#include <algorithm>
#include <ctime>
#include <deque>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "shared/net/channel.h"
#include "shared/net/handshake_limits.h"
#include "shared/net/proxies.h"
#include "shared/net/tls.h"
#include "shared/net/upgrade.h"

namespace troupe {
namespace net {
namespace {

using std::chrono::milliseconds;

constexpr size_t max_accepts_per_poll = 8192;
constexpr milliseconds accept_back_off{100};
// Each TLS handshake signs, so a crowd's would stall the tick. The rest wait for the next poll.
constexpr milliseconds tls_handshake_time_per_poll{15};

// Unlike the clock, it does not charge a handshake for what other processes did meanwhile.
Clock::duration thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

struct Connection {
  std::unique_ptr<Forwarding> forwarding;  // only for a trusted proxy
  Channel channel;
  Peer peer;
  bool announced = false;  // by on_open; until then it counts as a handshake
  bool lingering = false;  // it has ended, and the handler hears no more of it
};

// All of a proxy's clients have its address until they have opened.
Peer as_counted(Peer peer, bool is_proxy) {
  peer.loopback |= is_proxy;
  return peer;
}

struct Deadline {
  Clock::time_point at;
  uint64_t id = 0;
};

class SocketListener final : public Listener {
 public:
  SocketListener(const ListenOptions& options, Origins origins, TrustedProxies proxies,
                 TlsContext tls, std::unique_ptr<Reactor> reactor,
                 std::unique_ptr<Acceptor> acceptor)
      : handshake_time_(options.handshake_ms),
        limits_(options.max_handshakes, options.max_handshakes_per_address),
        max_sockets_(options.max_sockets),
        on_failed_handshake_(options.on_failed_handshake),
        origins_(std::move(origins)),
        proxies_(std::move(proxies)),
        cert_file_(options.tls_cert_file),
        key_file_(options.tls_key_file),
        tls_(std::move(tls)),
        reactor_(std::move(reactor)),
        acceptor_(std::move(acceptor)),
        endpoint_(acceptor_->endpoint()),
        is_loopback_(acceptor_->is_loopback()) {}

  void poll(Handler& handler) override {
    if (const std::lock_guard lock(renewal_mutex_); renewed_tls_) tls_ = std::move(renewed_tls_);
    tls_time_left_ = tls_handshake_time_per_poll;
    for (const Event& event : std::exchange(postponed_, {})) serve(event, handler);
    for (const Event& event : reactor_->wait({}, -1)) serve(event, handler);
    accept_all(handler);
    expire();
  }

  void send(ConnectionId id, std::span<const uint8_t> bytes) override {
    Connection* connection = find(id.value);
    if (connection == nullptr) return;
    connection->channel.send(bytes);
    note_backlog(id.value, *connection);
  }

  size_t unsent_bytes(ConnectionId id) const override {
    if (!backlogged_.contains(id.value)) return 0;
    const auto found = connections_.find(id.value);
    const bool gone = found == connections_.end() || found->second.lingering;
    return gone ? 0 : found->second.channel.unsent_bytes();
  }

  void close(ConnectionId id) override {
    Connection* connection = find(id.value);
    if (connection == nullptr || connection->lingering) return;
    connection->channel.close();
    start_lingering(id.value, *connection);
  }

  void drain(int32_t timeout_ms) override {
    acceptor_.reset();
    const Clock::time_point end = Clock::now() + milliseconds(timeout_ms);
    // Open connections keep their events, in case there is another poll.
    std::vector<Event> events = std::exchange(postponed_, {});
    for (;;) {
      for (const Event& event : events) {
        Connection* connection = find(event.tag);
        if (connection == nullptr) continue;
        if (connection->lingering) {
          connection->channel.serve(event.readiness);
          keep_or_drop(event.tag, *connection);
        } else {
          postponed_.push_back(event);
        }
      }
      expire();
      if (linger_deadlines_.empty() || Clock::now() >= end) return;
      const auto next = reactor_->wait(std::min(end, linger_deadlines_.front().at), -1);
      events.assign(next.begin(), next.end());
    }
  }

  Result<> read_certificate_again() override {
    if (cert_file_.empty()) return {};
    return server_tls_context(cert_file_, key_file_).map([this](TlsContext renewed) {
      const std::lock_guard lock(renewal_mutex_);
      renewed_tls_ = std::move(renewed);
    });
  }

  Endpoint endpoint() const override { return endpoint_; }
  bool is_loopback() const override { return is_loopback_; }

  ListenerCounts counts() const override {
    ListenerCounts counts = counts_;
    counts.sockets = connections_.size();
    return counts;
  }

 private:
  Connection* find(uint64_t id) {
    const auto found = connections_.find(id);
    return found == connections_.end() ? nullptr : &found->second;
  }

  void accept_all(Handler& handler) {
    if (!acceptor_ || Clock::now() < accept_again_at_) return;
    for (size_t count = 0; count < max_accepts_per_poll && connections_.size() < max_sockets_;
         ++count) {
      Accepted accepted = acceptor_->accept(next_id_);
      if (accepted.error) {
        // Those who are waiting stay in the backlog until descriptors or memory come free.
        ++counts_.accepts_failed;
        accept_again_at_ = Clock::now() + accept_back_off;
      }
      if (!accepted.socket) return;
      admit(next_id_++, std::move(accepted), handler);
    }
  }

  void admit(uint64_t id, Accepted accepted, Handler& handler) {
    auto forwarding =
        proxies_.contains(accepted.peer.address) ? std::make_unique<Forwarding>() : nullptr;
    if (!limits_.admit(as_counted(accepted.peer, forwarding != nullptr))) {
      ++counts_.handshakes_over_limit;
      tell_of_failure(accepted.peer, "too many connections are opening at once");
      return;
    }
    Channel channel(
        std::move(accepted.socket), tls_ ? server_tls(tls_) : nullptr,
        raw_or_websocket_server(origins_, forwarding ? &forwarding->forwarded_for : nullptr),
        scratch_);
    if (forwarding) channel.read_first(proxy_protocol_reader(*forwarding));
    connections_.emplace(
        id, Connection{std::move(forwarding), std::move(channel), std::move(accepted.peer)});
    handshake_deadlines_.push_back({Clock::now() + handshake_time_, id});
    // Its first bytes have usually come already, and reading them now saves it a tick.
    serve({id, Readiness::readable}, handler);
  }

  void serve(const Event& event, Handler& handler) {
    Connection* connection = find(event.tag);
    if (connection == nullptr) return;
    Channel& channel = connection->channel;
    const bool is_costly = tls_ && channel.state() == Channel::State::opening;
    // Only the first reply waits its turn. If later steps did, a crowd could all start and then
    // all time out.
    if (is_costly && !channel.has_spoken() && tls_time_left_ <= Clock::duration::zero()) {
      return postponed_.push_back(event);
    }

    const Clock::duration start = is_costly ? thread_cpu_time() : Clock::duration();
    const ByteView payload = channel.serve(event.readiness);
    if (is_costly) tls_time_left_ -= thread_cpu_time() - start;
    if (!connection->lingering) report(event.tag, *connection, payload, handler);
    keep_or_drop(event.tag, *connection);
  }

  void report(uint64_t id, Connection& connection, ByteView payload, Handler& handler) {
    if (!connection.announced && connection.channel.has_opened()) {
      connection.announced = true;
      limits_.release(as_counted(connection.peer, connection.forwarding != nullptr));
      if (connection.forwarding)
        connection.peer =
            proxies_.client_of(connection.peer, std::exchange(*connection.forwarding, {}));
      handler.on_open({id}, connection.peer);
    }
    if (!payload.empty()) handler.on_data({id}, payload);
    if (!connection.channel.has_ended()) return;
    start_lingering(id, connection);
    if (connection.announced) {
      handler.on_close({id});
    } else {
      ++counts_.handshakes_failed;
      const std::string& why = connection.channel.failure();
      if (why != closed_by_peer || connection.channel.has_spoken())
        tell_of_failure(connection.peer, why);
    }
  }

  void tell_of_failure(const Peer& peer, std::string_view why) const {
    if (on_failed_handshake_) on_failed_handshake_(peer, why);
  }

  void start_lingering(uint64_t id, Connection& connection) {
    connection.lingering = true;
    linger_deadlines_.push_back({Clock::now() + linger_time, id});
  }

  void keep_or_drop(uint64_t id, Connection& connection) {
    if (connection.channel.state() == Channel::State::done) return drop(id, connection);
    connection.channel.want_input();
    note_backlog(id, connection);
  }

  void note_backlog(uint64_t id, const Connection& connection) {
    if (connection.channel.unsent_bytes() > 0) {
      backlogged_.insert(id);
    } else {
      backlogged_.erase(id);
    }
  }

  void drop(uint64_t id, const Connection& connection) {
    if (!connection.announced)
      limits_.release(as_counted(connection.peer, connection.forwarding != nullptr));
    connections_.erase(id);
    backlogged_.erase(id);
  }

  // All the deadlines of a queue have one duration, so it is in order.
  void expire() {
    const Clock::time_point now = Clock::now();
    for (; !handshake_deadlines_.empty(); handshake_deadlines_.pop_front()) {
      const auto [at, id] = handshake_deadlines_.front();
      const Connection* connection = find(id);
      if (connection == nullptr || connection->announced || connection->lingering) continue;
      if (at > now) break;
      ++counts_.handshakes_timed_out;
      tell_of_failure(connection->peer, "its handshake took too long");
      drop(id, *connection);
    }
    for (; !linger_deadlines_.empty(); linger_deadlines_.pop_front()) {
      const auto [at, id] = linger_deadlines_.front();
      const Connection* connection = find(id);
      if (connection == nullptr) continue;
      if (at > now) break;
      drop(id, *connection);
    }
  }

  milliseconds handshake_time_;
  HandshakeLimits limits_;
  size_t max_sockets_;
  std::function<void(const Peer&, std::string_view)> on_failed_handshake_;
  Origins origins_;
  TrustedProxies proxies_;
  const std::string cert_file_;
  const std::string key_file_;
  std::mutex renewal_mutex_;
  TlsContext renewed_tls_;
  TlsContext tls_;
  std::unique_ptr<Reactor> reactor_;
  std::unique_ptr<Acceptor> acceptor_;  // null once draining
  Endpoint endpoint_;
  bool is_loopback_;

  Scratch scratch_;
  std::unordered_map<uint64_t, Connection> connections_;
  // Those with unsent bytes. It is nearly always empty, so asking it spares a cache miss.
  std::unordered_set<uint64_t> backlogged_;
  uint64_t next_id_ = 1;
  std::vector<Event> postponed_;
  std::deque<Deadline> handshake_deadlines_;
  std::deque<Deadline> linger_deadlines_;
  Clock::time_point accept_again_at_;
  Clock::duration tls_time_left_{};
  ListenerCounts counts_;
};

}  // namespace
}  // namespace net

Result<std::unique_ptr<Listener>> listen(const ListenOptions& options) {
  Result<net::Origins> origins = net::Origins::parse(options.allowed_origins);
  TROUPE_TRY(origins);
  Result<net::TrustedProxies> proxies = net::TrustedProxies::parse(options.trusted_proxies);
  TROUPE_TRY(proxies);
  Result<net::TlsContext> tls;
  if (!options.tls_cert_file.empty() || !options.tls_key_file.empty()) {
    tls = net::server_tls_context(options.tls_cert_file, options.tls_key_file);
  }
  TROUPE_TRY(tls);
  std::unique_ptr<net::Reactor> reactor = net::make_reactor();
  Result<std::unique_ptr<net::Acceptor>> acceptor = reactor->listen(options.endpoint);
  TROUPE_TRY(acceptor);
  return std::make_unique<net::SocketListener>(options, std::move(*origins), std::move(*proxies),
                                               std::move(*tls), std::move(reactor),
                                               std::move(*acceptor));
}

}  // namespace troupe
