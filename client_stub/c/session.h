#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "client_stub/c/scene.h"
#include "shared/text/grammar.h"

namespace troupe::c_api {

// The built-in connection, which only the shared library has.
class BuiltInLink {
 public:
  virtual ~BuiltInLink() = default;
  virtual Client& client() = 0;
  // Waits for the server, then reads and writes. Gives the time on the Client's clock.
  virtual int64_t exchange(int32_t timeout_ms) = 0;
  virtual std::optional<Refusal> failure() const = 0;
};

// What the caller has been told, so that a poll can say what has changed.
struct Told {
  ClientStatus status = ClientStatus::offline;
  std::optional<Refusal> error;
  bool roster = false;
  bool needs_token = false;
  std::shared_ptr<const Content> content;
  Ref<ZoneDef> zone;
  uint64_t sheet_revision = 0;
  TradeView trade;
  uint32_t read_trade_revision = 0;  // what "accept" agrees to
  uint64_t chest_revision = 0;
  Properties zone_properties;
  std::string instance;
  Milli speed_percent = usual_speed_percent;
};

// All that is behind a troupe_client.
class Session {
 public:
  explicit Session(ClientOptions options) : own_client_(std::in_place, std::move(options)) {}
  explicit Session(std::unique_ptr<BuiltInLink> link) : link_(std::move(link)) {}

  Client& client() { return link_ ? link_->client() : *own_client_; }
  int64_t now_ms() const { return now_ms_; }
  // Why the last join or connection failed.
  std::optional<Refusal> error();
  // Refuses until there is a world to read. It stays readable while reconnecting.
  Result<> require_world();

  // With the caller's socket. `update` gives a TROUPE_SOCKET_ constant.
  Result<int32_t> update(double now_ms);
  Result<> connected(double now_ms);
  Result<> disconnected(std::string_view why, double now_ms);
  Result<> receive(std::span<const uint8_t> bytes, double now_ms);
  Result<size_t> take_outgoing(std::span<uint8_t> buffer);
  Result<> receive_datagram(std::span<const uint8_t> bytes, double now_ms);
  Result<size_t> take_datagram(std::span<uint8_t> buffer);
  // With the built-in connection.
  Result<> service(int32_t timeout_ms);

  // Gives the request's number.
  Result<int32_t> command(std::string_view line);
  Result<int32_t> send(const char* command_json);

  Scene scene;
  Told told;
  // The latest JSON of each, apart so that a game can read while it walks a poll.
  std::string polled;
  std::string answer;

 private:
  enum class SocketState : uint8_t { closed, opening, open };

  Result<> require_own_socket() const;
  Result<> set_time(double now_ms);
  Result<int32_t> request(const std::function<Result<Command>(const Scope&)>& parse);
  void advance();

  std::optional<Client> own_client_;
  std::unique_ptr<BuiltInLink> link_;
  int64_t dialled_ms_ = 0;
  int64_t now_ms_ = 0;
  SocketState socket_ = SocketState::closed;
  Bytes unsent_;
  size_t unsent_offset_ = 0;
  bool roster_asked_ = false;
};

// A sequence number as a positive 32-bit number, which wraps.
inline int32_t request_number(uint64_t seq) {
  return static_cast<int32_t>((seq - 1) % INT32_MAX + 1);
}

// A living character. Without ICU, only ASCII letters match in either case.
bool is_named(const PublicState& state, std::string_view name);
// None unless such a one is in view.
EntityId find_named(const Replica& replica, std::string_view name);

}  // namespace troupe::c_api
