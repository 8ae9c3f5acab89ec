#include <fcntl.h>
#include <openssl/ssl.h>
#include <unistd.h>

#include <array>
#include <deque>
#include <thread>

#include "shared/net/tls.h"
#include "tests/unit/net/rig.h"

namespace troupe::test {
namespace {

using std::chrono::steady_clock;
using testing::HasSubstr;

ListenOptions with_tls(const TlsFiles& files) {
  return {.tls_cert_file = files.certificate, .tls_key_file = files.key, .handshake_ms = 60'000};
}

class EveryScheme : public testing::TestWithParam<std::string> {
 public:
  std::unique_ptr<Stream> connect(StreamOptions options = {}) {
    options.ca_file = files.authority;
    options.connect_timeout_ms = 60'000;
    return rig.connect(GetParam(), options);
  }

  ConnectionId greet(Stream& stream) {
    must(stream.send(bytes_of("hi")));
    const ConnectionId id = rig.await_open();
    EXPECT_TRUE(rig.until([&] { return rig.seen[id].data == "hi"; }));
    return id;
  }

  TempDir folder;
  TlsFiles files = write_tls_files(folder.path());
  Rig rig{GetParam() == "tls" || GetParam() == "wss" ? with_tls(files) : ListenOptions()};
};

INSTANTIATE_TEST_SUITE_P(Stream, EveryScheme, testing::Values("tcp", "tls", "ws", "wss"),
                         [](const auto& scheme) { return scheme.param; });

TEST_P(EveryScheme, CarriesAMegabyteBothWaysAtOnce) {
  const auto stream = connect();
  const std::string sent = pattern(1 << 20);
  EXPECT_EQ(stream->state(), StreamState::connecting);
  must(stream->send(bytes_of(sent)));
  const ConnectionId id = rig.await_open();
  rig.listener->send(id, bytes_of(sent));
  EXPECT_TRUE(rig.receive(*stream, sent.size()) == sent);
  EXPECT_TRUE(rig.until([&] { return rig.seen[id].data == sent; }));
  EXPECT_EQ(stream->state(), StreamState::open);
  EXPECT_EQ(stream->unsent_bytes(), 0);
}

TEST_P(EveryScheme, TheServersLastWordsOutlastTheEnd) {
  const auto stream = connect();
  const ConnectionId id = greet(*stream);
  rig.listener->send(id, bytes_of("replaced"));
  rig.listener->close(id);
  must(stream->send(bytes_of("unaware")));
  EXPECT_EQ(rig.await_failure(*stream),
            fmt::format("Lost the connection to {}://127.0.0.1:{}: the other end closed the "
                        "connection.",
                        GetParam(), rig.port()));
  EXPECT_EQ(rig.receive(*stream, 8), "replaced");
  EXPECT_THAT(stream->send(bytes_of("more")), IsRefused(Error::disconnected, "Lost"));
  EXPECT_TRUE(rig.until([&] { return rig.listener->counts().sockets == 0; }));
}

TEST_P(EveryScheme, CloseDeliversWhatWasSentWhileConnecting) {
  const auto stream = connect();
  must(stream->send(bytes_of("quit")));
  stream->close();
  EXPECT_THAT(stream->send(bytes_of("more")), IsRefused(Error::disconnected));
  const ConnectionId id = rig.await_open();
  ASSERT_TRUE(
      rig.until([&] { return rig.seen[id].closed && stream->state() == StreamState::closed; }));
  EXPECT_EQ(rig.seen[id].data, "quit");
  EXPECT_EQ(stream->failure(), "");
}

TEST_P(EveryScheme, DestroyingAStreamEndsItsConnection) {
  auto stream = connect();
  const ConnectionId id = greet(*stream);
  stream.reset();
  EXPECT_TRUE(rig.until([&] { return rig.seen[id].closed; }));
}

TEST_P(EveryScheme, ManyShareOneLoopWithoutMixing) {
  std::vector<std::unique_ptr<Stream>> streams;
  for (int i = 0; i < 100; ++i) {
    must(streams.emplace_back(connect())->send(bytes_of(fmt::format("{:03}", i))));
  }
  ASSERT_TRUE(rig.until([&] {
    return std::count_if(rig.seen.begin(), rig.seen.end(),
                         [](const auto& entry) { return entry.second.data.size() == 3; }) == 100;
  }));
  for (const auto& [id, seen] : rig.seen) rig.listener->send(id, bytes_of(seen.data));
  for (int i = 0; i < 100; ++i) EXPECT_EQ(rig.receive(*streams[i], 3), fmt::format("{:03}", i));
}

TEST_P(EveryScheme, BytesNotTakenHoldTheServerBack) {
  const auto stream = connect({.max_received_bytes = 1000});
  const ConnectionId id = greet(*stream);
  const std::string sent = pattern(1 << 20);
  rig.listener->send(id, bytes_of(sent));
  rig.run_for(100);
  const size_t taken = stream->take_received().size();
  EXPECT_LT(taken, 100'000);
  EXPECT_TRUE(rig.receive(*stream, sent.size() - taken) == sent.substr(taken));
}

TEST(Stream, ASendPastTheBoundIsRefusedWhole) {
  Rig rig;
  const auto stream = rig.connect("tcp", {.max_unsent_bytes = 8});
  must(stream->send(bytes_of("12345")));
  EXPECT_THAT(stream->send(bytes_of("6789")), IsRefused(Error::too_slow, "the limit is 8"));
  must(stream->send(bytes_of("abc")));
  EXPECT_EQ(rig.seen[rig.await_open()].data, "12345abc");
}

TEST(Stream, AMalformedAddressIsRefused) {
  for (const char* address :
       {"localhost", "http://localhost:1", "tcp://localhost:1/path", "ws://localhost:1/a b"}) {
    EXPECT_THAT(make_stream_loop()->connect(address, {}), IsRefused(Error::bad_request)) << address;
  }
}

TEST(Stream, SaysWhenNobodyListens) {
  Rig rig;
  rig.listener->drain(0);
  const std::string address = fmt::format("127.0.0.1:{}", rig.port());
  EXPECT_EQ(rig.await_failure(*must(rig.loop->connect(address, {}))),
            "Cannot connect to " + address + ": Connection refused.");
}

TEST(Stream, ALongWaitEndsWhenTheConnectTimesOut) {
  Rig unpolled;
  const auto stream = unpolled.connect("ws", {.connect_timeout_ms = 100});
  const auto start = steady_clock::now();
  while (stream->state() == StreamState::connecting) unpolled.loop->wait(60'000);
  EXPECT_LT(ms_since(start), 30'000);
  EXPECT_THAT(stream->failure(), HasSubstr("no answer in 100 ms"));
}

TEST(Stream, MayBeDestroyedWhileConnectingOrAfterItsLoop) {
  Rig rig;
  rig.connect("tcp", {}, "localhost").reset();
  rig.connect("tcp").reset();
  const auto survivor = rig.connect("ws", {}, "localhost");
  ASSERT_TRUE(rig.until([&] { return survivor->state() == StreamState::open; }));
  rig.loop = make_stream_loop();
  must(survivor->send(bytes_of("hi")));
  const ConnectionId id = rig.await_open();
  EXPECT_TRUE(rig.until([&] { return rig.seen[id].data == "hi"; }));
}

TEST(StreamLoop, WakesForAPipeAndLeavesItBlocking) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const auto loop = make_stream_loop();
  const auto start = steady_clock::now();
  EXPECT_FALSE(loop->wait(30, ends[0]));
  EXPECT_GE(ms_since(start), 30);

  const std::jthread writer([&] {
    usleep(30'000);
    close(ends[1]);
  });
  EXPECT_TRUE(loop->wait(60'000, ends[0]));
  EXPECT_LT(ms_since(start), 30'000);
  EXPECT_EQ(fcntl(ends[0], F_GETFL) & O_NONBLOCK, 0);
  close(ends[0]);
}

TEST(StreamLoop, FilesAreAlwaysReadyAndDoNotStarveStreams) {
  const TempDir folder;
  write_file(folder / "script", "who\n");
  for (const std::string& path : {(folder / "script").string(), std::string("/dev/null")}) {
    Rig rig;
    const auto stream = rig.connect("tcp");
    const int fd = open(path.c_str(), O_RDONLY);
    while (stream->state() == StreamState::connecting) ASSERT_TRUE(rig.loop->wait(60'000, fd));
    EXPECT_EQ(stream->state(), StreamState::open);
    close(fd);
  }
}

class Tls : public testing::Test {
 public:
  // Empty if it connects.
  static std::string failure_of(const TlsFiles& served, const StreamOptions& options,
                                std::string_view host = "127.0.0.1") {
    Rig rig(with_tls(served));
    const auto stream = rig.connect("tls", options, host);
    rig.until([&] { return stream->state() != StreamState::connecting; });
    return stream->failure();
  }

  TempDir folder;
  TlsFiles files = write_tls_files(folder / "good");
};

TEST_F(Tls, TheCertificateIsCheckedUnlessThatIsTurnedOff) {
  EXPECT_EQ(failure_of(files, {.ca_file = files.authority}, "localhost"), "");
  EXPECT_THAT(failure_of(files, {}), HasSubstr("its certificate was refused"));
  EXPECT_EQ(failure_of(files, {.verify_tls = false}), "");

  const TlsFiles other = write_tls_files(folder / "other", {.names = "DNS:other.example"});
  EXPECT_THAT(failure_of(files, {.ca_file = other.authority}), HasSubstr("was refused"));
  EXPECT_THAT(failure_of(other, {.ca_file = other.authority}), HasSubstr("IP address mismatch"));
  EXPECT_THAT(failure_of(other, {.ca_file = other.authority}, "localhost"),
              HasSubstr("hostname mismatch"));

  const TlsFiles old = write_tls_files(folder / "old", {.expired = true});
  EXPECT_THAT(failure_of(old, {.ca_file = old.authority}), HasSubstr("expired"));
}

TEST_F(Tls, TheClientNamesTheHostButNeverAnAddress) {
  const auto hello_for = [](const std::string& host) {
    net::Bytes up;
    net::Bytes down;
    must(net::client_tls(must(net::client_tls_context("", false)), host)->receive({}, up, down));
    return std::string(down.begin(), down.end());
  };
  EXPECT_THAT(hello_for("game.example"), HasSubstr("game.example"));
  EXPECT_THAT(hello_for("127.0.0.1"), testing::Not(HasSubstr("127.0.0.1")));
}

TEST_F(Tls, VersionsBefore12AreRefused) {
  const auto opens_with = [&](int version) {
    const net::TlsContext context = must(net::client_tls_context("", false));
    SSL_CTX_set_security_level(context.get(), 0);
    SSL_CTX_set_min_proto_version(context.get(), version);
    SSL_CTX_set_max_proto_version(context.get(), version);
    const auto client = net::client_tls(context, "localhost");
    const auto server =
        net::server_tls(must(net::server_tls_context(files.certificate, files.key)));
    net::Bytes up;
    net::Bytes to_client;
    for (int flight = 0; flight < 3; ++flight) {
      net::Bytes to_server;
      must(client->receive(std::exchange(to_client, {}), up, to_server));
      if (!server->receive(to_server, up, to_client)) return false;
    }
    return client->has_opened() && server->has_opened();
  };
  EXPECT_FALSE(opens_with(TLS1_1_VERSION));
  EXPECT_TRUE(opens_with(TLS1_2_VERSION));
  EXPECT_TRUE(opens_with(TLS1_3_VERSION));
}

TEST_F(Tls, APlainClientNeverOpensOnATlsPort) {
  Rig rig(with_tls(files));
  EXPECT_THAT(rig.await_failure(*rig.connect("ws")), HasSubstr("wss://"));
  const auto raw = rig.connect("tcp");
  must(raw->send(bytes_of("a login in the clear")));
  EXPECT_THAT(rig.await_failure(*raw), HasSubstr("tls://"));
  EXPECT_TRUE(rig.receive(*raw, 1).empty());
  EXPECT_TRUE(rig.seen.empty());
}

TEST_F(Tls, AClientSaysWhenThePortIsPlain) {
  Rig rig;
  const auto stream = rig.connect("tls", {.verify_tls = false});
  rig.listener->send(rig.await_open(), bytes_of("not a packet that I know"));
  EXPECT_THAT(rig.await_failure(*stream), HasSubstr("does not speak TLS"));
}

TEST_F(Tls, AStalledHandshakeTimesOut) {
  Rig rig({.tls_cert_file = files.certificate, .tls_key_file = files.key, .handshake_ms = 100});
  RawClient client(rig.port());
  client.offer("\x16\x03\x01");
  EXPECT_TRUE(rig.until([&] { return client.has_ended(); }));
  EXPECT_EQ(rig.listener->counts().handshakes_timed_out, 1);
}

TEST_F(Tls, ACrowdOfHandshakesIsSpreadOverPolls) {
  const net::TlsContext context = must(net::client_tls_context("", false));
  net::Bytes up;
  net::Bytes hello;
  must(net::client_tls(context, "localhost")->receive({}, up, hello));
  Rig rig(with_tls(files));
  std::deque<RawClient> crowd;
  for (int i = 0; i < 400; ++i) {
    crowd.emplace_back(rig.port()).offer(std::string(hello.begin(), hello.end()));
  }
  const auto answered = [&] {
    return std::count_if(crowd.begin(), crowd.end(),
                         [](RawClient& client) { return !client.read().empty(); });
  };
  rig.poll();
  EXPECT_LT(answered(), 400);
  EXPECT_TRUE(rig.until([&] { return answered() == 400; }));
}

TEST_F(Tls, UnusableFilesAreRefusedByName) {
  const auto serve = [](const std::string& certificate, const std::string& key) {
    return listen(
        {.endpoint = {"127.0.0.1", 0}, .tls_cert_file = certificate, .tls_key_file = key});
  };
  const std::string missing = folder / "missing";
  EXPECT_THAT(serve(files.certificate, ""), IsRefused(Error::bad_request, "both"));
  EXPECT_THAT(serve(missing, files.key), IsRefused(Error::bad_request, "missing: No such file"));
  EXPECT_THAT(serve(files.certificate, files.authority),
              IsRefused(Error::bad_request, files.authority));
  for (const KeyKind kind : {KeyKind::p256, KeyKind::ed25519}) {
    EXPECT_THAT(serve(files.certificate, write_key_pair(folder / "stray", kind).private_key),
                IsRefused(Error::bad_request, "does not belong"));
  }
  EXPECT_THAT(make_stream_loop()->connect("tls://localhost:1", {.ca_file = missing}),
              IsRefused(Error::bad_request, missing));
}

}  // namespace
}  // namespace troupe::test
