#include "shared/net/endpoint.h"
#include "shared/net/proxies.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/layers.h"

namespace troupe::fuzz {
namespace {

struct Unwrapped {
  Passage passage;
  net::Forwarding forwarding;
};

// Once it has opened, a channel passes the rest by.
Unwrapped unwrap(std::span<const uint8_t> input, size_t read_bytes) {
  Unwrapped result;
  const auto reader = net::proxy_protocol_reader(result.forwarding);
  while (!input.empty() && !reader->has_opened() && result.passage.ending.empty()) {
    const auto piece = input.first(std::min(read_bytes, input.size()));
    input = input.subspan(piece.size());
    result.passage = pass(*reader, piece);
  }
  if (reader->has_opened()) net::append(result.passage.up, input);
  return result;
}

void check_proxy(std::span<const uint8_t> input) {
  Unwrapped whole = unwrap(input, SIZE_MAX);
  const Unwrapped trickled = unwrap(input, 1);
  TROUPE_ASSERT(whole.passage == trickled.passage &&
                whole.forwarding.proxy_protocol == trickled.forwarding.proxy_protocol);
  TROUPE_ASSERT(text_of(input).ends_with(text_of(whole.passage.up)));
  static const auto proxies = net::TrustedProxies::parse({"10.0.0.0/8", "fd00::/8"}).value();
  whole.forwarding.forwarded_for = text_of(whole.passage.up);
  TROUPE_ASSERT(net::is_ip_address(proxies.client_of({"10.0.0.1"}, whole.forwarding).address));
}

std::vector<Bytes> proxy_seeds() {
  using namespace std::string_literals;
  return {bytes_of("PROXY TCP4 10.1.2.3 10.0.0.1 4000 7450\r\n192.0.2.1, [fd00::1]:80"),
          bytes_of("PROXY TCP6 2001:db8::1 ::1 1 2\r\n"), bytes_of("PROXY UNKNOWN\r\nP"),
          bytes_of("\r\n\r\n\0\r\nQUIT\n\x21\x11\0\x0c\x0a\1\2\3\x0a\0\0\1\0\1\0\2::1"s),
          bytes_of("\r\n\r\n\0\r\nQUIT\n\x20\0\0\0"s)};
}

const Target proxy_target("proxy", proxy_seeds, check_proxy);

}  // namespace
}  // namespace troupe::fuzz
