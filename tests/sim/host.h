#pragma once

#include "tests/sim/server.h"

namespace troupe::sim {

// One machine, which starts its server again whenever that has ended.
class Host {
 public:
  Host(Run& run, const RunOptions& options, const Machine& machine, Node self, Store& database,
       DiskWatcher& model, Leases& leases);

  // Called as a server is about to start, and about to end.
  std::function<void(Host&)> on_start;
  std::function<void()> on_end;

  void start_if_due();
  // A tick, and the store's work after it.
  void step();

  void crash();
  void crash_before_disk() { crashes_before_disk_ = true; }
  // As SIGTERM does.
  void stop();
  // Without a drain, and for good.
  void shut_down();
  void pause_until(int64_t at_ms) { paused_until_ms_ = at_ms; }
  void set_clock_wrong(int64_t error_ms, int64_t until_ms);

  const std::string& name() const { return self_.name; }
  const std::string& address() const { return self_.address; }
  // Null while it is down.
  Server* server() { return server_.get(); }
  Disk& disk() { return disk_; }
  int64_t clock_error_ms() const { return run_.now_ms < wrong_until_ms_ ? clock_error_ms_ : 0; }
  bool is_well() const;

 private:
  void go_on_stopping();
  void end();

  Run& run_;
  const RunOptions& options_;
  const Machine& machine_;
  Node self_;
  Disk disk_;
  std::unique_ptr<Server> server_;
  int64_t down_until_ms_ = 0;
  int64_t paused_until_ms_ = 0;
  std::optional<int64_t> stopping_since_ms_;
  int64_t clock_error_ms_ = 0;
  int64_t wrong_until_ms_ = 0;
  bool crashes_before_disk_ = false;
  bool stays_down_ = false;
};

}  // namespace troupe::sim
