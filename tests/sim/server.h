#pragma once

#include <memory>

#include "server/api/api.h"
#include "server/transport/datagram_transport.h"
#include "tests/sim/air.h"
#include "tests/sim/disk.h"
#include "tests/sim/network.h"
#include "tests/sim/witness.h"

namespace troupe::sim {

// What all hosts of a run have in common.
struct Machine {
  Pack pack;  // that a server starts with
  Limits limits;
  int32_t max_lag_ms = 0;
  bool is_calm = false;  // datagrams get through, where any do
  ScriptLog script_log;
  // The clocks, when the run began.
  int64_t steady_start_ms = 1'000'000;
  int64_t wall_start_ms = 1'800'000'000'000;
};

struct Boot {
  Plant plant = Plant::none;
  Disk& disk;
  std::function<Clocks()> clocks;
  Node self;
  Pack pack;
  std::optional<ClusterView> view;  // for a node of a cluster
};

inline constexpr const char* admin_authorization = "Bearer simulated";

// Admits any guest, and takes a token's text for its account.
class OpenDoor final : public Authenticator {
 public:
  Result<std::string> guest_account(std::string_view secret) const override {
    return account_of_guest(secret);
  }
  void check_token(std::string token, int64_t /*now_ms*/, Checked checked) override {
    waiting_.emplace_back(std::move(token), std::move(checked));
  }
  void poll() override {
    for (const auto& [token, checked] : std::exchange(waiting_, {})) checked(token);
  }
  void start_threads() override {}
  Result<> read_keys_again() override { return {}; }

 private:
  std::vector<std::pair<std::string, Checked>> waiting_;
};

// One life of the server's process. Destroying it is kill -9.
class Server final : private Transport {
 public:
  Server(Run& run, const Machine& machine, Boot boot);

  void tick();
  // What the store's threads do between two ticks, and the world's for them.
  void work();

  Engine& engine() { return engine_; }
  // Null for a lone server.
  cluster::Cluster* cluster() { return cluster::Cluster::of(engine_); }
  api::Api& api() { return api_; }
  Air& air() { return air_; }
  Network& network() { return network_; }
  const std::shared_ptr<Chronicle>& chronicle() const { return chronicle_; }

 private:
  void poll(Handler& handler) override { datagrams_.poll(handler); }
  void send(ConnectionId connection, std::span<const uint8_t> bytes) override {
    datagrams_.send(connection, bytes);
  }
  size_t unsent_bytes(ConnectionId connection) const override;
  void close(ConnectionId connection) override { datagrams_.close(connection); }
  void offer_datagrams(ConnectionId connection) override { datagrams_.offer_datagrams(connection); }
  void flush() override { datagrams_.flush(); }

  EngineOptions options_for(const Machine& machine);

  Run& run_;
  Boot boot_;
  Network network_;
  Air air_;
  DatagramTransport datagrams_;
  std::unique_ptr<Writer> writer_;
  StoreQueue queue_;
  OpenDoor door_;
  Engine engine_;
  api::Reloader reloader_{nullptr};  // content is reloaded without HTTP, since that needs a thread
  api::Api api_{engine_, reloader_, "simulated", {}, boot_.self};
  World& world_ = engine_.world();
  std::shared_ptr<Chronicle> chronicle_ = std::make_shared<Chronicle>();
};

}  // namespace troupe::sim
