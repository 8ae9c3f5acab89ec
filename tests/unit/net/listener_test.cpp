#include <malloc.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <deque>
#include <fstream>

#include "shared/net/descriptors.h"
#include "shared/net/handshake_limits.h"
#include "tests/unit/net/rig.h"

namespace troupe::test {
namespace {

using std::chrono::steady_clock;

bool has_ipv6_loopback() {
  return listen({.endpoint = {"::1", 0}}).has_value();
}

TEST(Endpoint, ReadsWhatItPrints) {
  for (const char* text : {"127.0.0.1:7450", "[::]:0", "[fe80::1%lo]:1", "game.example:65535"}) {
    EXPECT_EQ(to_string(must(parse_endpoint(text))), text);
  }
  EXPECT_EQ(must(parse_endpoint("[::1]:80")), (Endpoint{"::1", 80}));
}

TEST(Endpoint, RefusalSaysWhichPartIsWrong) {
  for (const char* text : {"", "host", "7450", ":1", "::1:80", "[::1]", "[host]:1", "a b:1"}) {
    EXPECT_THAT(parse_endpoint(text), IsRefused(Error::bad_request, "HOST:PORT")) << text;
  }
  for (const char* text : {"a:", "a:65536", "a:-1", "a:+1", "a:80x", "a: 80"}) {
    EXPECT_THAT(parse_endpoint(text), IsRefused(Error::bad_request, "0 to 65535")) << text;
  }
}

TEST(Listener, RefusesAPortInUseButTakesOneJustLeft) {
  Rig rig;
  const Endpoint endpoint = rig.listener->endpoint();
  const RawClient client(rig.port());
  rig.send_all(client, "hi");
  rig.await_open();
  EXPECT_THAT(listen({.endpoint = endpoint}),
              IsRefused(Error::bad_request, to_string(endpoint) + ": Address already in use"));
  rig.listener.reset();
  EXPECT_THAT(listen({.endpoint = endpoint}), IsOk());
}

TEST(Listener, ListensOnAName) {
  EXPECT_TRUE(Rig({.endpoint = {"localhost", 0}}).listener->is_loopback());
}

TEST(Listener, AnyAddressTakesBothFamiliesAndReportsIpv4AsSuch) {
  Rig rig({.endpoint = {"::", 0}});
  EXPECT_FALSE(rig.listener->is_loopback());
  const RawClient over_ipv4(rig.port());
  rig.send_all(over_ipv4, "hi");
  const Peer peer = rig.seen[rig.await_open()].peer;
  EXPECT_EQ(peer.address, "127.0.0.1");
  EXPECT_TRUE(peer.loopback);

  if (!has_ipv6_loopback()) GTEST_SKIP() << "no IPv6 here";
  const auto over_ipv6 = rig.connect("ws", {}, "[::1]");
  EXPECT_EQ(rig.seen[rig.await_open()].peer.address, "::1");
}

TEST(Listener, SilentAndStalledConnectionsAreClosedUnannounced) {
  Rig rig({.handshake_ms = 200});
  const auto start = steady_clock::now();
  RawClient silent(rig.port());
  RawClient stalled(rig.port());
  RawClient prompt(rig.port());
  stalled.offer("GET / HTTP/1.1\r\nHo");
  prompt.offer("hi");
  ASSERT_TRUE(rig.until([&] { return silent.has_ended() && stalled.has_ended(); }));
  EXPECT_GE(ms_since(start), 200);
  EXPECT_FALSE(prompt.has_ended());
  EXPECT_EQ(rig.seen.size(), 1);
  EXPECT_EQ(rig.listener->counts().handshakes_timed_out, 2);
}

TEST(Listener, HandshakesPastTheLimitAreClosedUntilOneFinishes) {
  Rig rig({.handshake_ms = 60'000, .max_handshakes = 2, .max_handshakes_per_address = 1});
  RawClient first(rig.port());
  RawClient second(rig.port());
  RawClient third(rig.port());
  ASSERT_TRUE(rig.until([&] { return third.has_ended(); }));
  EXPECT_FALSE(second.has_ended()) << "loopback is exempt from the limit for an address";
  EXPECT_EQ(rig.listener->counts().handshakes_over_limit, 1);

  first.offer("hi");
  rig.await_open();
  const RawClient fourth(rig.port());
  fourth.offer("again");
  EXPECT_EQ(rig.seen[rig.await_open()].data, "again");
}

TEST(HandshakeLimits, CountsEachAddressApart) {
  net::HandshakeLimits limits(10, 2);
  const Peer crowded{"192.0.2.1"};
  EXPECT_TRUE(limits.admit(crowded));
  EXPECT_TRUE(limits.admit(crowded));
  EXPECT_FALSE(limits.admit(crowded));
  EXPECT_TRUE(limits.admit({"192.0.2.2"}));
  limits.release(crowded);
  EXPECT_TRUE(limits.admit(crowded));
}

TEST(Listener, OnePollReadsAtMost64KiBOfAConnection) {
  Rig rig;
  const RawClient client(rig.port());
  const std::string sent = pattern(client.offer(pattern(1 << 20)));
  ASSERT_GT(sent.size(), 65536);
  rig.poll();
  const Rig::Seen& seen = rig.seen[rig.await_open()];
  size_t before = 0;
  EXPECT_TRUE(rig.until([&] {
    EXPECT_LE(seen.data.size() - std::exchange(before, seen.data.size()), 65536);
    return seen.data == sent;
  }));
}

TEST(Listener, OnePollServesThousandsThatHoldLittleMemory) {
  size_t backlog = 0;
  std::ifstream("/proc/sys/net/core/somaxconn") >> backlog;
  const size_t count = std::min<size_t>({3000, backlog, (raise_descriptor_limit() - 100) / 2});
  Rig rig;
  std::deque<RawClient> clients;
  for (size_t i = 0; i < count; ++i) clients.emplace_back(rig.port()).offer("a");
  const size_t heap_before = mallinfo2().uordblks;
  usleep(100'000);  // A busy kernel may deliver on loopback a little later.
  rig.poll();
  ASSERT_EQ(rig.seen.size(), count);

  for (const RawClient& client : clients) client.offer("b");
  usleep(100'000);
  rig.poll();
  for (const auto& [id, seen] : rig.seen) {
    ASSERT_EQ(seen.data, "ab");
    rig.listener->send(id, bytes_of(pattern(2000)));
  }
  EXPECT_LT((mallinfo2().uordblks - heap_before) / count, 1500);
}

TEST(Listener, AClientThatStopsReadingShowsInUnsentBytes) {
  Rig rig;
  RawClient client(rig.port());
  client.offer("hi");
  const ConnectionId id = rig.await_open();
  const std::string sent = pattern(1 << 20);
  for (size_t at = 0; at < sent.size(); at += 4096) {
    rig.listener->send(id, bytes_of(sent).subspan(at, 4096));
  }
  rig.run_for(20);
  EXPECT_GT(rig.listener->unsent_bytes(id), 600'000);
  EXPECT_TRUE(rig.until([&] { return client.read() == sent; }));
  EXPECT_EQ(rig.listener->unsent_bytes(id), 0);
}

TEST(Listener, CloseDeliversTheLastMessageOverUnreadInput) {
  Rig rig;
  RawClient client(rig.port());
  client.offer("hi");
  const ConnectionId id = rig.await_open();
  client.offer(pattern(100'000));
  const std::string last = pattern(400'000);
  rig.listener->send(id, bytes_of(last));
  rig.listener->close(id);
  rig.listener->send(id, bytes_of("too late"));
  ASSERT_TRUE(rig.until([&] { return client.has_ended(); }));
  EXPECT_TRUE(client.read() == last);
  EXPECT_FALSE(client.was_reset());
  EXPECT_EQ(rig.seen[id].data, "hi");
  EXPECT_FALSE(rig.seen[id].closed);
}

TEST(Listener, CloseGivesUpOnAClientThatNeverReads) {
  Rig rig;
  const RawClient client(rig.port());
  client.offer("hi");
  const ConnectionId id = rig.await_open();
  rig.listener->send(id, bytes_of(pattern(1 << 20)));
  const auto start = steady_clock::now();
  rig.listener->close(id);
  rig.listener->drain(60'000);
  EXPECT_THAT(ms_since(start), testing::AllOf(testing::Ge(1000), testing::Lt(20'000)));
  EXPECT_EQ(rig.listener->counts().sockets, 0);
  EXPECT_THROW(RawClient{rig.port()}, std::system_error);
}

TEST(Listener, DrainKeepsToItsTimeAndLeavesOpenConnectionsWorking) {
  Rig rig;
  const RawClient closed(rig.port());
  closed.offer("hi");
  rig.listener->close(rig.await_open());
  const RawClient open(rig.port());
  open.offer("a");
  const ConnectionId id = rig.await_open();
  open.offer("b");
  rig.listener->drain(20);
  EXPECT_EQ(rig.listener->counts().sockets, 2);
  EXPECT_TRUE(rig.until([&] { return rig.seen[id].data == "ab"; }));
}

TEST(Listener, SendingToAResetConnectionIsHarmless) {
  Rig rig;
  RawClient client(rig.port());
  client.offer("hi");
  const ConnectionId id = rig.await_open();
  client.reset();
  for (int i = 0; i < 3; ++i) rig.listener->send(id, bytes_of("anybody there?"));
  ASSERT_TRUE(rig.until([&] { return rig.seen[id].closed; }));
  rig.listener->send(id, bytes_of("no"));
  rig.listener->close(id);
  EXPECT_EQ(rig.listener->unsent_bytes(id), 0);
  EXPECT_EQ(rig.listener->counts().sockets, 0);
}

TEST(Listener, WaitsOutALackOfDescriptors) {
  Rig rig;
  const RawClient earlier(rig.port());
  earlier.offer("hi");
  rig.await_open();
  const RawClient client(rig.port());
  client.offer("patient");

  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const int lowest_free = dup(client.fd());
  close(lowest_free);
  const rlimit none{static_cast<rlim_t>(lowest_free), usual.rlim_max};
  const auto start = steady_clock::now();
  setrlimit(RLIMIT_NOFILE, &none);
  for (int i = 0; i < 100; ++i) rig.poll();
  setrlimit(RLIMIT_NOFILE, &usual);

  EXPECT_GE(rig.listener->counts().accepts_failed, 1);
  EXPECT_LE(rig.listener->counts().accepts_failed, 1 + ms_since(start) / 100);
  EXPECT_EQ(rig.seen[rig.await_open()].data, "patient");
}

}  // namespace
}  // namespace troupe::test
