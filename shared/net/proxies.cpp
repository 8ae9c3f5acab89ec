#include "shared/net/proxies.h"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "shared/core/utf8.h"
#include "shared/net/endpoint.h"
#include "shared/net/reactor.h"

namespace troupe::net {
namespace {

using namespace std::string_view_literals;
using Address16 = std::array<uint8_t, 16>;

// From HAProxy's specification.
constexpr std::string_view text_mark = "PROXY ";
constexpr size_t max_text_header_bytes = 107;
constexpr std::string_view binary_mark = "\r\n\r\n\0\r\nQUIT\n"sv;
constexpr size_t binary_head_bytes = 16;
// It allows 64 KiB, but the extras of real proxies come to a few hundred bytes.
constexpr size_t max_binary_header_bytes = 4096;

std::optional<Address16> address_bytes(const std::string& text) {
  // An IPv4 address is mapped into IPv6.
  Address16 bytes{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
  const bool is_address = inet_pton(AF_INET, text.c_str(), &bytes[12]) == 1 ||
                          inet_pton(AF_INET6, text.c_str(), bytes.data()) == 1;
  return is_address && text.find('\0') == std::string::npos ? std::optional(bytes) : std::nullopt;
}

// Some proxies add the port.
std::optional<Peer> peer_in(std::string_view hop) {
  hop.remove_prefix(std::min(hop.find_first_not_of(" \t"), hop.size()));
  hop = hop.substr(0, hop.find_last_not_of(" \t") + 1);
  const Result<Endpoint> with_port = parse_endpoint(hop);
  const std::string host = with_port ? with_port->host : std::string(hop);
  return address_bytes(host) ? peer_at(host) : std::nullopt;
}

class ProxyProtocolReader final : public Layer {
 public:
  explicit ProxyProtocolReader(Forwarding& forwarding) : forwarding_(forwarding) {}

  Result<> receive(ByteView bytes, Bytes& up, Bytes& /*down*/) override {
    start_.append(bytes.begin(), bytes.end());
    const auto may_be = [&](std::string_view mark) {
      return start_.starts_with(mark) || mark.starts_with(start_);
    };
    Result<std::optional<size_t>> header_bytes = size_t{0};
    if (may_be(text_mark)) header_bytes = read_text();
    if (may_be(binary_mark)) header_bytes = read_binary();
    TROUPE_TRY(header_bytes);
    opened_ = header_bytes->has_value();
    if (opened_) append(up, std::string_view(start_).substr(**header_bytes));
    return {};
  }

  bool has_opened() const override { return opened_; }
  void send(ByteView bytes, Bytes& down) override { append(down, bytes); }
  void close(Bytes& /*down*/) override {}

 private:
  static Refused malformed() { return refuse(Error::bad_request, "its PROXY header is malformed"); }

  // These give nothing until the header is whole.
  Result<std::optional<size_t>> read_text() {
    const size_t end = std::string_view(start_).substr(0, max_text_header_bytes).find("\r\n");
    if (end == std::string::npos && start_.size() < max_text_header_bytes) return std::nullopt;
    if (end == std::string::npos) return malformed();
    std::string family;
    std::string source;
    std::istringstream(start_.substr(text_mark.size(), end - text_mark.size())) >> family >> source;
    if (family == "UNKNOWN") return end + 2;
    if ((family != "TCP4" && family != "TCP6") || !address_bytes(source)) return malformed();
    forwarding_.proxy_protocol = source;
    return end + 2;
  }

  Result<std::optional<size_t>> read_binary() {
    if (start_.size() < binary_head_bytes) return std::nullopt;
    const auto byte = [&](size_t at) { return size_t{static_cast<uint8_t>(start_[at])}; };
    const size_t size = binary_head_bytes + (byte(14) << 8 | byte(15));
    const bool is_own = byte(12) == 0x20;  // as a health check is
    if ((!is_own && byte(12) != 0x21) || size > max_binary_header_bytes) return malformed();
    if (start_.size() < size) return std::nullopt;
    const size_t family = byte(13) >> 4;
    if (is_own || (family != 1 && family != 2)) return size;
    if (size < binary_head_bytes + (family == 1 ? 12 : 36)) return malformed();
    std::array<char, INET6_ADDRSTRLEN> text{};
    inet_ntop(family == 1 ? AF_INET : AF_INET6, &start_[binary_head_bytes], text.data(),
              text.size());
    forwarding_.proxy_protocol = text.data();
    return size;
  }

  Forwarding& forwarding_;
  std::string start_;
  bool opened_ = false;
};

}  // namespace

std::unique_ptr<Layer> proxy_protocol_reader(Forwarding& forwarding) {
  return std::make_unique<ProxyProtocolReader>(forwarding);
}

Result<TrustedProxies> TrustedProxies::parse(const std::vector<std::string>& ranges) {
  TrustedProxies proxies;
  for (const std::string& text : ranges) {
    const size_t slash = std::min(text.find('/'), text.size());
    const std::optional<Address16> address = address_bytes(text.substr(0, slash));
    const size_t most = text.find(':') == std::string::npos ? 32 : 128;
    size_t bits = most;
    const char* end = text.data() + text.size();
    const bool has_bits =
        slash == text.size() ||
        (slash + 1 < text.size() && std::from_chars(&text[slash + 1], end, bits).ptr == end);
    if (!address || !has_bits || bits > most || text.size() - slash > 4) {
      return refuse(Error::bad_request,
                    "The trusted proxy \"{}\" is not a range such as 10.0.0.0/8 or fd00::/8.",
                    printable(text));
    }
    proxies.ranges_.push_back({*address, 128 - most + bits});
  }
  return proxies;
}

bool TrustedProxies::contains(const std::string& address) const {
  const std::optional<Address16> bytes = ranges_.empty() ? std::nullopt : address_bytes(address);
  if (!bytes) return false;
  return std::any_of(ranges_.begin(), ranges_.end(), [&](const Range& range) {
    for (size_t bit = 0; bit < range.bits; ++bit) {
      if (((bytes->at(bit / 8) ^ range.address.at(bit / 8)) & (0x80 >> bit % 8)) != 0) return false;
    }
    return true;
  });
}

Peer TrustedProxies::client_of(Peer proxy, const Forwarding& forwarding) const {
  Peer peer = peer_in(forwarding.proxy_protocol).value_or(std::move(proxy));
  for (std::string_view rest = forwarding.forwarded_for; !rest.empty() && contains(peer.address);) {
    const size_t comma = rest.rfind(',');
    const std::optional<Peer> earlier = peer_in(rest.substr(comma + 1));
    if (!earlier) break;
    peer = *earlier;
    rest = rest.substr(0, comma == std::string_view::npos ? 0 : comma);
  }
  return peer;
}

}  // namespace troupe::net
