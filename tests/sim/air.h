#pragma once

#include <map>
#include <memory>

#include "shared/core/units.h"
#include "shared/net/datagram_port.h"
#include "tests/sim/run.h"

namespace troupe::sim {

// The way that one connection's datagrams take. It loses them, alone and in bursts, reorders,
// repeats and damages them, and can go dark.
class Airway {
 public:
  struct Datagram {
    Bytes bytes;
    uint16_t port = 0;  // the client's, as it was then
  };
  enum class To : uint8_t { server, client };

  // Its weather is the seed's choice.
  Airway(Run& run, const int32_t& max_lag_ms, const bool& is_calm, uint16_t port);

  void send(To to, Datagram datagram);
  std::optional<Datagram> receive(To to);

  void darken(To to, int64_t until_ms) {
    ways_.at(static_cast<size_t>(to)).dark_until_ms = until_ms;
  }
  uint16_t port() const { return port_; }
  // As when a NAT forgets it. What is sent to the old one is lost.
  void change_port(uint16_t port) { port_ = port; }

 private:
  struct Way {
    std::multimap<int64_t, Datagram> in_flight;
    int64_t dark_until_ms = 0;
    int32_t burst_left = 0;
  };

  Run& run_;
  const int32_t& max_lag_ms_;
  const bool& is_calm_;
  uint16_t port_;
  uint32_t loss_percent_;
  std::array<Way, 2> ways_;
};

// One server's UDP port. It also checks that no address is sent more than it has earned.
class Air final : public DatagramPort {
 public:
  Air(Run& run, const int32_t& max_lag_ms, const bool& is_calm)
      : run_(run), max_lag_ms_(max_lag_ms), is_calm_(is_calm) {}

  std::shared_ptr<Airway> open();
  // Null if there is none.
  Airway* any_airway();
  void change_a_port();

  void receive(const Receiver& receiver) override;
  void send(const DatagramPath& to, std::span<const uint8_t> bytes) override;
  void flush() override {}

 private:
  // One that a datagram has come from.
  struct Address {
    std::weak_ptr<Airway> airway;
    bool is_forged = false;
    int64_t unanswered_bytes = 0;  // that it has sent, less those sent to it
  };

  Run& run_;
  const int32_t& max_lag_ms_;
  const bool& is_calm_;
  std::vector<std::shared_ptr<Airway>> airways_;
  std::map<uint16_t, Address> addresses_;
  uint16_t last_port_ = 0;
};

}  // namespace troupe::sim
