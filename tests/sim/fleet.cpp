#include "tests/sim/fleet.h"

#include "server/store/sqlite/sqlite_store.h"
#include "tests/sim/plants.h"

namespace troupe::sim {

Fleet::Fleet(Run& run, const RunOptions& options, Machine machine, DiskWatcher& model,
             const std::vector<std::string>& zones)
    : run_(run), options_(options), machine_(std::move(machine)) {
  const auto clock = [this] { return machine_.wall_start_ms + run_.now_ms; };
  database_ = planted_store(options.plant, open_memory_store({.clock = clock}).value());
  machine_.pack = planted_pack(options.plant, machine_.pack);
  std::vector<Node> nodes = {{.name = "server"}};
  if (options.cluster) {
    nodes = {{"a", "a:7450"}, {"b", "b:7450"}, {"c", "c:7450"}};
    const size_t preferences = run_.random.one_in(3) ? 0 : zones.size();
    for (size_t index = 0; index < preferences; ++index)
      nodes.at(index).preferred_zones = {zones[index]};
  }
  for (const Node& node : nodes)
    hosts_.emplace_back(run_, options_, machine_, node, *database_, model, leases_);
}

void Fleet::start_due() {
  for (Host& host : hosts_) host.start_if_due();
}

void Fleet::step() {
  for (Host& host : hosts_) {
    host.step();
    if (is_cluster()) check_one_owner();
  }
}

// A node that has been dismissed may believe what it likes, since it can store nothing.
void Fleet::check_one_owner() {
  std::map<std::string_view, std::string_view> owners;
  for (Host& host : hosts_) {
    if (host.server() == nullptr || host.disk().is_dismissed()) continue;
    const auto own = [&](const std::string& what) {
      const auto [first, is_new] = owners.emplace(what, host.name());
      if (!is_new)
        run_.fail("one owner", "{} and {} both have {}", first->second, host.name(), what);
    };
    Engine& engine = host.server()->engine();
    for (const Character* character : engine.registry().in_memory()) {
      if (!character->is_lent) own(character->record.name.folded);
    }
    for (const auto& [id, zone] : engine.world().zones) {
      if (zone.is_served) own(zone.address);
    }
    for (const auto& [account, shared] : engine.world().account_chests) {
      if (const auto chests = shared.lock(); chests && chests->is_current) own(chests->owner);
    }
  }
}

Host* Fleet::any_running() {
  std::vector<Host*> running;
  for (Host& host : hosts_) {
    if (host.server() != nullptr) running.push_back(&host);
  }
  return running.empty() ? nullptr : run_.pick(running);
}

Server* Fleet::any_server() {
  Host* host = any_running();
  return host != nullptr ? host->server() : nullptr;
}

std::optional<Fleet::Dialled> Fleet::dial(const Client& client) {
  Server* server = client.node().empty()
                       ? any_server()
                       : std::ranges::find(hosts_, client.node(), &Host::address)->server();
  if (server == nullptr) return std::nullopt;
  return Dialled{server->network().dial(), server->air().open(), server->chronicle()};
}

void Fleet::cause(std::string_view fault) {
  run_.count(fmt::format("fault: {}", fault));
  if (Host* host = any_running()) cause(fault, *host);
}

void Fleet::cause_cluster_fault() {
  cause(run_.pick(std::to_array<std::string_view>(
      {"pause past the lease", "pause past the lease", "node cut off", "database away", "drain"})));
}

void Fleet::cause(std::string_view fault, Host& host) {
  run_.trace("fault: {} at {}", fault, host.name());
  const auto within = [&](int32_t longest_ms) {
    return run_.now_ms + run_.random.between(1, longest_ms);
  };
  Disk& disk = host.disk();
  if (fault == "crash") host.crash();
  if (fault == "crash before the disk") host.crash_before_disk();
  if (fault == "restart") host.stop();
  if (fault == "drain") std::ignore = host.server()->cluster()->drain();
  if (fault == "frozen server") host.pause_until(within(1800));
  if (fault == "pause past the lease") host.pause_until(within(3000) + lease_ms);
  if (fault == "failing disk") disk.fail_until(within(800));
  // Now and then for so long that the server takes it for hung.
  if (fault == "stalled disk")
    disk.stall_until(run_.random.one_in(12) ? within(500) + 4200 : within(1200));
  if (fault == "node cut off") disk.stall_until(within(3000) + lease_ms);
  if (fault == "database away") {
    const int64_t until_ms = within(lease_ms + 2000);
    for (Host& each : hosts_) each.disk().stall_until(until_ms);
  }
  if (fault == "slow disk") disk.slow_until(within(3000));
  if (fault == "jumping clock") {
    constexpr int64_t hour_ms = 3'600'000;
    const int64_t error_ms = hour_ms * run_.pick(std::array{1, -1, 100'000, -100'000});
    host.set_clock_wrong(error_ms, within(3000));
  }
  if (fault == "changed port") host.server()->air().change_a_port();
  if (Airway* airway = fault == "dark path" ? host.server()->air().any_airway() : nullptr) {
    const int64_t until_ms = within(5000);
    const uint32_t ways = run_.random.between(1, 3);
    if ((ways & 1) != 0) airway->darken(Airway::To::server, until_ms);
    if ((ways & 2) != 0) airway->darken(Airway::To::client, until_ms);
  }

  Link* link = fault.ends_with("connection") ? host.server()->network().any_link() : nullptr;
  if (link == nullptr) return;
  constexpr std::array halves = {Break::client_hears, Break::server_hears, Break::neither_hears};
  if (fault == "dropped connection") link->sever(run_, Break::both_hear);
  if (fault == "half-open connection") link->sever(run_, run_.pick(halves));
  if (fault == "stalled connection") {
    Pipe& pipe = run_.random.one_in(2) ? link->to_server : link->to_client;
    pipe.stall_until(within(2500));
  }
}

void Fleet::reload(const Pack& pack) {
  machine_.pack = planted_pack(options_.plant, pack);
  Server* server = any_server();
  if (server == nullptr) return;
  server->engine().post([next = machine_.pack](Engine& engine) {
    engine.peers().share(next);
    engine.switch_pack(next);
  });
}

void Fleet::mend() {
  run_.trace("the faults stop");
  machine_.is_calm = true;
  for (Host& host : hosts_) host.disk().mend();
}

bool Fleet::is_well() const {
  return std::ranges::all_of(hosts_, &Host::is_well);
}

void Fleet::check_audit() {
  const AuditReport audit = database_->audit().value();
  if (!audit.ok()) run_.fail("audit", "{}", audit.problems.front());
  run_.count("audited: ledger rows", audit.ledger_rows);
}

}  // namespace troupe::sim
