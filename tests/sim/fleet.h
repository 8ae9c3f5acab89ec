#pragma once

#include <list>

#include "shared/replica/client.h"
#include "tests/sim/host.h"

namespace troupe::sim {

// The servers of a run, one or three, with their database and all that can go wrong with them.
class Fleet {
 public:
  struct Dialled {
    std::shared_ptr<Link> link;
    std::shared_ptr<Airway> airway;
    std::shared_ptr<Chronicle> chronicle;
  };

  // The first host prefers the first of `zones`, and so on, unless the seed has it prefer none.
  Fleet(Run& run, const RunOptions& options, Machine machine, DiskWatcher& model,
        const std::vector<std::string>& zones = {});

  Machine& machine() { return machine_; }
  Store& database() { return *database_; }
  std::list<Host>& hosts() { return hosts_; }
  bool is_cluster() const { return options_.cluster; }

  // Before the clients' turn, and after it.
  void start_due();
  void step();

  // Null if none is running.
  Server* any_server();
  // The node that the client wants, or else any, as through a load balancer. Nothing if it is down.
  std::optional<Dialled> dial(const Client& client);

  // One of docs/simulator.md's faults of servers, disks, networks and clocks. Others are only
  // noted.
  void cause(std::string_view fault);
  // One of those that only a cluster can have.
  void cause_cluster_fault();
  void reload(const Pack& pack);
  void mend();
  bool is_well() const;
  void check_audit();

 private:
  Host* any_running();
  void cause(std::string_view fault, Host& host);
  void check_one_owner();

  Run& run_;
  RunOptions options_;
  Machine machine_;
  std::unique_ptr<Store> database_;
  Leases leases_{run_};
  std::list<Host> hosts_;
};

}  // namespace troupe::sim
