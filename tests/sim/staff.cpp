#include "tests/sim/staff.h"

#include "tests/sim/editions.h"
#include "tests/sim/staff_cast.h"

namespace troupe::sim::staff {
namespace {

constexpr int busy_steps = 300;
constexpr int most_settling_steps = 600;

class Shift {
 public:
  explicit Shift(const RunOptions& options)
      : run_(options),
        fleet_(run_, options,
               {.pack = keep_editions().front().pack,
                .limits = {.handshake_ms = 2000,
                           .silence_ms = 2000,
                           .linger_ms = 1000,
                           .offline_kept_ms = 300,
                           .characters_per_account = places_on_account},
                .max_lag_ms = run_.pick(std::array{0, 40, 120})},
               book_) {
    for (Host& host : fleet_.hosts()) host.on_end = [this] { reader_.cut(); };
  }

  RunReport play() {
    const int steps_between_faults = run_.pick(std::array{16, 32, 80});
    for (int step = 0; step < busy_steps && !run_.has_failed(); ++step) {
      if (run_.random.one_in(3)) office_.start_any();
      advance(true);
      if (run_.random.one_in(steps_between_faults)) inject_fault();
      if (fleet_.is_cluster() && run_.random.one_in(200)) fleet_.cause_cluster_fault();
    }
    fleet_.mend();
    settle();
    // A crash ends whatever the players had asked for, so that nothing follows the erasures.
    for (std::optional<Player>& player : players_) player.reset();
    for (Host& host : fleet_.hosts()) {
      if (host.server() != nullptr) host.crash();
    }
    for (const std::string& account : all_accounts()) office_.erase(account);
    settle();
    if (!run_.has_failed()) check_the_end();
    return run_.report();
  }

 private:
  void advance(bool busy) {
    run_.now_ms += tick_ms;
    fleet_.start_due();
    for (std::optional<Player>& player : players_) {
      if (!player && busy) player.emplace(run_, fleet_.machine().pack);
      if (player) player->step(fleet_, busy);
      if (player && player->is_done()) player.reset();
    }
    office_.step(fleet_);
    reader_.step(fleet_);
    fleet_.step();
  }

  void inject_fault() {
    const std::string_view fault = run_.pick(std::to_array<std::string_view>(
        {"crash", "crash before the disk", "restart", "reload", "failing disk", "stalled disk",
         "slow disk", "dropped connection", "half-open connection", "cut stream"}));
    fleet_.cause(fault);
    if (fault == "reload") fleet_.reload(run_.pick(keep_editions()).pack);
    if (fault == "cut stream") reader_.cut();
  }

  // Empty once all is calm.
  std::string unrest() {
    if (!fleet_.is_well()) return "a server is not well";
    if (!office_.is_at_rest()) return "the office has no answer";
    for (const std::optional<Player>& player : players_) {
      if (player && !player->is_at_rest()) return player->describe();
    }
    const uint64_t last = fleet_.database().queries().cursor_at(INT64_MAX).value();
    return !reader_.ids().empty() && reader_.ids().back() == last ? "" : "the reader is behind";
  }

  void settle() {
    for (int step = 0; !run_.has_failed() && !unrest().empty(); ++step) {
      if (step == most_settling_steps)
        run_.fail("recovers", "{} ticks after the faults, {}", step, unrest());
      advance(false);
    }
  }

  void check_the_end() {
    std::vector<uint64_t> ids;
    std::set<CharacterId> online;
    for (const LedgerEntry& entry :
         std::vector(fleet_.database().queries().ledger(0, SIZE_MAX).value())) {
      ids.push_back(entry.id);
      if (!entry.sheet) continue;
      const auto& [character, field] = std::tie(entry.sheet->character, entry.sheet->field);
      if ((field == "joined" && !online.insert(character).second) ||
          (field == "left" && online.erase(character) == 0))
        run_.fail("events", "entry {} says {} twice running", entry.id, field);
    }
    if (ids != reader_.ids()) run_.fail("events", "the stream is not the ledger");
    if (!online.empty()) run_.fail("events", "somebody never left");

    Reader afresh;
    for (int step = 0; step < most_settling_steps && afresh.ids().size() < ids.size(); ++step) {
      afresh.step(fleet_);
      advance(false);
    }
    // More may follow, as what lies on the ground decays.
    if (afresh.ids().size() < ids.size() ||
        !std::equal(ids.begin(), ids.end(), afresh.ids().begin()))
      run_.fail("events", "a new reader's stream is not the ledger");
    std::vector<std::string> words = all_accounts();
    words.insert(words.end(), name_pool.begin(), name_pool.end());
    for (const std::string& word : words) {
      if (const size_t at = afresh.text().find(word); at != std::string::npos)
        run_.fail("erased", "the ledger still has {}",
                  afresh.text().substr(at - std::min<size_t>(at, 200), 300));
    }
    fleet_.check_audit();
  }

  Run run_;
  Book book_{run_};
  Fleet fleet_;
  Office office_{run_, book_, fleet_.machine().wall_start_ms};
  Reader reader_;
  std::array<std::optional<Player>, 4> players_;
};

}  // namespace

RunReport simulate(const RunOptions& options) {
  return Shift(options).play();
}

}  // namespace troupe::sim::staff
