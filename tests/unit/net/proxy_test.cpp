#include "tests/support/proxy/proxy.h"

#include "tests/unit/net/rig.h"

namespace troupe::test {
namespace {

using std::chrono::steady_clock;

struct Proxied {
  explicit Proxied(const ProxyOptions& options = {}) : proxy(rig.port(), options) {
    must(stream->send(bytes_of("hi")));
    id = rig.await_open();
  }

  Rig rig;
  Proxy proxy;
  std::unique_ptr<Stream> stream = must(rig.loop->connect(proxy.address(), {}));
  ConnectionId id;
};

TEST(Proxy, DelaysBothWaysKeepsOrderAndRecords) {
  const auto start = steady_clock::now();
  Proxied link({.delay_ms = 50, .jitter_ms = 30});
  link.rig.listener->send(link.id, bytes_of("!"));
  EXPECT_EQ(link.rig.receive(*link.stream, 1), "!");
  EXPECT_GE(ms_since(start), 100);

  const std::string sent = pattern(50);
  for (const char byte : sent) {
    link.rig.listener->send(link.id, bytes_of({&byte, 1}));
    link.rig.run_for(1);
  }
  EXPECT_EQ(link.rig.receive(*link.stream, sent.size()), sent);
  const Recording recording = link.proxy.recordings().at(0);
  EXPECT_THAT(recording.to_server, testing::ElementsAre('h', 'i'));
  EXPECT_EQ(std::string(recording.to_client.begin(), recording.to_client.end()), "!" + sent);
}

TEST(Proxy, CapsBandwidth) {
  Proxied link({.bytes_per_second = 100'000});
  const auto start = steady_clock::now();
  link.rig.listener->send(link.id, bytes_of(pattern(20'000)));
  EXPECT_TRUE(link.rig.receive(*link.stream, 20'000) == pattern(20'000));
  EXPECT_GE(ms_since(start), 200);
}

TEST(Proxy, AStallBacksUpToTheSenderAndLosesNothing) {
  Proxied link;
  link.proxy.stall_to_client();
  const std::string sent = pattern(1 << 20);
  link.rig.listener->send(link.id, bytes_of(sent));
  must(link.stream->send(bytes_of("a")));
  EXPECT_TRUE(link.rig.until([&] { return link.rig.seen[link.id].data == "hia"; }));

  link.proxy.stall();
  must(link.stream->send(bytes_of("b")));
  link.rig.run_for(50);
  EXPECT_EQ(link.rig.seen[link.id].data, "hia");
  EXPECT_TRUE(link.stream->take_received().empty());
  EXPECT_GT(link.rig.listener->unsent_bytes(link.id), 600'000);

  link.proxy.resume();
  EXPECT_TRUE(link.rig.receive(*link.stream, sent.size()) == sent);
  EXPECT_TRUE(link.rig.until([&] { return link.rig.seen[link.id].data == "hiab"; }));
}

TEST(Proxy, PassesOnAnEndAfterTheBytesBeforeIt) {
  Proxied link({.delay_ms = 20});
  must(link.stream->send(bytes_of("bye")));
  link.stream.reset();
  EXPECT_TRUE(link.rig.until([&] { return link.rig.seen[link.id].closed; }));
  EXPECT_EQ(link.rig.seen[link.id].data, "hibye");
}

TEST(Proxy, ACutEndsBothSidesAndNewClientsGoToTheNewPort) {
  Proxied link;
  link.proxy.cut();
  EXPECT_NE(link.rig.await_failure(*link.stream), "");
  EXPECT_TRUE(link.rig.until([&] { return link.rig.seen[link.id].closed; }));

  Rig restarted;
  link.proxy.set_server_port(restarted.port());
  const RawClient client(link.proxy.port());
  client.offer("back");
  EXPECT_EQ(restarted.seen[restarted.await_open()].data, "back");
}

TEST(Proxy, CanKeepTheServerFromLearningThatAClientHasGone) {
  Proxied left({.hold_server_side = true});
  left.stream.reset();
  Proxied cut;
  cut.proxy.cut_client_side();
  EXPECT_NE(cut.rig.await_failure(*cut.stream), "");

  for (Proxied* link : {&left, &cut}) {
    for (int i = 0; i < 5; ++i) {
      link->rig.listener->send(link->id, bytes_of("frame"));
      link->rig.run_for(10);
    }
    EXPECT_FALSE(link->rig.seen[link->id].closed);
    link->proxy.cut();
    EXPECT_TRUE(link->rig.until([&] { return link->rig.seen[link->id].closed; }));
  }
}

}  // namespace
}  // namespace troupe::test
