// The only file that knows Beast. The API promises JSON for every error, even for a request that
// is not HTTP, and Beast leaves each response to its caller. Libraries that bring a whole server
// answer such a request with a page of their own, or hang up.
//
// One thread runs every connection, so nothing here is locked. A request that waits for the world
// holds a timer, not a thread.
#include "server/http/server.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_static_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include <sstream>
#include <thread>

#include "server/http/decompress.h"
#include "shared/core/thread_name.h"

namespace troupe::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using namespace std::chrono_literals;
using asio::ip::tcp;
using beast::error_code;

// Asio's default executor erases its type, which is slower to compile.
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<tcp, Executor>;
using Acceptor = asio::basic_socket_acceptor<tcp, Executor>;
using Timer = asio::steady_timer::rebind_executor<Executor>::other;

constexpr unsigned http_1_1 = 11;

constexpr int max_queued_connections = 1024;  // by the kernel
constexpr size_t max_target_bytes = 8192;
constexpr size_t max_head_bytes = 16'384;
constexpr size_t max_body_bytes = size_t{1} << 20;

constexpr auto head_timeout = 5s;  // also between requests
constexpr auto transfer_timeout = 10s;
constexpr auto answer_timeout = 10s;
constexpr auto linger_timeout = 2s;
constexpr auto accept_back_off = 100ms;
constexpr auto filler_interval = 10s;
// The kernel would let it grow to megabytes, and so hide a reader that has stopped.
constexpr int stream_buffer_bytes = 256 << 10;

