#include "tests/sim/simulator.h"

#include <algorithm>
#include <list>

#include "tests/sim/backend.h"
#include "tests/sim/editions.h"
#include "tests/sim/marsh.h"
#include "tests/sim/player.h"
#include "tests/sim/staff.h"

namespace troupe::sim {
namespace {

constexpr auto names = std::to_array<const char*>({"Ann", "Bob", "Cy", "Di"});
// With the keep's rules, these two are on one account.
constexpr std::string_view elder = "Cy";
constexpr std::string_view twin = "Di";
constexpr int stormy_steps = 240;
constexpr int recovery_steps = 200;
// A pause can outlast the faults, and then comes the wait for a lease to end.
constexpr int cluster_recovery_steps = 500;
// Long enough for a verb to finish and for its news to arrive.
constexpr int resting_steps = 16;
// Longer than anything can stay in the network.
constexpr int64_t ghost_ms = 5000;

class Simulation {
 public:
  explicit Simulation(const RunOptions& options)
      : run_(options),
        has_keep_(options.cluster || options.seed % 4 != 0),
        editions_(options.cluster ? cluster_editions()
                  : has_keep_     ? keep_editions()
                                  : plain_editions()),
        model_(run_, *editions_.front().pack.content),
        fleet_(run_, options,
               {.pack = editions_.front().pack,
                .limits = {.handshake_ms = 2000,
                           .silence_ms = 2000,
                           .linger_ms = 1000,
                           .offline_kept_ms = 300},
                .max_lag_ms = run_.pick(std::array{0, 40, 120, 300}),
                .steady_start_ms = (int64_t{1} << 32) - run_.random.below(10'000),
                // In the year 2026, and also about to carry into bit 32.
                .wall_start_ms = (int64_t{414} << 32) - run_.random.below(10'000)},
               model_, {"village", "yonder"}),
        steps_between_faults_(run_.pick(std::array{8, 16, 40})),
        twin_comes_ms_(has_keep_ ? run_.random.between(0, 4000) : 0) {
    model_.set_start_time(fleet_.machine().wall_start_ms);
    for (Host& host : fleet_.hosts()) {
      host.on_start = [this](const Host& starting) {
        model_.book().check_against(fleet_.database().queries());
        model_.referee().set_clock_behind(starting.clock_error_ms() < 0);
      };
    }
  }

  RunReport play() {
    for (int step = 0; step < stormy_steps && !run_.has_failed(); ++step) {
      advance(true);
      if (run_.random.one_in(steps_between_faults_)) inject_fault();
      if (run_.random.one_in(60))
        fleet_.cause(run_.random.one_in(2) ? "dark path" : "changed port");
      if (fleet_.is_cluster() && run_.random.one_in(160)) fleet_.cause_cluster_fault();
    }
    if (!run_.has_failed()) recover();
    if (!run_.has_failed()) stop_and_compare();
    for (Player& player : players_) player.count_totals();
    return run_.report();
  }

 private:
  void advance(bool busy) {
    run_.now_ms += tick_ms;
    fleet_.start_due();
    replace_closed_players();
    if (busy && has_keep_ && run_.random.one_in(40)) scramble();
    if (busy && has_keep_ && run_.random.one_in(120)) send_twin_away();
    for (Player& player : players_) {
      player.receive();
      if (player.wants_to_dial()) player.dial(fleet_);
      if (busy) player.play();
      player.send(fleet_.machine().max_lag_ms);
    }
    if (busy && run_.random.one_in(has_keep_ ? 9 : 12)) {
      const std::string player = run_.pick(names);
      backend_.start_call(player, run_.pick(names));
    }
    backend_.send_due();
    fleet_.step();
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

  void start_player(const std::string& name) {
    std::optional<Pack> cached;
    if (!run_.random.one_in(8)) cached = fleet_.machine().pack;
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
    if (players_.empty()) return;
    const std::string_view fault =
        run_.pick(std::to_array<std::string_view>({"crash",
                                                   "crash before the disk",
                                                   "restart",
                                                   "frozen server",
                                                   "failing disk",
                                                   "failing disk",
                                                   "stalled disk",
                                                   "stalled disk",
                                                   "slow disk",
                                                   "jumping clock",
                                                   "stalled connection",
                                                   "stalled connection",
                                                   "dropped connection",
                                                   "dropped connection",
                                                   "half-open connection",
                                                   "half-open connection",
                                                   "double login",
                                                   "quit",
                                                   "killed client",
                                                   "reload",
                                                   "reload"}));
    fleet_.cause(fault);
    if (fault == "double login") start_player(any_player().name());
    if (fault == "quit") any_player().quit();
    if (fault == "killed client") any_player().vanish();
    if (fault != "reload") return;
    const Edition& edition = run_.pick(editions_);
    run_.trace("the content becomes \"{}\"", edition.name);
    fleet_.reload(edition.pack);
  }

  int64_t soon_ms(int32_t longest_ms) { return run_.now_ms + run_.random.between(1, longest_ms); }
  Player& any_player() { return *std::next(players_.begin(), run_.random.below(players_.size())); }

  bool is_at_rest() {
    return fleet_.is_well() && backend_.is_at_rest() && players_.size() == names.size() &&
           std::all_of(players_.begin(), players_.end(), [&](const Player& player) {
             return player.is_at_rest() && players_named(player.name()) == 1;
           });
  }

  std::string open_chest_of(const std::string& name) {
    for (Host& host : fleet_.hosts()) {
      if (host.server() == nullptr) continue;
      for (const auto& [entity, character] : host.server()->engine().world().present) {
        const Chest* chest = character->presence->open_chest;
        if (character->name() == name && chest != nullptr) return chest->holder.chest;
      }
    }
    return {};
  }

  void recover() {
    fleet_.mend();
    fleet_.machine().max_lag_ms = 0;
    const int most_steps = fleet_.is_cluster() ? cluster_recovery_steps : recovery_steps;
    int rested = 0;
    std::map<std::string, std::string> open_chests;
    for (int step = 0; step < most_steps && !run_.has_failed(); ++step) {
      advance(false);
      rested = is_at_rest() ? rested + 1 : 0;
      // One who is still walking can leave a chest's reach, and that news takes time too.
      for (const char* name : names) {
        const std::string open = open_chest_of(name);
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
              most_steps);
  }

  void stop_and_compare() {
    for (Host& host : fleet_.hosts()) host.shut_down();
    for (int step = 0; step < recovery_steps && fleet_.any_server() != nullptr; ++step)
      advance(false);
    if (fleet_.any_server() != nullptr) run_.fail("recovers", "a server does not stop");
    Queries& database = fleet_.database().queries();
    model_.book().check_against(database);
    const StartingState zones = database.starting_state().value();
    for (Player& player : players_) {
      player.receive();
      player.check_zone(zones);
      const auto stored = database.load_character(parse_name(player.name())->folded).value();
      player.check_sheet(stored.value_or(CharacterRecord{}).sheet);
    }
    fleet_.check_audit();
  }

  Run run_;
  bool has_keep_;
  const std::vector<Edition>& editions_;
  Model model_;
  Fleet fleet_;
  Backend backend_{run_, model_, fleet_};
  int steps_between_faults_;
  int64_t twin_comes_ms_;  // late, so that it is made while its account's chest is in use
  std::list<Player> players_;
  std::map<std::string, int64_t> last_closed_ms_;
};

}  // namespace

RunReport simulate(const RunOptions& options) {
  if (options.staff) return staff::simulate(options);
  return options.saltmarsh ? marsh::simulate(options) : Simulation(options).play();
}

}  // namespace troupe::sim
