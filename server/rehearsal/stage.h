#pragma once

#include <map>
#include <memory>

#include "server/engine/engine.h"
#include "server/rehearsal/wires.h"
#include "shared/replica/client.h"

namespace troupe {

// The real engine and real clients, with a database in memory and a clock that moves only by ticks.
class Stage {
 public:
  struct Actor {
    Client client;
    Wires::Wire* wire = nullptr;
    std::vector<Notice> notices;
  };

  static Result<std::unique_ptr<Stage>> open(Pack pack, uint64_t seed, ScriptLog log);

  Engine& engine() { return *engine_; }
  void tick();
  // Gives `timed_out` after a minute of the game's time.
  Result<> wait_until(std::string_view what, const std::function<bool()>& done);
  // As after a crash, once all that was acknowledged is stored. Those who are playing come back.
  Result<> restart();

  Result<Actor*> join(const std::string& name, const std::string& account, Creation creation);
  Result<Actor*> find(const std::string& name);
  // Runs each statement to its end, and gives the last reply.
  Result<Reply> perform(const std::string& name, std::string_view line);
  Result<> leave(const std::string& name);

  // Whether the database agrees with its ledger, and each client with the server.
  Result<> check();

 private:
  Stage(Pack pack, EngineOptions options) : pack_(std::move(pack)), options_(std::move(options)) {}

  Result<> start();
  void exchange(Actor& actor);
  Result<Reply> perform(Actor& actor, Character& character, const Command& command);

  Pack pack_;
  EngineOptions options_;
  Clocks now_{.steady_ms = 1'000'000, .wall_ms = 1'800'000'000'000};
  uint64_t last_nonce_ = 0;
  std::unique_ptr<Authenticator> authenticator_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Writer> writer_;
  std::unique_ptr<StoreQueue> queue_;
  Wires wires_;
  std::map<std::string, Actor> actors_;  // by folded name
  // Last, so that it ends before all that it uses.
  std::unique_ptr<Engine> engine_;
};

}  // namespace troupe
