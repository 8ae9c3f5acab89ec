#include "server/transport/game_port.h"

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <unistd.h>

#include <utility>

#include "shared/cipher/system_cipher.h"
#include "shared/wire/message_codec.h"

namespace troupe {
namespace {

using namespace std::chrono_literals;

sockaddr_in address_of(const char* host, uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {inet_addr(host)}};
}

class Socket {
 public:
  explicit Socket(int type) : fd_(socket(AF_INET, type, 0)) {}
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() { close(fd_); }

  // It then hears only that address and port.
  bool dial(const sockaddr_in& to) const {
    return connect(fd_, reinterpret_cast<const sockaddr*>(&to), sizeof to) == 0;
  }
  bool occupy(const sockaddr_in& at) const {
    return bind(fd_, reinterpret_cast<const sockaddr*>(&at), sizeof at) == 0;
  }
  void write(const Bytes& bytes) const {
    EXPECT_EQ(send(fd_, bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
  }
  Bytes read() const {
    Bytes bytes(4096);
    bytes.resize(std::max<ssize_t>(recv(fd_, bytes.data(), bytes.size(), MSG_DONTWAIT), 0));
    return bytes;
  }

 private:
  int fd_;
};

// A port that sends a frame each step, and one client of it.
class GamePortTest : public testing::Test, public Transport::Handler {
 protected:
  void on_open(ConnectionId opened, const Peer& /*peer*/) override { connection = opened; }
  void on_data(ConnectionId /*connection*/, std::span<const uint8_t> bytes) override {
    heard.insert(heard.end(), bytes.begin(), bytes.end());
  }
  void on_close(ConnectionId /*connection*/) override {}

  void open(const std::string& host, uint16_t number = 0) {
    port = GamePort::open({.endpoint = {host, number}}, 1000).value();
  }

  void join(const char* host) {
    server = address_of(host, port->listener().endpoint().port);
    ASSERT_TRUE(stream.dial(server) && udp.dial(server));
    stream.write({2, 'h'});
    ASSERT_TRUE(until([&] { return !heard.empty(); }));
    port->transport().offer_datagrams(connection.value());
    sends_frames = true;
    ASSERT_TRUE(until([&] { return frames > 0; }));
  }

  static int64_t now_ms() { return std::chrono::steady_clock::now().time_since_epoch() / 1ms; }

  void read_stream() {
    const Bytes bytes = stream.read();
    for (std::span<const uint8_t> rest = bytes; !rest.empty();) {
      const std::optional<Packet> packet = reader.next(rest).value();
      if (!packet) return;
      if (packet->channel == Channel::message) {
        const auto offer =
            std::get<msg::DatagramKey>(decode_server_message(packet->payload).value());
        datagram::Key key{};
        std::ranges::copy(offer.key, key.begin());
        lane.emplace(datagram::End::client, offer.session, system_cipher()(key));
      } else if (lane) {
        ASSERT_TRUE(lane->take_from_stream(packet->payload, [&](auto) { ++frames; }));
      } else {
        ++frames;
      }
    }
  }

  void step() {
    port->transport().poll(*this);
    if (sends_frames) port->transport().send(connection.value(), Bytes{5, 0, 0});
    port->transport().flush();
    std::this_thread::sleep_for(10ms);
    read_stream();
  }

  template <class Done>
  bool until(const Done& done) {
    for (const int64_t end_ms = now_ms() + 20'000; now_ms() < end_ms; step()) {
      if (done()) return true;
    }
    return false;
  }

  // Whether ten more frames come first by this socket.
  bool plays_on(const Socket& socket) {
    int count = 0;
    return until([&] {
      for (Bytes bytes; !(bytes = socket.read()).empty();) {
        if (const auto contents = lane.value().open(bytes, now_ms()))
          lane.value().take_items(*contents, now_ms(), [&](auto) { ++count; });
      }
      Bytes no_inputs;
      lane.value().review(now_ms(), no_inputs);
      if (Bytes bytes; lane.value().write(now_ms(), bytes)) socket.write(bytes);
      return count >= 10;
    });
  }

  std::unique_ptr<GamePort> port;
  std::optional<ConnectionId> connection;
  Bytes heard;
  bool sends_frames = false;

  sockaddr_in server{};
  Socket stream{SOCK_STREAM};
  Socket udp{SOCK_DGRAM};
  PacketReader reader{1000};
  std::optional<datagram::Lane> lane;
  int frames = 0;  // that came first by the stream
};

TEST_F(GamePortTest, AChangedSourcePortIsFollowed) {
  open("127.0.0.1");
  ASSERT_NO_FATAL_FAILURE(join("127.0.0.1"));
  ASSERT_TRUE(plays_on(udp));
  const Socket moved(SOCK_DGRAM);
  ASSERT_TRUE(moved.dial(server));
  ASSERT_TRUE(plays_on(moved));
  while (!udp.read().empty()) continue;
  ASSERT_TRUE(plays_on(moved));
  EXPECT_TRUE(udp.read().empty());
}

TEST_F(GamePortTest, AnAddressThatDoesNotAnswerTheChallengeGetsNothingElse) {
  open("127.0.0.1");
  ASSERT_NO_FATAL_FAILURE(join("127.0.0.1"));
  const Socket mute(SOCK_DGRAM);
  ASSERT_TRUE(mute.dial(server));
  // Before any address has answered, and then while another has the frames.
  for (int round = 0; round < 2; ++round) {
    Bytes prompt;
    Bytes challenge;
    // Challenges are rationed, so one prompt may get none. Each echoes the wrong token.
    int prompts = 0;
    ASSERT_TRUE(until([&] {
      challenge = mute.read();
      if (!challenge.empty()) return true;
      prompt.clear();
      mute.write(lane.value().write_challenge(0, prompt) ? prompt : Bytes());
      ++prompts;
      return false;
    }));
    const size_t challenge_bytes = challenge.size();
    EXPECT_LE(challenge_bytes, prompt.size());
    const datagram::Contents contents = lane.value().open(challenge, now_ms()).value();
    EXPECT_TRUE(contents.token && contents.items.empty());
    for (int count = 0; count < 15; ++count) step();
    prompt.clear();
    ASSERT_TRUE(lane.value().write_challenge(contents.token.value_or(0) + 1, prompt));
    mute.write(prompt);
    for (int count = 0; count < 15; ++count) step();

    // Not even the right token moves the frames there, if another address echoes it.
    ASSERT_TRUE(plays_on(udp));
    for (Bytes more; !(more = mute.read()).empty(); --prompts)
      EXPECT_EQ(more.size(), challenge_bytes);
    EXPECT_GE(prompts, 0);
  }
}

class Wildcard : public GamePortTest, public testing::WithParamInterface<const char*> {};

// The system would choose 127.0.0.1, which the client's socket does not hear.
TEST_P(Wildcard, AnswersFromTheAddressThatWasDialled) {
  open(GetParam());
  ASSERT_NO_FATAL_FAILURE(join("127.0.0.5"));
  EXPECT_TRUE(plays_on(udp));
}

INSTANTIATE_TEST_SUITE_P(Hosts, Wildcard, testing::Values("0.0.0.0", "::"));

TEST_F(GamePortTest, ABusyUdpPortLeavesTheStream) {
  open("127.0.0.6");
  EXPECT_EQ(port->why_no_datagrams(), "");
  const uint16_t number = std::exchange(port, nullptr)->listener().endpoint().port;
  const Socket squatter(SOCK_DGRAM);
  ASSERT_TRUE(squatter.occupy(address_of("127.0.0.6", number)));
  open("127.0.0.6", number);
  EXPECT_THAT(port->why_no_datagrams(), testing::HasSubstr("in use"));
  ASSERT_NO_FATAL_FAILURE(join("127.0.0.6"));
  EXPECT_FALSE(lane);
}

}  // namespace
}  // namespace troupe
