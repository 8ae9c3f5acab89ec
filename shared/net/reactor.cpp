#include "shared/net/reactor.h"

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/network_v6.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/ip/udp.hpp>
#include <asio/ip/v6_only.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/steady_timer.hpp>
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>

#include <algorithm>
#include <list>
#include <optional>
#include <tuple>

namespace troupe::net {
namespace {

using asio::ip::tcp;
using asio::ip::udp;

// Small, so that a client that stops reading is noticed before megabytes have piled up.
constexpr int send_buffer_bytes = 64 * 1024;
constexpr int backlog = 65535;  // the kernel lowers it to net.core.somaxconn
constexpr std::chrono::milliseconds head_start{250};

struct Context {
  asio::io_context io{1};
  tcp::resolver resolver{io};
  std::vector<Event> events;
};

void keep_from_child_processes(int fd) {
  fcntl(fd, F_SETFD, FD_CLOEXEC);
}

std::error_code prepare(tcp::socket& socket) {
  keep_from_child_processes(socket.native_handle());
  std::error_code error;
  std::ignore = socket.non_blocking(true, error);
  return error ? error : socket.set_option(tcp::no_delay(true), error);
}

// Even the small send buffer holds minutes of quiet play, and would hide how far behind a peer is.
// This leaves the rest of it to bytes in flight, which a distant peer needs.
void keep_backlog_out_of_kernel(int fd) {
  constexpr int unsent_bytes = 16 << 10;
  setsockopt(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &unsent_bytes, sizeof unsent_bytes);
}

Transfer transfer_of(size_t size, std::error_code error) {
  if (!error || error == asio::error::would_block) return {.size = size};
  // A reset is how a balancer ends its checks.
  const bool has_left = error == asio::error::eof || error == asio::error::connection_reset;
  return {.ended = true, .error = has_left ? std::error_code() : error};
}

asio::ip::address unmapped(const asio::ip::address& address) {
  if (!address.is_v6() || !address.to_v6().is_v4_mapped()) return address;
  return asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6());
}

Peer peer_of(const asio::ip::address& address) {
  Peer peer{address.to_string(), address.is_loopback()};
  if (address.is_v6())
    peer.prefix = asio::ip::network_v6(address.to_v6(), 64).canonical().to_string();
  return peer;
}

template <class Protocol>
class AsioSocket : public Socket {
 public:
  using Inner = typename Protocol::socket;

  AsioSocket(Context& context, Inner socket, uint64_t tag)
      : context_(context), socket_(std::move(socket)), tag_(tag) {}
  AsioSocket(Context& context, uint64_t tag) : context_(context), socket_(context.io), tag_(tag) {}

  Transfer read(std::span<uint8_t> buffer) override {
    std::error_code error;
    const size_t size = socket_.receive(asio::buffer(buffer.data(), buffer.size()), 0, error);
    return transfer_of(size, error);
  }

  Transfer write(std::span<const uint8_t> bytes) override {
    std::error_code error;
    const size_t size = socket_.send(asio::buffer(bytes.data(), bytes.size()), 0, error);
    return transfer_of(size, error);
  }

  void shut_down_writing() override {
    std::error_code already_gone;
    std::ignore = socket_.shutdown(Inner::shutdown_send, already_gone);
  }

  void watch(Readiness readiness) override {
    socket_.async_wait(readiness == Readiness::readable ? Inner::wait_read : Inner::wait_write,
                       [&events = context_.events, tag = tag_, readiness](std::error_code error) {
                         if (error != asio::error::operation_aborted)
                           events.push_back({tag, readiness});
                       });
  }

  std::unique_ptr<Socket> open_datagrams(uint64_t tag) override {
    std::error_code error;
    const auto remote = socket_.remote_endpoint(error);
    udp::socket twin(context_.io);
    if (error || twin.connect({remote.address(), remote.port()}, error) ||
        twin.non_blocking(true, error))
      return nullptr;
    keep_from_child_processes(twin.native_handle());
    return std::make_unique<AsioSocket<udp>>(context_, std::move(twin), tag);
  }

 protected:
  Context& context() { return context_; }
  Inner& socket() { return socket_; }
  uint64_t tag() const { return tag_; }

