#include "tests/sim/host.h"

#include "server/cluster/membership.h"

namespace troupe::sim {
namespace {

constexpr int64_t longest_drain_ms = 2000;
constexpr int64_t longest_halted_ms = 1000;

}  // namespace

Host::Host(Run& run, const RunOptions& options, const Machine& machine, Node self, Store& database,
           DiskWatcher& model, Leases& leases)
    : run_(run),
      options_(options),
      machine_(machine),
      self_(std::move(self)),
      disk_(run, database, self_.name, model, leases) {}

void Host::start_if_due() {
  if (server_ || stays_down_ || run_.now_ms < down_until_ms_) return;
  run_.trace("{}: starts", name());
  if (on_start) on_start(*this);
  disk_.open_writer();
  const auto clocks = [this] {
    return Clocks{machine_.steady_start_ms + run_.now_ms,
                  machine_.wall_start_ms + run_.now_ms + clock_error_ms()};
  };
  Boot boot{options_.plant, disk_, clocks, self_, machine_.pack};
  if (options_.cluster) {
    const Result<Membership> joined = join_cluster(disk_, disk_.queries(), self_, machine_.pack);
    if (!joined) return void(down_until_ms_ = run_.now_ms + 500);
    boot.pack = joined->pack;
    boot.view = joined->view;
  }
  server_ = std::make_unique<Server>(run_, machine_, std::move(boot));
}

void Host::step() {
  if (!server_ || run_.now_ms < paused_until_ms_) return;
  server_->tick();
  if (crashes_before_disk_) return crash();
  server_->work();
  if (server_->engine().batcher().progress().halted && !stopping_since_ms_) stop();
  if (stopping_since_ms_) go_on_stopping();
}

void Host::stop() {
  if (!stopping_since_ms_) stopping_since_ms_ = run_.now_ms;
  if (server_->cluster() == nullptr || !server_->cluster()->drain())
    server_->engine().begin_shutdown();
}

void Host::shut_down() {
  stays_down_ = true;
  stopping_since_ms_ = run_.now_ms;
  server_->engine().begin_shutdown();
}

void Host::go_on_stopping() {
  Engine& engine = server_->engine();
  const int64_t waited_ms = run_.now_ms - *stopping_since_ms_;
  const bool is_halted = engine.batcher().progress().halted;
  if (!engine.is_stopping()) {
    const bool is_drained = server_->cluster()->is_drained() && engine.batcher().is_clean();
    if (is_drained) run_.count("cluster: nodes drained");
    if (is_drained || is_halted || waited_ms >= longest_drain_ms) engine.begin_shutdown();
  } else if (is_halted) {
    if (waited_ms >= longest_halted_ms) crash();
  } else if (engine.has_stopped()) {
    if (options_.cluster) std::ignore = disk_.leave();
    end();
  }
}

void Host::crash() {
  const Batcher& batcher = server_->engine().batcher();
  if (disk_.last_batch() > batcher.committed()) run_.count("crash: stored, not acknowledged");
  if (disk_.last_batch() < batcher.barrier()) run_.count("crash: done, not stored");
  // A killed process closes its sockets; a power cut does not.
  server_->network().sever_all(run_.random.one_in(4) ? Break::neither_hears : Break::both_hear);
  end();
}

void Host::end() {
  run_.trace("{}: ends", name());
  if (on_end) on_end();
  server_.reset();
  crashes_before_disk_ = false;
  stopping_since_ms_.reset();
  // Now and then for so long that the others take over.
  const bool is_lost = options_.cluster && run_.random.one_in(5);
  down_until_ms_ = run_.now_ms + run_.random.between(0, is_lost ? 2 * lease_ms : 400);
}

void Host::set_clock_wrong(int64_t error_ms, int64_t until_ms) {
  clock_error_ms_ = error_ms;
  wrong_until_ms_ = until_ms;
}

bool Host::is_well() const {
  return server_ && !stopping_since_ms_ && !crashes_before_disk_ && !disk_.is_stalled() &&
         !disk_.is_dismissed() && run_.now_ms >= paused_until_ms_;
}

}  // namespace troupe::sim