// One connection's requests, in turn: head, body, answer, response. Each stage sets the one
// deadline anew, and the connection lives for as long as a stage or the deadline is pending.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Socket socket, const ServerOptions& options, const bool& crowded)
      : options_(options), crowded_(crowded), socket_(std::move(socket)) {}

  void read_head() {
    parser_.emplace();
    parser_->header_limit(max_head_bytes);
    parser_->body_limit(max_body_bytes);
    set_deadline(head_timeout, &Connection::close);
    beast::http::async_read_header(socket_, buffer_, *parser_, then(&Connection::on_head));
  }

  // Stops waiting for the handler. The connection then ends, so that the late answer cannot be
  // taken for that of the next request.
  void give_up(Error why) {
    if (stream_) close();
    if (!std::exchange(awaits_answer_, false)) return;
    reject(503, why,
           "No answer came in time, and the request may still take effect. Retry a transaction "
           "with the same Idempotency-Key.");
  }

 private:
  // One type for all, so that each of Beast's operations is compiled once.
  using Completion = void (Connection::*)(error_code, size_t);
  using Handler = decltype(beast::bind_front_handler(Completion(), std::shared_ptr<Connection>()));
  Handler then(Completion next) { return beast::bind_front_handler(next, shared_from_this()); }

  void set_deadline(std::chrono::milliseconds time, void (Connection::*expire)()) {
    deadline_.expires_after(time);
    deadline_.async_wait([this, self = shared_from_this(), expire](error_code cancelled) {
      // A wait that has just ended can no longer be cancelled, but the deadline has moved on.
      if (!cancelled && deadline_.expiry() <= Timer::clock_type::now()) (this->*expire)();
    });
  }

  std::string header(beast::string_view name) const { return std::string(parser_->get()[name]); }
  std::string target() const { return std::string(parser_->get().target()); }

  void on_head(error_code error, size_t bytes) {
    if (!parser_->got_some()) return close();
    // Beast's limit counts only what it has yet to parse.
    if (error == beast::http::error::header_limit || bytes > max_head_bytes)
      return reject_size(431, "The headers are", max_head_bytes);
    if (error && error != beast::http::error::body_limit)
      return reject(400, Error::bad_request, "The request's line or headers are malformed.");
    if (needs_token(target()) && !options_.admits(header("Authorization"))) {
      return reject(401, Error::unauthorized,
                    R"(Send the admin token, or a staff token, as "Authorization: Bearer TOKEN".)");
    }
    if (error) return reject_size(413, "The body is", max_body_bytes);
    if (target().size() > max_target_bytes)
      return reject(414, Error::bad_request, "The path and query are too long.");
    // Beast would take the body of any other coding for the next request.
    if (const std::string coding = header("Transfer-Encoding");
        !coding.empty() && !beast::iequals(coding, "chunked"))
      return reject(400, Error::bad_request, "Transfer-Encoding must be chunked.");
    if (!beast::iequals(header("Expect"), "100-continue")) return read_body({}, 0);
    output_ = {beast::http::status::continue_, http_1_1};
    write(&Connection::read_body);
  }

  void read_body(error_code error, size_t /*bytes*/) {
    if (error) return close();
    set_deadline(transfer_timeout, &Connection::cut_body_short);
    beast::http::async_read(socket_, buffer_, *parser_, then(&Connection::on_body));
  }

  // The read then fails, and the client can still be told why.
  void cut_body_short() {
    shut_down(Socket::shutdown_receive);
    set_deadline(linger_timeout, &Connection::close);
  }

  void on_body(error_code error, size_t /*bytes*/) {
    auto& message = parser_->get();
    std::optional<std::string> body;
    if (!error)
      body =
          decompressed(std::move(message.body()), header("Content-Encoding"), max_body_bytes + 1);
    if (error == beast::http::error::body_limit || (body && body->size() > max_body_bytes))
      return reject_size(413, "The body is", max_body_bytes);
    if (!body)
      return reject(400, Error::bad_request, "The body was cut short, late or badly encoded.");
    ask_handler({std::string(message.method_string()), target(), header("Idempotency-Key"),
                 std::move(*body), header("Authorization"), header("Last-Event-ID")});
  }

  void ask_handler(const Request& request) {
    TROUPE_ASSERT(!awaits_answer_);
    awaits_answer_ = true;
    set_deadline(answer_timeout + (options_.extra_time ? options_.extra_time(request) : 0ms),
                 &Connection::time_out_answer);
    // The pointer is weak, and locked only here, so that no other thread ever ends a connection.
    options_.handle(request,
                    [executor = socket_.get_executor(), weak = weak_from_this()](Response answer) {
                      asio::post(executor, [weak, answer = std::move(answer)]() mutable {
                        answer.finish();
                        const std::shared_ptr<Connection> self = weak.lock();
                        if (self && std::exchange(self->awaits_answer_, false))
                          self->send(answer, self->parser_->keep_alive() && !self->crowded_);
                      });
                    });
  }

  void time_out_answer() { give_up(Error::storage_unavailable); }

  // A rejected request may leave bytes unread, so the connection ends with it.
  void reject(int32_t status, Error code, std::string message) {
    send(options_.error_response(status, {code, std::move(message)}), false);
  }

  void reject_size(int32_t status, std::string_view subject, size_t limit) {
    reject(status, Error::too_large, fmt::format("{} over the limit of {} bytes.", subject, limit));
  }

  void send(const Response& response, bool keep_alive) {
    output_ = {static_cast<beast::http::status>(response.status), http_1_1, response.body};
    output_.set("Content-Type", response.content_type);
    output_.set("Cache-Control", "no-store");
    output_.set("X-Content-Type-Options", "nosniff");
    for (const auto& [name, value] : response.headers) output_.set(name, value);
    const bool is_head = parser_->get().method() == beast::http::verb::head;
    if (response.stream && !is_head) return begin_stream(response.stream);
    output_.keep_alive(keep_alive);
    output_.content_length(response.body.size());
    if (is_head) output_.body().clear();
    write(&Connection::on_sent);
  }

  // The connection ends with the stream, so anything that it reads meanwhile is discarded.
  void begin_stream(std::shared_ptr<Stream> stream) {
    stream_ = std::move(stream);
    output_.keep_alive(false);
    // A proxy may speak HTTP/1.0, which has no chunks.
    output_.chunked(parser_->get().version() == http_1_1);
    error_code already_gone;
    std::ignore = socket_.set_option(Socket::send_buffer_size(stream_buffer_bytes), already_gone);
    linger({}, 0);
    write_text((std::ostringstream() << output_.base()).str());
  }

  std::string framed(std::string_view text) const {
    return output_.chunked() ? fmt::format("{:x}\r\n{}\r\n", text.size(), text) : std::string(text);
  }

  // A reader that takes too long over it is dropped.
  void write_text(std::string text) {
    writing_ = std::move(text);
    set_deadline(transfer_timeout, &Connection::close);
    asio::async_write(socket_, asio::buffer(*writing_), then(&Connection::on_text_sent));
  }

  void write_filler() {
    if (stream_) write_text(framed(stream_->filler()));
  }

  void on_text_sent(error_code error, size_t /*bytes*/) {
    writing_.reset();
    if (error || !socket_.is_open()) return close();
    if (!stream_) {
      shut_down(Socket::shutdown_send);
      return set_deadline(linger_timeout, &Connection::close);
    }
    if (piece_) return write_piece();
    set_deadline(filler_interval, &Connection::write_filler);
    if (std::exchange(awaits_piece_, true)) return;
    stream_->pull(
        [executor = socket_.get_executor(), weak = weak_from_this()](Stream::Piece piece) {
          asio::post(executor, [weak, piece = std::move(piece)]() mutable {
            const std::shared_ptr<Connection> self = weak.lock();
            if (!self || !self->stream_) return;
            self->piece_ = std::move(piece);
            if (!self->writing_) self->write_piece();
          });
        });
  }

  // One that is broken gets no last chunk, so that its reader can tell.
  void write_piece() {
    const auto [text, next] = *std::exchange(piece_, std::nullopt);
    awaits_piece_ = false;
    if (next != Stream::Piece::Next::more) stream_.reset();
    write_text((text.empty() ? "" : framed(text)) +
               (next == Stream::Piece::Next::end ? framed("") : ""));
  }

  void write(Completion next) {
    set_deadline(transfer_timeout, &Connection::close);
    beast::http::async_write(socket_, output_, then(next));
  }

  void on_sent(error_code error, size_t bytes) {
    if (!error && output_.keep_alive()) return read_head();
    shut_down(Socket::shutdown_send);
    set_deadline(linger_timeout, &Connection::close);
    linger(error, bytes);
  }

  // Closing on unread bytes would reset the connection, and the client might never see its
  // response.
  void linger(error_code error, size_t /*bytes*/) {
    if (error) return close();
    buffer_.clear();
    socket_.async_read_some(buffer_.prepare(buffer_.max_size()), then(&Connection::linger));
  }

  void shut_down(Socket::shutdown_type direction) {
    error_code already_gone;
    std::ignore = socket_.shutdown(direction, already_gone);
  }

  void close() {
    stream_.reset();
    socket_ = Socket(socket_.get_executor());
    deadline_.cancel();
  }

  const ServerOptions& options_;
  const bool& crowded_;
  Socket socket_;
  Timer deadline_{socket_.get_executor()};
  beast::flat_static_buffer<2 * max_head_bytes> buffer_;
  std::optional<beast::http::request_parser<beast::http::string_body>> parser_;
  beast::http::response<beast::http::string_body> output_;
  bool awaits_answer_ = false;
  std::shared_ptr<Stream> stream_;
  bool awaits_piece_ = false;
  std::optional<Stream::Piece> piece_;  // that has come while a filler is being written
  std::optional<std::string> writing_;
};

