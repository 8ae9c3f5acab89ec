#include "shared/net/upgrade.h"

#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <array>

#include "shared/core/utf8.h"
#include "shared/net/http_head.h"
#include "shared/net/websocket.h"

namespace troupe::net {
namespace {

constexpr size_t max_head_bytes = size_t{16} * 1024;  // browsers add the host's cookies

std::string base64(ByteView bytes) {
  Bytes text((bytes.size() + 2) / 3 * 4 + 1);
  const int size = EVP_EncodeBlock(text.data(), bytes.data(), static_cast<int>(bytes.size()));
  return {text.begin(), text.begin() + size};
}

std::string new_key() {
  std::array<uint8_t, 16> nonce{};
  TROUPE_ASSERT(RAND_bytes(nonce.data(), nonce.size()) == 1);
  return base64(nonce);
}

// 16 bytes in base64.
bool is_key(std::string_view key) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  return key.size() == 24 && key.ends_with("==") && key.find_first_not_of(digits) == 22;
}

std::string answer_to_key(const std::string& key) {
  const std::string text = key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  std::array<uint8_t, SHA_DIGEST_LENGTH> digest{};
  SHA1(reinterpret_cast<const uint8_t*>(text.data()), text.size(), digest.data());
  return base64(digest);
}

bool is_upgrade(const HttpHead& head) {
  return head.lists("upgrade", "websocket") && head.lists("connection", "upgrade");
}

// Collects an HTTP head, up to max_head_bytes.
class HeadReader {
 public:
  // Takes what belongs to the head from the front of `bytes`. True once it is whole.
  bool take(ByteView& bytes) {
    while (!bytes.empty() && !is_full()) {
      text_.push_back(static_cast<char>(bytes.front()));
      bytes = bytes.subspan(1);
      if (text_.ends_with("\r\n\r\n")) return true;
    }
    return false;
  }

  bool is_empty() const { return text_.empty(); }
  bool is_full() const { return text_.size() == max_head_bytes; }
  bool may_start_with(std::string_view start) const {
    return text_.starts_with(start) || start.starts_with(text_);
  }

  // Frees the text.
  std::optional<HttpHead> parse(HttpKind kind) {
    std::string text;
    text.swap(text_);
    return parse_http_head(text, kind);
  }

 private:
  std::string text_;
};

Refused reject(std::string_view status, std::string_view why, Bytes& down) {
  const bool must_upgrade = status.starts_with("426");
  append(down, fmt::format("HTTP/1.1 {}\r\n{}\r\n"
                           "Content-Type: text/plain; charset=utf-8\r\n"
                           "X-Content-Type-Options: nosniff\r\n"
                           "Content-Length: {}\r\n\r\n{}\n",
                           status,
                           must_upgrade ? "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                                          "Connection: Upgrade, close"
                                        : "Connection: close",
                           why.size() + 1, why));
  return refuse(Error::bad_request, "the request was answered with {}: {}", status, why);
}

Result<> answer(const std::optional<HttpHead>& request, const Origins& origins, Bytes& down) {
  if (!request) return reject("400 Bad Request", "The request is not valid HTTP.", down);
  if (!is_upgrade(*request)) {
    return reject("426 Upgrade Required",
                  "This is the game port of a Troupe server. Connect with troupe-client or a "
                  "WebSocket. The console and the HTTP API are on the admin port.",
                  down);
  }
  if (request->header("sec-websocket-version") != "13") {
    return reject("426 Upgrade Required", "Sec-WebSocket-Version must be 13.", down);
  }
  const std::string key = request->header("sec-websocket-key").value_or("");
  if (!request->is_http_1_1 || !request->header("host") || !is_key(key)) {
    return reject("400 Bad Request",
                  "An upgrade needs HTTP/1.1, a Host, and a Sec-WebSocket-Key of 16 bytes.", down);
  }
  // Browsers always send an origin. Other programs could send any, so they need none, and some
  // libraries send their target. A page can do that too, by DNS rebinding, but cannot hide its
  // browser.
  const auto origin = request->header("origin");
  const bool is_browser = request->header("user-agent").value_or("").starts_with("Mozilla/");
  if (origin && !origins.allows(*origin) &&
      (is_browser || !names_own_target(*origin, *request->header("host")))) {
    return reject("403 Forbidden",
                  fmt::format("Pages from {} may not connect. The server's --allow-origin lists "
                              "those that may.",
                              printable(*origin)),
                  down);
  }
  append(down, fmt::format("HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n"
                           "Connection: Upgrade\r\nSec-WebSocket-Accept: {}\r\n\r\n",
                           answer_to_key(key)));
  return {};
}

class ServerUpgrade final : public Layer {
 public:
  ServerUpgrade(const Origins& origins, std::string* forwarded_for)
      : origins_(origins), forwarded_for_(forwarded_for) {}

