#include "tests/sim/server.h"

#include "tests/sim/plants.h"

namespace troupe::sim {

Server::Server(Run& run, const Machine& machine, Boot boot)
    : run_(run),
      boot_(std::move(boot)),
      network_(run, machine.max_lag_ms),
      air_(run, machine.max_lag_ms, machine.is_calm),
      datagrams_(network_, air_,
                 {machine.limits.message_bytes, [&run] { return run.now_ms; },
                  [&run] { return run.random.next(); }}),
      writer_(planted_writer(boot_.plant, boot_.disk)),
      queue_(*writer_, boot_.disk.queries()),
      engine_(boot_.pack, options_for(machine), boot_.disk.queries().starting_state().value(),
              boot_.clocks(), *this, queue_, door_) {}

EngineOptions Server::options_for(const Machine& machine) {
  EngineOptions options{
      .limits = machine.limits, .seed = run_.random.next(), .script_log = machine.script_log};
  if (boot_.view) {
    options.make_peers = [this](Engine& engine) {
      return std::make_unique<cluster::Cluster>(engine, boot_.self, *boot_.view);
    };
  }
  return options;
}

void Server::tick() {
  engine_.tick(boot_.clocks());
  if (boot_.plant == Plant::early_redirect) hurry_redirects(engine_.sessions());
  Scene& scene = chronicle_->scenes.emplace_back(Scene{.content = world_.content});
  scene.characters.reserve(world_.present.size());
  for (const auto& [id, zone] : world_.zones) {
    for (const auto& [entity, character] : zone.characters)
      scene.characters.push_back({character->presence->state, id});
    for (const Corpse& corpse : zone.corpses) scene.characters.push_back({corpse.state, id});
  }
}

void Server::work() {
  const bool attends = run_.random.one_in(2);
  // Often too few steps to finish, so that reads and commits straddle ticks. A node has more to do.
  for (int steps = run_.random.between(0, boot_.view ? 12 : 5); steps > 0; --steps) {
    if (!boot_.disk.is_stalled()) {
      queue_.write(boot_.clocks().wall_ms);
      if (run_.random.one_in(2)) queue_.read();
    }
    if (attends && run_.random.one_in(2)) engine_.attend(boot_.clocks());
  }
}

// The engine asks this after it has run the commands and before it builds frames.
size_t Server::unsent_bytes(ConnectionId connection) const {
  if (boot_.plant == Plant::lost_event) keep_only_last_events(world_);
  return network_.unsent_bytes(connection);
}

}  // namespace troupe::sim
