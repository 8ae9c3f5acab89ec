#include "tests/sim/marsh.h"

#include <algorithm>

#include "server/store/sqlite/sqlite_store.h"
#include "tests/sim/marsh_packs.h"
#include "tests/sim/marsh_player.h"
#include "tests/sim/server.h"

namespace troupe::sim::marsh {
namespace {

constexpr auto cast = std::to_array<const char*>({"Ann", "Bob", "Cy"});
constexpr int storm_steps = 240;
constexpr int calm_steps = 400;

class Season {
 public:
  explicit Season(const RunOptions& options)
      : run_(options),
        database_(open_memory_store().value()),
        disk_(run_, *database_, book_),
        machine_{.disk = disk_,
                 .plant = options.plant,
                 .pack = packs().front(),
                 .limits = {.handshake_ms = 2000, .silence_ms = 2000, .linger_ms = 1000},
                 .max_lag_ms = run_.pick(std::array{0, 40, 120}),
                 .script_log = [this](bool is_error,
                                      const std::string& line) { on_log(is_error, line); },
                 .steady_start_ms = 1'000'000,
                 .wall_start_ms = 1'800'000'000'000} {}

  RunReport play() {
    const int steps_between_faults = run_.pick(std::array{12, 24, 60});
    for (int step = 0; step < storm_steps && !run_.has_failed(); ++step) {
      advance(true);
      if (server_ && run_.random.one_in(steps_between_faults)) inject_fault();
    }
    if (!run_.has_failed()) calm_down();
    return run_.report();
  }

 private:
  void on_log(bool is_error, const std::string& line) {
    run_.trace("script: {}", line);
    // A hook that finds no ids reserved is undone, as it is just after a start on a failing disk.
    const auto has = [&](std::string_view words) { return line.find(words) != std::string::npos; };
    if (is_error && !has("on purpose") && !has("storage_unavailable"))
      run_.fail("script", "{}", line);
  }

  void advance(bool busy) {
    run_.now_ms += tick_ms;
    if (!server_ && run_.now_ms >= down_until_ms_) {
      run_.trace("server: starts");
      disk_.open_writer();
      server_ = std::make_unique<Server>(run_, machine_, disk_.queries().starting_state().value());
    }
    for (size_t index = 0; index < cast.size(); ++index) {
      std::optional<Player>& player = players_.at(index);
      if (!player || player->is_closed())
        player.emplace(run_, book_, cast.at(index), machine_.pack);
      player->receive();
      if (player->wants_to_dial())
        server_ ? player->connect(server_->network().dial(), server_->chronicle())
                : player->hang_up();
      if (busy) player->play();
      player->send(machine_.max_lag_ms);
    }
    if (!server_) return;
    server_->tick();
    run_.count("seen: ticks with an instance", server_->engine().world().instances.empty() ? 0 : 1);
    if (crashes_before_disk_) return crash();
    server_->work();
    if (server_->engine().has_stopped()) crash();
  }

  void crash() {
    run_.trace("server: ends");
    server_->network().sever_all(Break::both_hear);
    server_.reset();
    crashes_before_disk_ = false;
    down_until_ms_ = run_.now_ms + run_.random.between(0, 400);
  }

  void reload(const Pack& pack) {
    machine_.pack = pack;
    if (server_) server_->engine().post([pack](Engine& engine) { engine.switch_pack(pack); });
  }

  void inject_fault() {
    const std::string_view fault = run_.pick(std::to_array<std::string_view>(
        {"crash", "crash before the disk", "restart", "reload", "reload", "reload", "failing disk",
         "stalled disk", "dropped connection", "quit"}));
    run_.trace("fault: {}", fault);
    run_.count(fmt::format("fault: {}", fault));
    if (fault == "crash") crash();
    if (fault == "crash before the disk") crashes_before_disk_ = true;
    if (fault == "restart") server_->engine().begin_shutdown();
    if (fault == "reload") reload(run_.pick(packs()));
    if (fault == "failing disk") disk_.fail_until(run_.now_ms + run_.random.between(1, 800));
    if (fault == "stalled disk") disk_.stall_until(run_.now_ms + run_.random.between(1, 1200));
    if (fault == "quit") players_.at(run_.random.below(cast.size()))->quit();
    if (Link* link = fault == "dropped connection" ? server_->network().any_link() : nullptr)
      link->sever(run_, Break::both_hear);
  }

  bool is_calm() const {
    return server_ && !server_->engine().is_stopping() && !book_.has_timers_to_come() &&
           std::all_of(players_.begin(), players_.end(),
                       [](const auto& player) { return player->is_at_rest(); });
  }

  // Ends with one more crash, after which a timer that is still on disk would fire again.
  void calm_down() {
    run_.trace("the faults stop");
    disk_.mend();
    reload(packs().front());
    for (const bool is_last : {false, true}) {
      int step = 0;
      for (; step < calm_steps && !run_.has_failed() && (step < 10 || !is_calm()); ++step)
        advance(false);
      if (step == calm_steps)
        run_.fail(book_.has_timers_to_come() ? "timer" : "recovers",
                  "it is not over {} ticks after the faults", step);
      if (run_.has_failed()) return;
      if (!is_last) crash();
    }
    const AuditReport audit = database_->audit().value();
    if (!audit.ok()) run_.fail("audit", "{}", audit.problems.front());
  }

  Run run_;
  std::unique_ptr<Store> database_;
  Book book_{run_};
  Disk disk_;
  Machine machine_;
  std::unique_ptr<Server> server_;  // null while it is down
  std::array<std::optional<Player>, cast.size()> players_;
  int64_t down_until_ms_ = 0;
  bool crashes_before_disk_ = false;
};

}  // namespace

RunReport simulate(const RunOptions& options) {
  return Season(options).play();
}

}  // namespace troupe::sim::marsh