  Result<> receive(ByteView bytes, Bytes& up, Bytes& down) override {
    if (bytes.empty()) return {};
    if (!has_opened() && head_.is_empty()) is_raw_ = bytes.front() != 'G';
    if (is_raw_) {
      append(up, bytes);
      return {};
    }
    if (!frames_) TROUPE_TRY(read_request(bytes, down));
    return frames_ ? frames_->receive(bytes, up, down) : Result<>();
  }

  bool has_opened() const override { return is_raw_ || frames_; }

  void send(ByteView bytes, Bytes& down) override {
    if (frames_) return frames_->send(bytes, down);
    append(down, bytes);
  }

  void close(Bytes& down) override {
    if (frames_) frames_->close(down);
  }

 private:
  Result<> read_request(ByteView& bytes, Bytes& down) {
    const bool whole = head_.take(bytes);
    if (!head_.may_start_with("GET ")) return answer(std::nullopt, origins_, down);
    if (whole) {
      const std::optional<HttpHead> request = head_.parse(HttpKind::request);
      TROUPE_TRY(answer(request, origins_, down));
      if (forwarded_for_ != nullptr)
        *forwarded_for_ = request->header("x-forwarded-for").value_or("");
      frames_ = websocket_frames(Role::server);
    } else if (head_.is_full()) {
      return reject("431 Request Header Fields Too Large",
                    fmt::format("The request's head is over {} bytes.", max_head_bytes), down);
    }
    return {};
  }

  const Origins& origins_;
  std::string* forwarded_for_;
  HeadReader head_;
  std::unique_ptr<Layer> frames_;
  bool is_raw_ = false;
};

class ClientUpgrade final : public Layer {
 public:
  explicit ClientUpgrade(const Address& address)
      : key_(new_key()),
        request_(fmt::format("GET {} HTTP/1.1\r\nHost: {}\r\nUpgrade: websocket\r\n"
                             "Connection: Upgrade\r\nSec-WebSocket-Key: {}\r\n"
                             "Sec-WebSocket-Version: 13\r\n\r\n",
                             address.path, to_string(address.endpoint), key_)) {}

  Result<> receive(ByteView bytes, Bytes& up, Bytes& down) override {
    append(down, std::exchange(request_, {}));
    if (!frames_) TROUPE_TRY(read_response(bytes));
    return frames_ ? frames_->receive(bytes, up, down) : Result<>();
  }

  bool has_opened() const override { return frames_ != nullptr; }
  void send(ByteView bytes, Bytes& down) override { frames_->send(bytes, down); }

  void close(Bytes& down) override {
    if (frames_) frames_->close(down);
  }

 private:
  Result<> read_response(ByteView& bytes) {
    const bool whole = head_.take(bytes);
    // http-parser itself looks no further than "HT".
    const bool is_http = head_.may_start_with("HTTP/");
    if (is_http && !whole && !head_.is_full()) return {};
    const auto response = is_http ? head_.parse(HttpKind::response) : std::nullopt;
    if (!response) return refuse(Error::disconnected, "its answer to the upgrade is not HTTP");
    if (response->status != 101) {
      return refuse(Error::disconnected, "it answered the upgrade with HTTP {}", response->status);
    }
    if (!is_upgrade(*response) || response->header("sec-websocket-accept") != answer_to_key(key_) ||
        response->header("sec-websocket-extensions") ||
        response->header("sec-websocket-protocol")) {
      return refuse(Error::disconnected, "its answer to the upgrade does not match the request");
    }
    frames_ = websocket_frames(Role::client);
    return {};
  }

  std::string key_;
  std::string request_;  // until it is sent
  HeadReader head_;
  std::unique_ptr<Layer> frames_;
};

}  // namespace

std::unique_ptr<Layer> raw_or_websocket_server(const Origins& origins, std::string* forwarded_for) {
  return std::make_unique<ServerUpgrade>(origins, forwarded_for);
}

std::unique_ptr<Layer> websocket_client(const Address& address) {
  return std::make_unique<ClientUpgrade>(address);
}

}  // namespace troupe::net