 private:
  Context& context_;
  Inner socket_;
  uint64_t tag_;
};

using TcpSocket = AsioSocket<tcp>;

// Races the host's addresses as RFC 8305 has it, so that a family whose packets vanish costs only a
// moment.
class DialingSocket final : public TcpSocket {
 public:
  DialingSocket(Context& shared, const Endpoint& endpoint, uint64_t own_tag)
      : TcpSocket(shared, own_tag), head_start_(shared.io) {
    std::error_code not_numeric;
    const asio::ip::address address = asio::ip::make_address(endpoint.host, not_numeric);
    if (not_numeric) {
      look_up(endpoint);
    } else {
      untried_.emplace_back(address, endpoint.port);
      try_next({});
    }
  }

 private:
  using Attempt = std::list<tcp::socket>::iterator;

  void look_up(const Endpoint& endpoint) {
    context().resolver.async_resolve(
        endpoint.host, std::to_string(endpoint.port), tcp::resolver::numeric_service,
        [this, alive = std::weak_ptr(alive_)](std::error_code error,
                                              const tcp::resolver::results_type& found) {
          if (alive.expired()) return;
          for (const auto& entry : found) untried_.push_back(entry.endpoint());
          try_next(error);
        });
  }

  // The families take turns.
  tcp::endpoint take_untried() {
    auto next = std::find_if(untried_.begin(), untried_.end(), [&](const tcp::endpoint& each) {
      return each.protocol() != last_family_;
    });
    if (next == untried_.end()) next = untried_.begin();
    tcp::endpoint target = *next;
    untried_.erase(next);
    last_family_ = target.protocol();
    return target;
  }

  void try_next(std::error_code error) {
    while (!untried_.empty()) {
      const tcp::endpoint target = take_untried();
      tcp::socket fresh(context().io);
      if (!fresh.open(target.protocol(), error)) error = prepare(fresh);
      if (error) continue;
      const auto attempt = attempts_.insert(attempts_.end(), std::move(fresh));
      const std::weak_ptr alive(alive_);
      attempt->async_connect(target, [this, attempt, target, alive](std::error_code result) {
        if (!alive.expired()) finish(attempt, target, result);
      });
      if (untried_.empty()) return;
      head_start_.expires_after(head_start);
      head_start_.async_wait([this, alive](std::error_code cancelled) {
        if (!cancelled && !alive.expired()) try_next({});
      });
      return;
    }
    if (!attempts_.empty()) return;
    alive_.reset();
    context().events.push_back({tag(), Readiness::connected, error});
  }

  void finish(Attempt attempt, const tcp::endpoint& target, std::error_code error) {
    // Dialling a free local port can be given that very port, and so reach itself.
    if (!error && attempt->local_endpoint(error) == target) error = asio::error::connection_refused;
    if (error) {
      attempts_.erase(attempt);
      return try_next(error);
    }
    alive_.reset();
    socket() = std::move(*attempt);
    attempts_.clear();
    context().events.push_back({tag(), Readiness::connected});
  }

  std::vector<tcp::endpoint> untried_;
  std::optional<tcp> last_family_;
  std::list<tcp::socket> attempts_;
  asio::steady_timer head_start_;
  // Handlers may run after the race is over, or after our end.
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

class TcpAcceptor final : public Acceptor {
 public:
  explicit TcpAcceptor(Context& context) : context_(context), acceptor_(context.io) {}

  std::error_code bind(const tcp::endpoint& wanted) {
    std::error_code error;
    std::ignore = acceptor_.close(error);
    if (acceptor_.open(wanted.protocol(), error)) return error;
    keep_from_child_processes(acceptor_.native_handle());
    // Accepted sockets inherit the size of the send buffer.
    if (acceptor_.set_option(tcp::acceptor::reuse_address(true), error) ||
        acceptor_.set_option(tcp::acceptor::send_buffer_size(send_buffer_bytes), error) ||
        (wanted.address().is_v6() && acceptor_.set_option(asio::ip::v6_only(false), error)) ||
        acceptor_.non_blocking(true, error) || acceptor_.bind(wanted, error) ||
        acceptor_.listen(backlog, error)) {
      return error;
    }
    bound_ = acceptor_.local_endpoint(error);
    return error;
  }

