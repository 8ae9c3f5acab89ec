#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "server/engine/dispatch.h"
#include "server/engine/publisher.h"
#include "server/engine/residents.h"
#include "server/engine/task_queue.h"
#include "server/engine/wall_clock.h"
#include "server/scripts/scripts.h"

namespace troupe {

class Engine;

struct EngineOptions {
  Limits limits;
  size_t crowd = 0;
  uint64_t seed = 0;  // for what is random in the world, and for the boot id
  CpuClock cpu_clock;
  ScriptLog script_log;                // in place of the server's own
  std::function<void()> wake = [] {};  // from any thread, when attend() has work
  // For a node of a cluster. It may keep the engine, but not use it before the first tick.
  std::function<std::unique_ptr<Peers>(Engine&)> make_peers;
};

// The whole server but for its I/O. It is handed its time, network and store, so that a simulator
// runs the same code as production. One thread calls everything here except post().
class Engine {
 public:
  using Task = std::function<void(Engine&)>;

  Engine(Pack pack, const EngineOptions& options, const StartingState& start, const Clocks& now,
         Transport& transport, StoreQueue& store, Authenticator& authenticator);

  void tick(const Clocks& now);
  // Between two ticks: runs tasks, takes the store's answers, and sends what has waited for the
  // disk. To the world this is the start of the next tick, before its commands.
  void attend(const Clocks& now);

  // From any thread. The task runs as soon as tasks have any of their share of a tick left. Gives
  // false, and drops the task, if too many are waiting.
  bool post(Task task, TaskQueue::Kind kind = TaskQueue::Kind::plain);

  // For a task to call. The pack comes into force once the players have downloaded it, which for a
  // small one is at once. It replaces any that is still on its way.
  void switch_pack(Pack pack);
  // Calls back once no pack is on its way.
  void after_switch(std::function<void()> callback);

  // The one that is in force, or else on its way.
  const Pack& latest_pack() const {
    return publisher_.next_pack() ? *publisher_.next_pack() : pack();
  }
  // Brings the residents in line with the content, and with the zones that are served here.
  void populate();

  // Sends everyone away and saves. Keep ticking until has_stopped().
  void begin_shutdown();
  bool is_stopping() const { return stopping_; }
  bool has_stopped();

  Statistics& statistics() { return statistics_; }
  World& world() { return world_; }
  Batcher& batcher() { return batcher_; }
  Peers& peers() { return *peers_; }
  Registry& registry() { return registry_; }
  Sessions& sessions() { return sessions_; }
  Bans& bans() { return bans_; }
  Registrar& registrar() { return registrar_; }
  Sweeper& sweeper() { return sweeper_; }
  const Fairness& fairness() const { return fairness_; }
  const Residents& residents() const { return residents_; }
  const Scripts& scripts() const { return scripts_; }
  const Pack& pack() const { return publisher_.pack(); }

 private:
  void catch_up(const Clocks& now);
  void switch_when_ready();
  void put_in_force(Pack pack);
  void send_everyone_away();

  Limits limits_;
  CpuClock cpu_clock_;
  std::function<void()> wake_;
  WallClock wall_clock_;
  Statistics statistics_;
  Transport& transport_;
  Authenticator& authenticator_;
  World world_;
  Scripts scripts_;
  Batcher batcher_;
  std::unique_ptr<Peers> peers_;
  Registry registry_;
  Fairness fairness_;
  Sessions sessions_;
  Bans bans_;
  Sweeper sweeper_;
  Registrar registrar_;
  Logins logins_;
  Dispatch dispatch_;
  Residents residents_;
  Publisher publisher_;
  TaskQueue tasks_;
  int64_t switch_by_ms_ = 0;
  std::vector<std::function<void()>> after_switch_;
  bool has_begun_tick_ = false;
  bool stopping_ = false;
  bool stopped_playing_ = false;
};

}  // namespace troupe
