#include "shared/net/websocket.h"

#include <malloc.h>

#include <deque>
#include <random>

#include "shared/net/upgrade.h"
#include "tests/unit/net/rig.h"

namespace troupe::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::StartsWith;

// The first byte of a frame.
constexpr uint8_t last = 0x80;
constexpr uint8_t continuation = 0;
constexpr uint8_t text = 1;
constexpr uint8_t binary = 2;
constexpr uint8_t goodbye = last | 8;
constexpr uint8_t ping = last | 9;
constexpr uint8_t pong = last | 10;

// The key is the example of RFC 6455, section 1.3.
std::string request(std::string_view more_headers = "") {
  return fmt::format(
      "GET /play HTTP/1.1\r\nHost: localhost\r\nupgrade: WebSocket\r\n"
      "Connection: keep-alive, Upgrade\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n"
      "Sec-WebSocket-Version: 13\r\n{}\r\n",
      more_headers);
}

std::string replaced(std::string in, std::string_view from, std::string_view to) {
  return in.replace(in.find(from), from.size(), to);
}

std::string header(uint8_t first, uint64_t size, bool masked) {
  const int extended = size < 126 ? 0 : size < 65536 ? 2 : 8;
  const uint64_t length = extended == 0 ? size : extended == 2 ? 126 : 127;
  std::string out{static_cast<char>(first), static_cast<char>(length | (masked ? 0x80 : 0))};
  for (int i = extended - 1; i >= 0; --i) out += static_cast<char>(size >> (8 * i));
  return out;
}

std::string unmasked(uint8_t first, const std::string& payload) {
  return header(first, payload.size(), false) + payload;
}

std::string frame(uint8_t first, std::string payload) {
  const std::string mask = "\x37\xfa\x21\x3d";
  for (size_t i = 0; i < payload.size(); ++i) {
    payload[i] = static_cast<char>(payload[i] ^ mask[i % 4]);
  }
  return header(first, payload.size(), true) + mask + payload;
}

std::string code(int number) {
  return {static_cast<char>(number >> 8), static_cast<char>(number)};
}

std::string response_to(Rig& rig, const std::string& sent) {
  RawClient client(rig.port());
  rig.send_all(client, sent);
  rig.until([&] { return client.has_ended() || client.read().starts_with("HTTP/1.1 101"); });
  return client.read();
}

// The status of an upgrade from a page.
std::string status_for(Rig& rig, std::string_view origin) {
  return response_to(rig, request(fmt::format("Origin: {}\r\n", origin))).substr(9, 3);
}

class WebSocket : public testing::Test {
 public:
  // What the server has sent since its answer to the upgrade.
  static std::string frames_to(RawClient& receiver) {
    const size_t end = receiver.read().find("\r\n\r\n");
    return end == std::string::npos ? "" : receiver.read().substr(end + 4);
  }

  ConnectionId upgrade() {
    client.offer(request());
    return rig.await_open();
  }

  std::string final_answer_to(const std::string& frames) {
    RawClient other(rig.port());
    rig.send_all(other, request() + frames);
    const ConnectionId id = rig.await_open();
    EXPECT_TRUE(rig.until([&] { return other.has_ended() && rig.seen[id].closed; }));
    return frames_to(other);
  }

