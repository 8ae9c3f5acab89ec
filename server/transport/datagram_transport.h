#pragma once

#include <unordered_map>

#include "shared/datagram/lane.h"
#include "shared/net/datagram_port.h"
#include "shared/net/transport.h"
#include "shared/wire/framing.h"

namespace troupe {

// All but `open` only grow.
struct DatagramCounts {
  size_t open = 0;  // connections whose frames go by datagram just now
  uint64_t sent = 0;
  uint64_t received = 0;
  uint64_t dropped = 0;  // forged, foreign, replayed, late or too frequent
};

// Gives the connections that are offered datagrams a Lane each. Its user still sees one ordered
// stream a connection, and must send whole packets.
class DatagramTransport final : public Transport {
 public:
  struct Options {
    size_t max_message_bytes = 0;
    std::function<int64_t()> now_ms;
    // For keys and challenges, so nobody may be able to predict it.
    std::function<uint64_t()> random;
  };

  DatagramTransport(Transport& streams, DatagramPort& port, Options options);

  void poll(Handler& handler) override;
  void send(ConnectionId connection, std::span<const uint8_t> bytes) override;
  size_t unsent_bytes(ConnectionId connection) const override {
    return streams_.unsent_bytes(connection);
  }
  void close(ConnectionId connection) override;
  void offer_datagrams(ConnectionId connection) override;
  void flush() override;

  DatagramCounts counts() const;

 private:
  class StreamReader;
  struct Challenge {
    DatagramPath path;
    uint64_t token = 0;
    int64_t sent_ms = 0;
  };
  struct Client {
    std::optional<datagram::Lane> lane;  // from the offer on
    DatagramPath path;                   // the last that has answered a challenge
    size_t slot = 0;                     // in `timers_`
    ConnectionId connection;
    uint32_t session = 0;
    uint32_t poll = 0;  // the last in which it sent anything, and how many it sent then
    uint32_t in_poll = 0;
    bool is_faulty = false;
    // From the start, since an offer can come in the middle of a packet.
    PacketReader reader;
    std::optional<Challenge> challenge;
  };
  // Apart from the clients, so that those with nothing due cost no cache miss.
  struct Timer {
    int64_t due_ms = 0;
    Client* client = nullptr;
  };

  Client* find(ConnectionId connection);
  int64_t now_ms();
  void forget(ConnectionId connection);
  Result<> read_stream(Client& client, std::span<const uint8_t> bytes);
  bool read_datagram(const DatagramPath& from, std::span<uint8_t> bytes, Handler& handler);
  void check_path(Client& client, const DatagramPath& from, std::optional<uint64_t> echo);
  void keep_input(std::span<const uint8_t> input);
  void write(Client& client);

  Transport& streams_;
  DatagramPort& port_;
  Options options_;
  std::unordered_map<uint64_t, Client> clients_;
  std::unordered_map<uint32_t, Client*> by_session_;
  std::vector<Timer> timers_;
  uint32_t polls_ = 0;
  bool has_polled_ = false;        // since the last flush
  std::optional<int64_t> now_ms_;  // read once for each poll, and each flush
  DatagramCounts counts_;
  // Kept only for their memory.
  Bytes stream_;
  Bytes datagram_;
  Bytes received_;
};

}  // namespace troupe
