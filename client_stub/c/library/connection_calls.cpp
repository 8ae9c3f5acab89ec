// The two calls that use the built-in connection.

#include <algorithm>

#include "client_stub/c/new_client.h"
#include "client_stub/connection/connection.h"

using namespace troupe;
using namespace troupe::c_api;

namespace {

constexpr size_t max_address_bytes = 2048;

// Each has a loop of its own, so that clients can live on different threads.
class ConnectionLink : public BuiltInLink {
 public:
  ConnectionLink(std::unique_ptr<StreamLoop> loop, Connection connection)
      : loop_(std::move(loop)), connection_(std::move(connection)) {}

  Client& client() override { return connection_.client(); }
  std::optional<Refusal> failure() const override { return connection_.failure(); }

  int64_t exchange(int32_t timeout_ms) override {
    loop_->wait(std::min(timeout_ms, connection_.idle_ms()));
    connection_.service();
    return Connection::now_ms();
  }

 private:
  std::unique_ptr<StreamLoop> loop_;
  Connection connection_;
};

Result<std::shared_ptr<Session>> open_session(const char* address, Options options) {
  TROUPE_TRY(text_argument(address, "address", max_address_bytes));
  std::unique_ptr<StreamLoop> loop = make_stream_loop();
  const bool follows_redirects = options.client.follows_redirects;
  const bool datagrams = options.client.datagram_cipher != nullptr;
  Result<Connection> connection = Connection::open(
      *loop, {.address = address,
              .stream = {.ca_file = options.ca_file, .verify_tls = options.verify_tls},
              .client = std::move(options.client),
              .retry_first = options.retry_first,
              .follows_redirects = follows_redirects,
              .datagrams = datagrams});
  TROUPE_TRY(connection);
  return std::make_shared<Session>(
      std::make_unique<ConnectionLink>(std::move(loop), std::move(*connection)));
}

}  // namespace

troupe_client troupe_client_connect(const char* address, const char* options_json,
                                    troupe_content cached) {
  return new_client(options_json, SocketOwner::library, cached,
                    [&](Options options) { return open_session(address, std::move(options)); });
}

int32_t troupe_client_service(troupe_client client, int32_t timeout_ms) {
  return with_session(client, [&](Session& session) -> Result<int32_t> {
    TROUPE_TRY(check_range(timeout_ms, "timeout_ms", 0, INT32_MAX));
    TROUPE_TRY(session.service(timeout_ms));
    return static_cast<int32_t>(session.client().status());
  });
}
