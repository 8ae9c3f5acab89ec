#include "tests/sim/server.h"

#include "tests/sim/plants.h"

namespace troupe::sim {

Server::Server(Run& run, Machine& machine, const StartingState& start)
    : run_(run),
      machine_(machine),
      network_(run, machine.max_lag_ms),
      writer_(planted_writer(machine.plant, machine.disk)),
      queue_(*writer_, machine.disk.queries()),
      engine_(
          machine.pack,
          {.limits = machine.limits, .seed = run.random.next(), .script_log = machine.script_log},
          start, now(), *this, queue_, door_) {}

Clocks Server::now() const {
  const int64_t error_ms = run_.now_ms < machine_.wall_wrong_until_ms ? machine_.wall_error_ms : 0;
  return {machine_.steady_start_ms + run_.now_ms, machine_.wall_start_ms + run_.now_ms + error_ms};
}

void Server::tick() {
  engine_.tick(now());
  Scene& scene = chronicle_->scenes.emplace_back(Scene{.content = world_.content});
  scene.characters.reserve(world_.present.size());
  for (const auto& [entity, character] : world_.present)
    scene.characters.push_back(character->presence->state);
  for (const auto& [id, zone] : world_.zones) {
    for (const Corpse& corpse : zone.corpses) scene.characters.push_back(corpse.state);
  }
}

void Server::work() {
  if (machine_.disk.is_stalled()) return;
  // Often too few steps to finish, so that reads and commits straddle ticks.
  for (int steps = run_.random.between(0, 4); steps > 0 && !machine_.disk.is_stalled(); --steps)
    queue_.write(now().wall_ms);
  for (int steps = run_.random.between(0, 2); steps > 0; --steps) queue_.read();
}

// The engine asks this after it has run the commands and before it builds frames.
size_t Server::unsent_bytes(ConnectionId connection) const {
  if (machine_.plant == Plant::lost_event) keep_only_last_events(world_);
  return network_.unsent_bytes(connection);
}

}  // namespace troupe::sim
