#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "server/engine/engine.h"
#include "server/rehearsal/wires.h"
#include "server/world/ops.h"
#include "shared/replica/client.h"
#include "tests/support/matchers.h"
#include "tests/support/paths.h"

namespace troupe::test {

constexpr Tick seconds(Tick count) {
  return count * ticks_per_second;
}

struct Player {
  Client client;
  Peer peer{"127.0.0.1", true};
  Wires::Wire* wire = nullptr;
  bool online = true;  // if not, its connection is cut and it does not dial
  bool reading = true;
  size_t bytes_per_tick = SIZE_MAX;  // that its link carries to it

  const PublicState& self() const { return *client.replica().find(client.replica().self()); }
  const PublicState* sees(std::string_view name) const { return client.replica().find(name); }
  // The logical state that it derives for a character in view.
  std::string sees_doing(std::string_view name) const;
  ItemId item(std::string_view key) const;
  // `unknown` if its connection has not been refused.
  Error closed_with() const;
};

// The engine on a database file, with real clients and a clock that the test moves.
class Rig : public testing::Test {
 protected:
  Rig();
  // Stops cleanly, and audits the database.
  void TearDown() override;

  // Whatever is running ends as in a crash.
  void start();
  void shut_down();

  // The account is the name's own unless one is given.
  ClientOptions login(const std::string& name, const std::string& account = {});
  Player& connect(ClientOptions client_options);
  // Opens its connection now, and not at the next tick.
  Wires::Wire& dial(Player& player);
  Player& join(const std::string& name, const std::string& account = {});

  void tick();
  void wait(Tick ticks);
  // Throws if it takes more than a minute of the game's time.
  void wait_until(const std::function<bool()>& done);
  // Waits until it plays, or has been refused.
  void settle(const Player& player);
  Reply reply_to(Player& player, uint64_t seq);
  // Throws if the command is refused.
  ItemId does(Player& player, const Command& command);

  // Gives it a crate, with single pebbles in it. The pack must be `with_pebbles()`.
  ItemId give_crate(Player& player, int32_t pebbles, const std::vector<Modifier>& modifiers = {});
  // As a backend would, in the next tick.
  ItemId change(std::string_view name, const Op& op);

  // Null if it is not in the world.
  Character* in_world(std::string_view name);
  uint64_t ledger_rows();
  CharacterRecord stored(std::string_view name);
  // Another server on the same database. The engine's own is named "server".
  std::unique_ptr<Writer> open_writer(const std::string& name);

  Pack pack;
  EngineOptions options;
  Clocks now{.steady_ms = 1'000'000, .wall_ms = 1'700'000'000'000};
  bool disk_stalled = false;

 private:
  void exchange(Player& player);

  TempDir data_;
  std::unique_ptr<Authenticator> authenticator_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Writer> writer_;
  std::unique_ptr<StoreQueue> queue_;
  Wires wires_;
  std::deque<Player> players_;
  uint64_t last_nonce_ = 0;

 protected:
  // Last, so that it ends before all that it uses.
  std::unique_ptr<Engine> engine;
};

// The built-in pack with one more file.
Pack pack_with(const std::string& toml);
// With containers that hold any number of pebbles, which weigh nothing and do not stack.
Pack with_pebbles(const std::string& toml = {});

}  // namespace troupe::test