// Takes the first of the host's addresses that can be bound, or throws for the last.
Acceptor bind_acceptor(asio::io_context& io, const Endpoint& endpoint) {
  const auto addresses = asio::ip::basic_resolver<tcp, Executor>(io).resolve(
      endpoint.host, std::to_string(endpoint.port), tcp::resolver::numeric_service);
  for (auto address = addresses.begin();;) {
    try {
      return {io, *address};
    } catch (const boost::system::system_error&) {
      if (++address == addresses.end()) throw;
    }
  }
}

class BeastServer final : public Server {
 public:
  explicit BeastServer(ServerOptions options)
      : options_(std::move(options)), acceptor_(bind_acceptor(io_, options_.endpoint)) {
    options_.endpoint.port = acceptor_.local_endpoint().port();
    acceptor_.set_option(tcp::no_delay(true));  // accepted sockets inherit it
    acceptor_.listen(max_queued_connections);
    accept();
    thread_ = std::thread([this] {
      name_this_thread("http");
      io_.run();
    });
  }

  // Answers that were given before this are ahead of it in the queue, and Asio tries a write as
  // soon as it is begun. So whatever fits in the kernel's buffers is still sent.
  ~BeastServer() override {
    asio::post(io_, [this] {
      for (const std::weak_ptr<Connection>& weak : connections_) {
        if (const auto connection = weak.lock()) connection->give_up(Error::shutting_down);
      }
      io_.stop();
    });
    thread_.join();
  }

  Endpoint endpoint() const override { return options_.endpoint; }

 private:
  void accept() {
    std::erase_if(connections_, [](const auto& connection) { return connection.expired(); });
    crowded_ = connections_.size() >= options_.max_connections;
    if (crowded_) return accept_later();
    acceptor_.async_accept([this](error_code error, Socket socket) {
      if (error) return accept_later();  // as when the process has no descriptors left
      const auto connection = std::make_shared<Connection>(std::move(socket), options_, crowded_);
      connections_.push_back(connection);
      connection->read_head();
      accept();
    });
  }

  void accept_later() {
    back_off_.expires_after(accept_back_off);
    back_off_.async_wait([this](error_code /*never cancelled*/) { accept(); });
  }

  ServerOptions options_;
  bool crowded_ = false;  // then each connection ends after its response, to let the queue move
  asio::io_context io_{1};
  Acceptor acceptor_;
  Timer back_off_{io_};
  std::vector<std::weak_ptr<Connection>> connections_;
  std::thread thread_;
};

}  // namespace

Result<std::unique_ptr<Server>> serve(ServerOptions options) {
  try {
    return std::make_unique<BeastServer>(options);
  } catch (const boost::system::system_error& failure) {
    if (options.endpoint.host != "::" || failure.code().value() != EAFNOSUPPORT) {
      return refuse(Error::bad_request, "The admin API cannot listen on {}: {}.",
                    to_string(options.endpoint), failure.code().message());
    }
  }
  options.endpoint.host = "0.0.0.0";
  return serve(std::move(options));
}

}  // namespace troupe::http
