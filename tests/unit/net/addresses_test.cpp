#include <dlfcn.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

#include "shared/net/handshake_limits.h"
#include "shared/net/reactor.h"
#include "tests/unit/net/rig.h"

// Gives one name two addresses, as its DNS records would.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
extern "C" int getaddrinfo(const char* name, const char* service, const addrinfo* hints,
                           addrinfo** found) {
  const auto real = reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"));
  if (name == nullptr || std::strcmp(name, "both.test") != 0)
    return real(name, service, hints, found);
  const int failed = real("::1", service, hints, found);
  return failed != 0 ? failed : real("127.0.0.1", service, hints, &(*found)->ai_next);
}

namespace troupe::test {
namespace {

TEST(Dialing, FallsBackToIpv4WhenIpv6PacketsVanish) {
  const auto listener = must(listen({.endpoint = {"127.0.0.1", 0}}));
  const uint16_t port = listener->endpoint().port;
  // A socket whose backlog is full answers no further connection.
  sockaddr_in6 address{
      .sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = in6addr_loopback};
  const auto* raw = reinterpret_cast<const sockaddr*>(&address);
  const int deaf = socket(AF_INET6, SOCK_STREAM, 0);
  if (bind(deaf, raw, sizeof address) != 0) GTEST_SKIP() << "there is no IPv6 loopback";
  const int filler = socket(AF_INET6, SOCK_STREAM, 0);
  ASSERT_EQ(::listen(deaf, 0), 0);
  ASSERT_EQ(connect(filler, raw, sizeof address), 0);

  const std::unique_ptr<StreamLoop> loop = make_stream_loop();
  const auto stream = must(loop->connect(fmt::format("both.test:{}", port), {}));
  while (stream->state() == StreamState::connecting) loop->wait(100);
  EXPECT_EQ(stream->state(), StreamState::open) << stream->failure();
  close(filler);
  close(deaf);
}

TEST(Addresses, OfOneIpv6SubscriberCountAsOne) {
  EXPECT_EQ(net::peer_at("2001:db8:1:2:3:4:5:6").value().network(), "2001:db8:1:2::/64");
  EXPECT_EQ(net::peer_at("::ffff:192.0.2.1").value().network(), "192.0.2.1");
  net::HandshakeLimits limits(10, 1);
  EXPECT_TRUE(limits.admit(net::peer_at("2001:db8:1:2::1").value()));
  EXPECT_FALSE(limits.admit(net::peer_at("2001:db8:1:2::2").value()));
  EXPECT_TRUE(limits.admit(net::peer_at("2001:db8:1:3::1").value()));
}

}  // namespace
}  // namespace troupe::test
