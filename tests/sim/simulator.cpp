#include "tests/sim/simulator.h"

#include <algorithm>
#include <list>

#include "server/store/sqlite/sqlite_store.h"
#include "shared/frames/frame.h"
#include "tests/sim/backend.h"
#include "tests/sim/editions.h"
#include "tests/sim/marsh.h"
#include "tests/sim/plants.h"
#include "tests/sim/player.h"
#include "tests/sim/server.h"
#include "tests/sim/staff.h"

namespace troupe::sim {
namespace {

constexpr auto names = std::to_array<const char*>({"Ann", "Bob", "Cy", "Di"});
// With the keep's rules, these two are on one account.
constexpr std::string_view elder = "Cy";
constexpr std::string_view twin = "Di";
constexpr int stormy_steps = 240;
constexpr int recovery_steps = 200;
// Long enough for a verb to finish and for its news to arrive.
constexpr int resting_steps = 16;
// Longer than anything can stay in the network.
constexpr int64_t ghost_ms = 5000;

class Simulation {
 public:
  explicit Simulation(const RunOptions& options)
      : run_(options),
        has_keep_(options.seed % 4 != 0),
        editions_(has_keep_ ? keep_editions() : plain_editions()),
        database_(open_memory_store().value()),
        model_(run_, *editions_.front().pack.content),
        disk_(run_, *database_, model_),
        machine_{.disk = disk_,
                 .plant = options.plant,
                 .pack = planted_pack(options.plant, editions_.front().pack),
                 .limits = {.handshake_ms = 2000, .silence_ms = 2000, .linger_ms = 1000},
                 .max_lag_ms = run_.pick(std::array{0, 40, 120, 300}),
                 .steady_start_ms = (int64_t{1} << 32) - run_.random.below(10'000),
                 // In the year 2026, and also about to carry into bit 32.
                 .wall_start_ms = (int64_t{414} << 32) - run_.random.below(10'000)},
        steps_between_faults_(run_.pick(std::array{8, 16, 40})),
        twin_comes_ms_(has_keep_ ? run_.random.between(0, 4000) : 0) {
    model_.set_start_time(machine_.wall_start_ms);
  }

  RunReport play() {
    for (int step = 0; step < stormy_steps && !run_.has_failed(); ++step) {
      advance(true);
      if (run_.random.one_in(steps_between_faults_)) inject_fault();
    }
    if (!run_.has_failed()) recover();
    if (!run_.has_failed()) stop_and_compare();
    for (Player& player : players_) player.count_totals();
    return run_.report();
  }

 private:
  using Fault = void (Simulation::*)();

  void advance(bool busy) {
    run_.now_ms += tick_ms;
    if (!server_ && run_.now_ms >= down_until_ms_) boot();
    replace_closed_players();
    if (busy && has_keep_ && run_.random.one_in(40)) scramble();
    if (busy && has_keep_ && run_.random.one_in(120)) send_twin_away();
    for (Player& player : players_) {
      player.receive();
      if (player.wants_to_dial()) dial(player);
      if (busy) player.play();
      player.send(machine_.max_lag_ms);
    }
    if (busy && run_.random.one_in(has_keep_ ? 9 : 12)) {
      const std::string player = run_.pick(names);
      backend_.start_call(player, run_.pick(names));
    }
    backend_.send_due(server_ ? &server_->api() : nullptr);
    if (!server_ || run_.now_ms < frozen_until_ms_) return;
    server_->tick();
    if (crash_before_disk_) return crash_now();
    server_->work();
    if (server_->engine().has_stopped()) end_process();
  }

  // All reach for one item at once, also those whose chest it is not in.
  void scramble() {
    if (model_.book().latest_version(std::string(elder)) == 0) return;
    const std::vector<Item> items = model_.book().items_of(model_.chest_name(
        std::string(elder), run_.pick(std::array{"coffer", "coffer", "vault", "bank"})));
    if (items.empty()) return;
    const ItemId item = run_.pick(items).id;
    for (Player& player : players_) player.reach_for(item);
    run_.count("client: scrambles");
  }

  // For long enough that it may leave the server's memory, and be loaded again.
  void send_twin_away() {
    twin_comes_ms_ = soon_ms(2000);
    for (Player& player : players_) {
      if (player.name() == twin) player.quit();
    }
  }

  void boot() {
    run_.trace("server: starts");
    model_.book().check_against(disk_.queries());
    model_.referee().set_clock_behind(run_.now_ms < machine_.wall_wrong_until_ms &&
                                      machine_.wall_error_ms < 0);
    disk_.open_writer();
    server_ = std::make_unique<Server>(run_, machine_, disk_.queries().starting_state().value());
  }

  void end_process() {
    run_.trace("server: ends");
    server_.reset();
    crash_before_disk_ = false;
    down_until_ms_ = run_.now_ms + run_.random.between(0, 400);
  }

  void dial(Player& player) {
    if (!server_) return player.fail_to_connect();
    player.connect(server_->network().dial(), server_->chronicle());
  }

  void start_player(const std::string& name) {
    std::optional<Pack> cached;
    if (!run_.random.one_in(8)) cached = machine_.pack;
    const std::string owner(has_keep_ && name == twin ? elder : name);
    players_.emplace_back(run_, model_, name, owner, std::move(cached));
  }

  size_t players_named(std::string_view name) const {
    return std::count_if(players_.begin(), players_.end(),
                         [&](const Player& player) { return player.name() == name; });
  }

  void replace_closed_players() {
    for (auto player = players_.begin(); player != players_.end();) {
      if (!player->is_closed()) {
        ++player;
        continue;
      }
      check_was_not_its_own_rival(*player);
      player->count_totals();
      last_closed_ms_[player->name()] = run_.now_ms;
      player = players_.erase(player);
    }
    for (const char* name : names) {
      if (name == twin && run_.now_ms < twin_comes_ms_) continue;
      if (players_named(name) == 0 && run_.random.one_in(4)) start_player(name);
    }
  }

  // `replaced` ends a client for good, so only another program's login may cause it.
  void check_was_not_its_own_rival(const Player& player) {
    const std::optional<Refusal>& why = player.client().close_refusal();
    if (!why || why->code != Error::replaced || players_named(player.name()) > 1) return;
    const auto rival = last_closed_ms_.find(player.name());
    if (rival == last_closed_ms_.end() || rival->second + ghost_ms < player.born_ms())
      run_.fail("recovers", "{} was replaced by its own earlier connection", player.name());
  }

  void inject_fault() {
    static constexpr auto faults = std::to_array<std::pair<std::string_view, Fault>>(
        {{"crash", &Simulation::crash_now},
         {"crash before the disk", &Simulation::crash_after_next_tick},
         {"restart", &Simulation::restart},
         {"frozen server", &Simulation::freeze},
         {"failing disk", &Simulation::fail_disk},
         {"failing disk", &Simulation::fail_disk},
         {"stalled disk", &Simulation::stall_disk},
         {"stalled disk", &Simulation::stall_disk},
         {"slow disk", &Simulation::slow_disk},
         {"jumping clock", &Simulation::jump_clock},
         {"stalled connection", &Simulation::stall_link},
         {"stalled connection", &Simulation::stall_link},
         {"dropped connection", &Simulation::drop_link},
         {"dropped connection", &Simulation::drop_link},
         {"half-open connection", &Simulation::half_open_link},
         {"half-open connection", &Simulation::half_open_link},
         {"double login", &Simulation::log_in_twice},
         {"quit", &Simulation::quit_player},
         {"killed client", &Simulation::kill_player},
         {"reload", &Simulation::reload},
         {"reload", &Simulation::reload}});
    if (!server_ || players_.empty()) return;
    const auto& [name, fault] = run_.pick(faults);
    run_.trace("fault: {}", name);
    run_.count(fmt::format("fault: {}", name));
    (this->*fault)();
  }

  int64_t soon_ms(int32_t longest_ms) { return run_.now_ms + run_.random.between(1, longest_ms); }
  Player& any_player() { return *std::next(players_.begin(), run_.random.below(players_.size())); }

  void crash_now() {
    const Batcher& batcher = server_->engine().batcher();
    if (model_.last_batch() > batcher.committed()) run_.count("crash: stored, not acknowledged");
    if (model_.last_batch() < batcher.barrier()) run_.count("crash: done, not stored");
    // A killed process closes its sockets; a power cut does not.
    server_->network().sever_all(run_.random.one_in(4) ? Break::neither_hears : Break::both_hear);
    end_process();
  }
  void crash_after_next_tick() { crash_before_disk_ = true; }
  void restart() { server_->engine().begin_shutdown(); }
  void freeze() { frozen_until_ms_ = soon_ms(1800); }
  void fail_disk() { disk_.fail_until(soon_ms(800)); }
  // Now and then for so long that the server takes it for hung.
  void stall_disk() {
    disk_.stall_until(run_.random.one_in(12) ? soon_ms(500) + 4200 : soon_ms(1200));
  }
  void slow_disk() { disk_.slow_until(soon_ms(3000)); }
  void jump_clock() {
    constexpr int64_t hour_ms = 3'600'000;
    machine_.wall_error_ms = hour_ms * run_.pick(std::array{1, -1, 100'000, -100'000});
    machine_.wall_wrong_until_ms = soon_ms(3000);
  }

  void stall_link() {
    Link* link = server_->network().any_link();
    if (link == nullptr) return;
    Pipe& pipe = run_.random.one_in(2) ? link->to_server : link->to_client;
    pipe.stall_until(soon_ms(2500));
  }
  void drop_link() {
    if (Link* link = server_->network().any_link()) link->sever(run_, Break::both_hear);
  }
  void half_open_link() {
    constexpr std::array kinds = {Break::client_hears, Break::server_hears, Break::neither_hears};
    if (Link* link = server_->network().any_link()) link->sever(run_, run_.pick(kinds));
  }

  void log_in_twice() { start_player(any_player().name()); }
  void quit_player() { any_player().quit(); }
  void kill_player() { any_player().vanish(); }

  void reload() {
    const Edition& edition = run_.pick(editions_);
    run_.trace("server: reloads to \"{}\"", edition.name);
    machine_.pack = planted_pack(machine_.plant, edition.pack);
    server_->engine().post([pack = machine_.pack](Engine& engine) { engine.switch_pack(pack); });
  }

  bool is_at_rest() {
    return server_ && !server_->engine().is_stopping() && !disk_.is_stalled() &&
           run_.now_ms >= frozen_until_ms_ && backend_.is_at_rest() &&
           players_.size() == names.size() &&
           std::all_of(players_.begin(), players_.end(), [&](const Player& player) {
             return player.is_at_rest() && players_named(player.name()) == 1 &&
                    player.client().replica().tick() + max_silent_ticks + 2 >=
                        server_->engine().world().tick;
           });
  }

  std::string open_chest_of(const std::string& name) {
    for (const auto& [entity, character] : server_->engine().world().present) {
      const Chest* chest = character->presence->open_chest;
      if (character->name() == name && chest != nullptr) return chest->holder.chest;
    }
    return {};
  }

  void recover() {
    run_.trace("the faults stop");
    machine_.max_lag_ms = 0;
    disk_.mend();
    int rested = 0;
    std::map<std::string, std::string> open_chests;
    for (int step = 0; step < recovery_steps && !run_.has_failed(); ++step) {
      advance(false);
      rested = is_at_rest() ? rested + 1 : 0;
      // One who is still walking can leave a chest's reach, and that news takes time too.
      for (const char* name : names) {
        const std::string open = server_ ? open_chest_of(name) : "";
        if (std::exchange(open_chests[name], open) != open) rested = 0;
      }
      if (rested < resting_steps) continue;
      for (Player& player : players_) {
        player.check_view();
        player.check_open_chest(open_chest_of(player.name()));
      }
      return;
    }
    run_.fail("recovers", "not everyone is back and answered {} ticks after the faults",
              recovery_steps);
  }

  void stop_and_compare() {
    restart();
    for (int step = 0; step < recovery_steps && server_; ++step) advance(false);
    if (server_) run_.fail("recovers", "the server does not stop");
    model_.book().check_against(disk_.queries());
    const Properties of_zone = disk_.queries().starting_state().value().zone_properties["village"];
    for (Player& player : players_) {
      player.receive();
      player.check_zone(of_zone);
      const auto stored = disk_.queries().load_character(parse_name(player.name())->folded).value();
      player.check_sheet(stored.value_or(CharacterRecord{}).sheet);
    }
    const AuditReport audit = database_->audit().value();
    if (!audit.ok()) run_.fail("audit", "{}", audit.problems.front());
    run_.count("audited: ledger rows", audit.ledger_rows);
  }

  Run run_;
  bool has_keep_;
  const std::vector<Edition>& editions_;
  std::unique_ptr<Store> database_;
  Model model_;
  Disk disk_;
  Backend backend_{run_, model_};
  Machine machine_;
  int steps_between_faults_;
  int64_t twin_comes_ms_;           // late, so that it is made while its account's chest is in use
  std::unique_ptr<Server> server_;  // null while it is down
  std::list<Player> players_;
  std::map<std::string, int64_t> last_closed_ms_;
  int64_t down_until_ms_ = 0;
  int64_t frozen_until_ms_ = 0;
  bool crash_before_disk_ = false;
};

}  // namespace

RunReport simulate(const RunOptions& options) {
  if (options.staff) return staff::simulate(options);
  return options.saltmarsh ? marsh::simulate(options) : Simulation(options).play();
}

}  // namespace troupe::sim
