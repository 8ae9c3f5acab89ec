#include "tests/sim/marsh.h"

#include <algorithm>

#include "tests/sim/marsh_packs.h"
#include "tests/sim/marsh_player.h"

namespace troupe::sim::marsh {
namespace {

constexpr auto cast = std::to_array<const char*>({"Ann", "Bob", "Cy"});
constexpr int storm_steps = 240;
constexpr int calm_steps = 600;

class Season {
 public:
  explicit Season(const RunOptions& options)
      : run_(options),
        fleet_(run_, options,
               {.pack = packs().front(),
                .limits = {.handshake_ms = 2000,
                           .silence_ms = 2000,
                           .linger_ms = 1000,
                           .offline_kept_ms = 300},
                .max_lag_ms = run_.pick(std::array{0, 40, 120}),
                .script_log = std::bind_front(&Season::on_log, this)},
               book_, {"town", "wilds"}) {}

  RunReport play() {
    const int steps_between_faults = run_.pick(std::array{12, 24, 60});
    for (int step = 0; step < storm_steps && !run_.has_failed(); ++step) {
      advance(true);
      if (run_.random.one_in(steps_between_faults)) inject_fault();
      if (fleet_.is_cluster() && run_.random.one_in(200)) fleet_.cause_cluster_fault();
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
    fleet_.start_due();
    for (size_t index = 0; index < cast.size(); ++index) {
      std::optional<Player>& player = players_.at(index);
      if (!player || player->is_closed())
        player.emplace(run_, book_, cast.at(index), fleet_.machine().pack);
      player->receive();
      if (player->wants_to_dial()) player->dial(fleet_);
      if (busy) player->play();
      player->send(fleet_.machine().max_lag_ms);
    }
    fleet_.step();
  }

  void inject_fault() {
    const std::string_view fault = run_.pick(std::to_array<std::string_view>(
        {"crash", "crash before the disk", "restart", "reload", "reload", "reload", "failing disk",
         "stalled disk", "dropped connection", "quit"}));
    fleet_.cause(fault);
    if (fault == "reload") fleet_.reload(run_.pick(packs()));
    if (fault == "quit") players_.at(run_.random.below(cast.size()))->quit();
  }

  bool is_calm() const {
    return fleet_.is_well() && !book_.has_timers_to_come() &&
           std::all_of(players_.begin(), players_.end(),
                       [](const auto& player) { return player->is_at_rest(); });
  }

  // Ends with one more crash, after which a timer that is still on disk would fire again.
  void calm_down() {
    fleet_.mend();
    for (int step = 0; step < calm_steps && !fleet_.is_well(); ++step) advance(false);
    fleet_.reload(packs().front());
    for (const bool is_last : {false, true}) {
      int step = 0;
      for (; step < calm_steps && !run_.has_failed() && (step < 10 || !is_calm()); ++step)
        advance(false);
      if (step == calm_steps)
        run_.fail(book_.has_timers_to_come() ? "timer" : "recovers",
                  "it is not over {} ticks after the faults", step);
      if (run_.has_failed()) return;
      if (is_last) break;
      for (Host& host : fleet_.hosts()) host.crash();
    }
    fleet_.check_audit();
  }

  Run run_;
  Book book_{run_};
  Fleet fleet_;
  std::array<std::optional<Player>, cast.size()> players_;
};

}  // namespace

RunReport simulate(const RunOptions& options) {
  return Season(options).play();
}

}  // namespace troupe::sim::marsh
