#include "shared/net/stream.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "shared/net/channel.h"
#include "shared/net/tls.h"
#include "shared/net/upgrade.h"

namespace troupe {
namespace net {
namespace {

using std::chrono::milliseconds;

constexpr size_t max_untaken_datagrams = 64;
// A stream's UDP socket has its tag, and this.
constexpr uint64_t datagram_tag_bit = uint64_t{1} << 63;

class SocketStream;

// What a loop and its streams share. It lasts as long as any of them.
struct Shared {
  std::unique_ptr<Reactor> reactor = make_reactor();
  Scratch scratch;
  std::unordered_map<uint64_t, SocketStream*> streams;
  std::set<std::pair<Clock::time_point, uint64_t>> deadlines;  // at most one a stream
  uint64_t next_tag = 1;
};

class SocketStream final : public Stream {
 public:
  SocketStream(std::shared_ptr<Shared> shared, std::string_view name, Address address,
               StreamOptions options, TlsContext tls)
      : shared_(std::move(shared)),
        tag_(shared_->next_tag++),
        name_(name),
        address_(std::move(address)),
        options_(std::move(options)),
        tls_(std::move(tls)),
        dialing_(shared_->reactor->connect(address_.endpoint, tag_)) {
    shared_->streams.emplace(tag_, this);
    set_deadline(Clock::now() + milliseconds(options_.connect_timeout_ms));
  }

  ~SocketStream() override {
    clear_deadline();
    shared_->streams.erase(tag_);
  }

  SocketStream(const SocketStream&) = delete;
  SocketStream& operator=(const SocketStream&) = delete;

  StreamState state() const override { return state_; }
  const std::string& failure() const override { return failure_; }

  size_t unsent_bytes() const override {
    return early_.size() + (channel_ ? channel_->unsent_bytes() : 0);
  }

  Result<> send(std::span<const uint8_t> bytes) override {
    if (!failure_.empty()) return refuse(Error::disconnected, "{}", failure_);
    if (closing_) return refuse(Error::disconnected, "The connection to {} is closed.", name_);
    if (unsent_bytes() + bytes.size() > options_.max_unsent_bytes) {
      return refuse(Error::too_slow,
                    "Cannot send {} bytes to {}: {} are still waiting, and the limit is {}.",
                    bytes.size(), name_, unsent_bytes(), options_.max_unsent_bytes);
    }
    if (state_ == StreamState::open) {
      channel_->send(bytes);
    } else {
      append(early_, bytes);
    }
    return {};
  }

  std::vector<uint8_t> take_received() override {
    if (channel_) channel_->want_input();
    return std::exchange(received_, {});
  }

  void send_datagram(std::span<const uint8_t> bytes) override {
    if (state_ != StreamState::open || address_.websocket) return;
    if (!datagram_socket_) {
      datagram_socket_ = channel_->socket().open_datagrams(tag_ | datagram_tag_bit);
      if (!datagram_socket_) return;
      datagram_socket_->watch(Readiness::readable);
    }
    datagram_socket_->write(bytes);
  }

  std::vector<Bytes> take_datagrams() override { return std::exchange(datagrams_, {}); }

  void close() override {
    if (state_ == StreamState::closed || std::exchange(closing_, true)) return;
    if (state_ == StreamState::connecting && early_.empty()) return finish("");
    set_deadline(Clock::now() + linger_time);
    if (state_ == StreamState::open) channel_->close();
  }

  void serve(const Event& event) {
    if (state_ == StreamState::closed) return;
    if (event.tag != tag_) return read_datagrams();
    if (event.readiness != Readiness::connected) {
      const ByteView payload = channel_->serve(event.readiness);
      append(received_, payload);
      has_heard_ = has_heard_ || !payload.empty();
    } else if (event.error) {
      return finish(event.error.message());
    } else {
      channel_.emplace(std::move(dialing_),
                       tls_ ? client_tls(tls_, address_.endpoint.host) : nullptr,
                       address_.websocket ? websocket_client(address_) : nullptr, shared_->scratch);
      channel_->speak_first();
    }
    if (state_ == StreamState::connecting && channel_->has_opened()) open();
    if (closing_ ? channel_->state() == Channel::State::done : channel_->has_ended()) {
      finish(channel_->failure());
      if (!closing_ && !tls_ && !has_heard_) suggest_tls();
      return;
    }
    if (closing_ || received_.size() < options_.max_received_bytes) channel_->want_input();
  }