  Accepted accept(uint64_t tag) override {
    tcp::socket socket(context_.io);
    tcp::endpoint remote;
    std::error_code error;
    while (acceptor_.accept(socket, remote, error) == asio::error::connection_aborted) {
    }
    if (error == asio::error::would_block) return {};
    if (!error) error = prepare(socket);
    if (error) return {.error = error};
    keep_backlog_out_of_kernel(socket.native_handle());
    return {.socket = std::make_unique<TcpSocket>(context_, std::move(socket), tag),
            .peer = peer_of(unmapped(remote.address()))};
  }

  Endpoint endpoint() const override { return {bound_.address().to_string(), bound_.port()}; }
  bool is_loopback() const override { return unmapped(bound_.address()).is_loopback(); }

 private:
  Context& context_;
  tcp::acceptor acceptor_;
  tcp::endpoint bound_;
};

class AsioReactor final : public Reactor {
 public:
  Result<std::unique_ptr<Acceptor>> listen(const Endpoint& endpoint) override {
    auto acceptor = std::make_unique<TcpAcceptor>(context_);
    std::error_code error;
    const asio::ip::address address = local_address(endpoint.host, error);
    if (!error) error = acceptor->bind({address, endpoint.port});
    const bool lacks_ipv6 = error.value() == EAFNOSUPPORT || error.value() == EADDRNOTAVAIL;
    if (lacks_ipv6 && address.is_v6() && address.is_unspecified()) {
      error = acceptor->bind({tcp::v4(), endpoint.port});
    }
    if (error) {
      return refuse(Error::bad_request, "Cannot listen on {}: {}.", to_string(endpoint),
                    error.message());
    }
    return acceptor;
  }

  std::unique_ptr<Socket> connect(const Endpoint& endpoint, uint64_t tag) override {
    return std::make_unique<DialingSocket>(context_, endpoint, tag);
  }

  std::span<const Event> wait(Clock::time_point deadline, int extra_fd) override {
    // Handlers only take note and watch nothing anew, so this ends however busy the peers are.
    context_.io.poll();
    if (context_.events.empty() && Clock::now() < deadline && !can_read(extra_fd)) {
      sleep(deadline, extra_fd);
      context_.io.poll();
    }
    reported_.clear();
    reported_.swap(context_.events);
    return reported_;
  }

 private:
  // A name's IPv4 address is preferred, since more clients can reach it.
  asio::ip::address local_address(const std::string& host, std::error_code& error) {
    asio::ip::address address = asio::ip::make_address(host, error);
    if (!error) return address;
    for (const auto& entry :
         context_.resolver.resolve(host, "0", tcp::resolver::numeric_service, error)) {
      address = entry.endpoint().address();
      if (address.is_v4()) break;
    }
    return address;
  }

  void sleep(Clock::time_point deadline, int extra_fd) {
    // Asio makes whatever it watches non-blocking, which on stdin would outlast this process.
    // So it is given an epoll set that holds the descriptor.
    asio::posix::stream_descriptor extra(context_.io);
    extra_is_ready_ = false;
    if (const int set = extra_fd < 0 ? -1 : epoll_create1(EPOLL_CLOEXEC); set >= 0) {
      epoll_event interest{.events = EPOLLIN};
      epoll_ctl(set, EPOLL_CTL_ADD, extra_fd, &interest);
      extra.assign(set);
      extra.async_wait(asio::posix::stream_descriptor::wait_read, [this](std::error_code error) {
        if (!error) extra_is_ready_ = true;
      });
    }
    while (context_.events.empty() && !extra_is_ready_ && context_.io.run_one_until(deadline) > 0) {
    }
  }

  Context context_;
  // Without it, the context would stop for good whenever nothing was watched.
  asio::executor_work_guard<asio::io_context::executor_type> work_{context_.io.get_executor()};
  std::vector<Event> reported_;
  bool extra_is_ready_ = false;
};

}  // namespace

std::unique_ptr<Reactor> make_reactor() {
  return std::make_unique<AsioReactor>();
}

std::optional<Peer> peer_at(const std::string& address) {
  asio::error_code not_numeric;
  const asio::ip::address parsed = asio::ip::make_address(address, not_numeric);
  return not_numeric ? std::nullopt : std::optional(peer_of(unmapped(parsed)));
}

bool can_read(int fd) {
  pollfd entry{.fd = fd, .events = POLLIN};
  return fd >= 0 && poll(&entry, 1, 0) > 0;
}

}  // namespace troupe::net