  Rig rig{{.handshake_ms = 60'000}};
  RawClient client{rig.port()};
};

TEST_F(WebSocket, OpensOnlyWhenTheRequestIsWhole) {
  for (const char byte : request()) {
    EXPECT_TRUE(rig.seen.empty());
    client.offer({&byte, 1});
    rig.poll();
  }
  rig.await_open();
  ASSERT_TRUE(rig.until([&] { return client.read().ends_with("\r\n\r\n"); }));
  EXPECT_THAT(client.read(), HasSubstr("Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n"));
}

TEST_F(WebSocket, BadRequestsAreAnsweredAndNeverOpen) {
  const std::string plain = response_to(rig, "GET / HTTP/1.1\r\nHost: x\r\n\r\n");
  EXPECT_THAT(plain, StartsWith("HTTP/1.1 426 "));
  EXPECT_THAT(plain, HasSubstr("admin port"));
  EXPECT_THAT(response_to(rig, replaced(request(), ": 13", ": 8")),
              HasSubstr("Sec-WebSocket-Version: 13"));
  for (const std::string& bad :
       {"Good morning"s, replaced(request(), "ZQ==", ""), replaced(request(), "1.1", "1.0"),
        replaced(request(), "Host: localhost\r\n", ""), request("no colon\r\n")}) {
    EXPECT_THAT(response_to(rig, bad), StartsWith("HTTP/1.1 400 ")) << bad;
  }
  EXPECT_THAT(response_to(rig, request("Cookie: " + std::string(100'000, 'c') + "\r\n")),
              StartsWith("HTTP/1.1 431 "));
  EXPECT_TRUE(rig.seen.empty());
  EXPECT_EQ(rig.listener->counts().handshakes_failed, 8);
}

TEST_F(WebSocket, OnlyLoopbackPagesAreAllowedByDefault) {
  for (const char* origin : {"http://localhost:8080", "https://127.0.0.1", "http://[::1]:3"}) {
    EXPECT_EQ(status_for(rig, origin), "101") << origin;
  }
  for (const char* origin : {"https://example.com", "null", "", "http://localhost.example.com",
                             "http://127.0.0.1.example.com", "http://localhost@example.com"}) {
    EXPECT_EQ(status_for(rig, origin), "403") << origin;
  }
}

TEST(Origins, AListAllowsExactlyItsPages) {
  Rig rig({.allowed_origins = {"https://Play.Example.com:443/", "null"}});
  EXPECT_EQ(status_for(rig, "https://play.example.com"), "101");
  EXPECT_EQ(status_for(rig, "null"), "101");
  EXPECT_THAT(response_to(rig, request()), StartsWith("HTTP/1.1 101 "));
  for (const char* origin : {"http://play.example.com", "https://play.example.com:8443",
                             "https://play.example.com.example.org", "http://localhost:8080"}) {
    EXPECT_EQ(status_for(rig, origin), "403") << origin;
  }
  Rig any({.allowed_origins = {"*"}});
  EXPECT_EQ(status_for(any, "https://example.com"), "101");
}

TEST(Origins, OneThatCouldNeverMatchIsRefusedAtTheStart) {
  for (const char* origin : {"example.com", "https://example.com/game", "https://*.example.com"}) {
    EXPECT_THAT(listen({.endpoint = {"127.0.0.1", 0}, .allowed_origins = {origin}}),
                IsRefused(Error::bad_request, origin));
  }
}

TEST_F(WebSocket, FragmentsJoinAroundPings) {
  const ConnectionId id = upgrade();
  client.offer(frame(binary, "one ") + frame(ping, "?") + frame(continuation, "") +
               frame(pong, "unasked") + frame(last | continuation, "two ") + frame(ping, "") +
               frame(last | binary, "three"));
  ASSERT_TRUE(rig.until([&] { return rig.seen[id].data == "one two three"; }));
  rig.listener->send(id, bytes_of("four"));
  rig.listener->close(id);
  ASSERT_TRUE(rig.until([&] { return client.has_ended(); }));
  EXPECT_EQ(frames_to(client), unmasked(pong, "?") + unmasked(pong, "") +
                                   unmasked(last | binary, "four") + unmasked(goodbye, code(1000)));
}

TEST_F(WebSocket, AnEndlessMessageIsPassedOnAsItComes) {
  const ConnectionId id = upgrade();
  const std::string start = pattern(300'000);
  rig.send_all(client, header(last | binary, uint64_t{1} << 62, true) + "\0\0\0\0"s + start);
  EXPECT_TRUE(rig.until([&] { return rig.seen[id].data == start; }));
}

TEST_F(WebSocket, ACloseIsEchoedAndWhatFollowsIsIgnored) {
  EXPECT_EQ(final_answer_to(frame(last | binary, "before") + frame(goodbye, code(4001) + "bye") +
                            frame(last | binary, "after")),
            unmasked(goodbye, code(4001)));
  EXPECT_EQ(rig.seen.begin()->second.data, "before");
  EXPECT_EQ(final_answer_to(frame(goodbye, "")), unmasked(goodbye, code(1000)));
}

TEST_F(WebSocket, EachViolationGetsItsCloseCode) {
  const std::vector<std::pair<std::string, int>> cases{
      {unmasked(last | binary, "x"), 1002},
      {frame(last | 0x40 | binary, "x"), 1002},
      {frame(last | 3, "x"), 1002},
      {frame(last | 11, "x"), 1002},
      {frame(last | continuation, "x"), 1002},
      {frame(binary, "x") + frame(binary, "y"), 1002},
      {frame(ping & ~last, "x"), 1002},
      {frame(ping, std::string(126, 'x')), 1002},
      {"\x82\xfe\x00\x01maskx"s, 1002},
      {header(last | binary, uint64_t{1} << 63, true) + "maskx", 1002},
      {frame(goodbye, "x"), 1002},
      {frame(goodbye, code(1005)), 1002},
      {frame(goodbye, code(999)), 1002},
      {frame(goodbye, code(1000) + "\xff"), 1007},
      {frame(last | text, "hello"), 1003},
  };
  for (const auto& [frames, expected] : cases) {
    const std::string answer = final_answer_to(frames);
    EXPECT_EQ(answer, unmasked(goodbye, code(expected) + answer.substr(4)))
        << testing::PrintToString(frames);
  }
}

TEST_F(WebSocket, AClientThatNeverReadsItsPongsIsClosed) {
  const ConnectionId id = upgrade();
  std::string pings;
  for (int i = 0; i < 100; ++i) pings += frame(ping, std::string(125, 'p'));
  for (int round = 0; round < 2000 && !rig.seen[id].closed; ++round) {
    rig.send_all(client, pings);
    rig.poll();
    ASSERT_LE(rig.listener->unsent_bytes(id), 128 * 1024);
  }
  EXPECT_TRUE(rig.seen[id].closed);
}

TEST_F(WebSocket, AnIdleConnectionHoldsNoBuffer) {
  constexpr size_t count = 200;
  std::deque<RawClient> clients;
  const size_t heap_before = mallinfo2().uordblks;
  for (size_t i = 0; i < count; ++i) {
    clients.emplace_back(rig.port())
        .offer(request("Cookie: " + std::string(3000, 'c') + "\r\n") + frame(last | binary, "a") +
               frame(pong, pattern(100)));
    rig.listener->send(rig.await_open(), bytes_of(pattern(2000)));
  }
  EXPECT_LT((mallinfo2().uordblks - heap_before) / count, 1500);
}

TEST(WebSocketFrames, TheStreamSurvivesAnySplit) {
  std::mt19937 random(1);
  std::string payloads;
  std::string wire;
  for (const size_t size : {0, 1, 125, 126, 127, 4090, 4096, 0, 65535, 65536, 3}) {
    payloads += pattern(size);
    wire += frame(last | binary, pattern(size)) + frame(pong, "x");
  }
  for (const size_t max_piece : {1, 2, 7, 200, 5000, 100'000}) {
    const auto layer = net::websocket_frames(net::Role::server);
    net::Bytes up;
    net::Bytes down;
    for (net::ByteView rest = bytes_of(wire); !rest.empty();) {
      const size_t size = std::min<size_t>(1 + random() % max_piece, rest.size());
      must(layer->receive(rest.first(size), up, down));
      rest = rest.subspan(size);
    }
    EXPECT_TRUE(std::string(up.begin(), up.end()) == payloads) << max_piece;
    EXPECT_TRUE(down.empty());
  }
}

TEST(WebSocketUpgrade, ACorruptedOpeningYieldsNothingUnlessItOpens) {
  std::mt19937 random(1);
  const net::Origins origins;
  int opened = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string wire = request("Origin: http://localhost\r\n") + frame(last | binary, "hello");
    wire[1 + random() % (wire.size() - 1)] = static_cast<char>(random());
    const auto layer = net::raw_or_websocket_server(origins);
    net::Bytes up;
    net::Bytes down;
    const bool went_on = layer->receive(bytes_of(wire), up, down).has_value();
    ASSERT_TRUE(layer->has_opened() || up.empty());
    ASSERT_TRUE(went_on || !down.empty()) << "an end without an answer";
    opened += layer->has_opened() ? 1 : 0;
  }
  EXPECT_THAT(opened, testing::AllOf(testing::Gt(100), testing::Lt(1900)));
}

TEST(WebSocketUpgrade, AClientRefusesAWrongAnswer) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"HTTP/1.1 403 Forbidden\r\nContent-Length: 2\r\n\r\nno", "HTTP 403"},
      {"SSH-2.0\r\n", "not HTTP"},
      {"HTTP/1.1 101 OK\r\nX: " + std::string(20'000, 'x'), "not HTTP"},
      {"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
       "Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n\r\n",
       "does not match"},
  };
  for (const auto& [answer, words] : cases) {
    const auto layer = net::websocket_client(must(net::parse_address("ws://localhost/a?b")));
    net::Bytes up;
    net::Bytes down;
    EXPECT_THAT(layer->receive(bytes_of(answer), up, down), IsRefused(Error::disconnected, words));
    EXPECT_THAT(std::string(down.begin(), down.end()),
                StartsWith("GET /a?b HTTP/1.1\r\nHost: localhost:80\r\n"));
  }
}

}  // namespace
}  // namespace troupe::test
