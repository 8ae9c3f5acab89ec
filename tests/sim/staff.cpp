#include "tests/sim/staff.h"

#include "server/store/sqlite/sqlite_store.h"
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
        database_(open_memory_store().value()),
        disk_(run_, *database_, book_),
        machine_{.disk = disk_,
                 .plant = options.plant,
                 .pack = keep_editions().front().pack,
                 .limits = {.handshake_ms = 2000,
                            .silence_ms = 2000,
                            .linger_ms = 1000,
                            .characters_per_account = places_on_account},
                 .max_lag_ms = run_.pick(std::array{0, 40, 120}),
                 .steady_start_ms = 1'000'000,
                 .wall_start_ms = 1'800'000'000'000} {}

  RunReport play() {
    const int steps_between_faults = run_.pick(std::array{16, 32, 80});
    for (int step = 0; step < busy_steps && !run_.has_failed(); ++step) {
      if (run_.random.one_in(3)) office_.start_any();
      advance(true);
      if (server_ && run_.random.one_in(steps_between_faults)) inject_fault();
    }
    run_.trace("the faults stop");
    disk_.mend();
    settle();
    // A crash ends whatever the players had asked for, so that nothing follows the erasures.
    for (std::optional<Player>& player : players_) player.reset();
    if (server_) crash();
    for (const std::string& account : all_accounts()) office_.erase(account);
    settle();
    if (!run_.has_failed()) check_the_end();
    return run_.report();
  }

 private:
  void advance(bool busy) {
    run_.now_ms += tick_ms;
    if (!server_ && run_.now_ms >= down_until_ms_) {
      run_.trace("server: starts");
      disk_.open_writer();
      server_ = std::make_unique<Server>(run_, machine_, disk_.queries().starting_state().value());
    }
    for (std::optional<Player>& player : players_) {
      if (!player && busy) player.emplace(run_, machine_.pack);
      if (player) player->step(server_.get(), busy, machine_.max_lag_ms);
      if (player && player->is_done()) player.reset();
    }
    office_.step(server_.get());
    reader_.step(server_.get());
    if (!server_) return;
    server_->tick();
    if (crashes_before_disk_) return crash();
    server_->work();
    if (server_->engine().has_stopped()) crash();
  }

  void crash() {
    run_.trace("server: ends");
    server_->network().sever_all(Break::both_hear);
    reader_.cut();
    server_.reset();
    crashes_before_disk_ = false;
    down_until_ms_ = run_.now_ms + run_.random.between(0, 400);
  }

  void inject_fault() {
    const std::string_view fault = run_.pick(std::to_array<std::string_view>(
        {"crash", "crash before the disk", "restart", "reload", "failing disk", "stalled disk",
         "slow disk", "dropped connection", "half-open connection", "cut stream"}));
    run_.trace("fault: {}", fault);
    run_.count(fmt::format("fault: {}", fault));
    if (fault == "crash") crash();
    if (fault == "crash before the disk") crashes_before_disk_ = true;
    if (fault == "restart") server_->engine().begin_shutdown();
    if (fault == "reload") {
      machine_.pack = run_.pick(keep_editions()).pack;
      server_->engine().post([pack = machine_.pack](Engine& engine) { engine.switch_pack(pack); });
    }
    if (fault == "failing disk") disk_.fail_until(run_.now_ms + run_.random.between(1, 800));
    if (fault == "stalled disk") disk_.stall_until(run_.now_ms + run_.random.between(1, 1200));
    if (fault == "slow disk") disk_.slow_until(run_.now_ms + run_.random.between(1, 2000));
    if (fault == "cut stream") reader_.cut();
    if (Link* link = fault.ends_with("connection") ? server_->network().any_link() : nullptr)
      link->sever(run_, fault == "dropped connection" ? Break::both_hear : Break::neither_hears);
  }

  bool is_calm() {
    const auto rests = [](const std::optional<Player>& player) {
      return !player || player->is_at_rest();
    };
    return server_ && !server_->engine().is_stopping() && office_.is_at_rest() &&
           std::all_of(players_.begin(), players_.end(), rests) && !reader_.ids().empty() &&
           reader_.ids().back() == disk_.queries().cursor_at(INT64_MAX).value();
  }

  void settle() {
    for (int step = 0; !run_.has_failed() && !is_calm(); ++step) {
      if (step == most_settling_steps)
        run_.fail("recovers", "it is not over {} ticks after the faults", step);
      advance(false);
    }
  }

  void check_the_end() {
    std::vector<uint64_t> ids;
    std::set<CharacterId> online;
    for (const LedgerEntry& entry : std::vector(disk_.queries().ledger(0, SIZE_MAX).value())) {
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
      afresh.step(server_.get());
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
    const AuditReport audit = database_->audit().value();
    if (!audit.ok()) run_.fail("audit", "{}", audit.problems.front());
    run_.count("audited: ledger rows", audit.ledger_rows);
  }

  Run run_;
  std::unique_ptr<Store> database_;
  Book book_{run_};
  Disk disk_;
  Machine machine_;
  Office office_{run_, book_, machine_.wall_start_ms};
  std::unique_ptr<Server> server_;  // null while it is down
  Reader reader_;
  std::array<std::optional<Player>, 4> players_;
  int64_t down_until_ms_ = 0;
  bool crashes_before_disk_ = false;
};

}  // namespace

RunReport simulate(const RunOptions& options) {
  return Shift(options).play();
}

}  // namespace troupe::sim::staff