  void time_out() { finish(fmt::format("no answer in {} ms", options_.connect_timeout_ms)); }

 private:
  // An error is of an earlier datagram, such as one that found no UDP port there.
  void read_datagrams() {
    Bytes& buffer = shared_->scratch.read;
    for (size_t left = max_untaken_datagrams; left > 0; --left) {
      const size_t size = datagram_socket_->read(buffer).size;
      if (size == 0) break;
      if (datagrams_.size() < max_untaken_datagrams)
        datagrams_.emplace_back(buffer.data(), buffer.data() + size);
    }
    datagram_socket_->watch(Readiness::readable);
  }

  void open() {
    state_ = StreamState::open;
    channel_->send(std::exchange(early_, {}));
    if (closing_) {
      channel_->close();
    } else {
      clear_deadline();
    }
  }

  void finish(const std::string& why) {
    if (!closing_) {
      failure_ = fmt::format(
          "{} {}: {}.",
          state_ == StreamState::open ? "Lost the connection to" : "Cannot connect to", name_, why);
    }
    state_ = StreamState::closed;
    clear_deadline();
    early_ = Bytes();
    channel_.reset();
    dialing_.reset();
    datagram_socket_.reset();
  }

  // A TLS port hangs up on a plain client without a word.
  void suggest_tls() {
    failure_ += fmt::format(" If the server uses TLS, the address needs {}.",
                            address_.websocket ? "wss://" : "tls://");
  }

  void set_deadline(Clock::time_point deadline) {
    clear_deadline();
    deadline_ = deadline;
    shared_->deadlines.emplace(deadline_, tag_);
  }

  void clear_deadline() { shared_->deadlines.erase({deadline_, tag_}); }

  std::shared_ptr<Shared> shared_;
  uint64_t tag_;
  std::string name_;
  Address address_;
  StreamOptions options_;
  TlsContext tls_;
  std::unique_ptr<Socket> dialing_;  // until the channel takes it
  std::optional<Channel> channel_;
  std::unique_ptr<Socket> datagram_socket_;  // from the first that is sent
  std::vector<Bytes> datagrams_;
  StreamState state_ = StreamState::connecting;
  bool closing_ = false;
  bool has_heard_ = false;
  Clock::time_point deadline_;
  Bytes early_;  // sent before it opened
  Bytes received_;
  std::string failure_;
};

class SocketLoop final : public StreamLoop {
 public:
  Result<std::unique_ptr<Stream>> connect(std::string_view text,
                                          const StreamOptions& options) override {
    Result<Address> address = parse_address(text);
    TROUPE_TRY(address);
    Result<TlsContext> tls;
    if (address->tls) tls = tls_context(options);
    TROUPE_TRY(tls);
    return std::make_unique<SocketStream>(shared_, text, std::move(*address), options,
                                          std::move(*tls));
  }

  bool wait(int32_t timeout_ms, int extra_fd) override {
    const auto& deadlines = shared_->deadlines;
    Clock::time_point until = Clock::now() + milliseconds(timeout_ms);
    if (!deadlines.empty()) until = std::min(until, deadlines.begin()->first);
    for (const Event& event : shared_->reactor->wait(until, extra_fd)) {
      const auto found = shared_->streams.find(event.tag & ~datagram_tag_bit);
      if (found != shared_->streams.end()) found->second->serve(event);
    }
    while (!deadlines.empty() && deadlines.begin()->first <= Clock::now()) {
      shared_->streams.at(deadlines.begin()->second)->time_out();
    }
    return can_read(extra_fd);
  }

 private:
  // Reading the authorities is slow, so streams share a context.
  Result<TlsContext> tls_context(const StreamOptions& options) {
    const std::pair key(options.ca_file, options.verify_tls);
    if (const auto found = contexts_.find(key); found != contexts_.end()) return found->second;
    Result<TlsContext> context = client_tls_context(options.ca_file, options.verify_tls);
    if (context) contexts_.emplace(key, *context);
    return context;
  }

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
  std::map<std::pair<std::string, bool>, TlsContext> contexts_;
};

}  // namespace
}  // namespace net

std::unique_ptr<StreamLoop> make_stream_loop() {
  return std::make_unique<net::SocketLoop>();
}

}  // namespace troupe
