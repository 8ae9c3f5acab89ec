#pragma once

#include <functional>
#include <future>
#include <vector>

#include "server/authoring/load.h"
#include "server/engine/engine.h"

namespace troupe::api {

// Rereads the content on a thread of its own, so that the tick goes on meanwhile. One reading runs
// at a time, so an older one never lands on a newer. For the world's thread.
class Reloader {
 public:
  // Runs as an engine task.
  using Loaded = std::function<void(Engine&, const LoadedContent&)>;

  // Reads the keys and the certificate again, and gives what went wrong.
  using Renew = std::function<std::vector<std::string>()>;

  explicit Reloader(std::function<LoadedContent()> load, Renew renew = {})
      : load_(std::move(load)), renew_(std::move(renew)) {}

  // Calls back with a reading that begins after now. Those who ask meanwhile share the next. Unless
  // all are dry runs it also renews, whatever the content is like, and warns of what failed.
  void read(Loaded loaded, bool dry_run = false);

  // Between ticks.
  void poll(Engine& engine);

 private:
  std::function<LoadedContent()> load_;
  Renew renew_;
  bool renews_ = false;
  std::shared_future<LoadedContent> reading_;
  std::vector<Loaded> served_;  // by the reading in progress
  std::vector<Loaded> waiting_;
};

// Invalid content is logged, and the old stays in force.
void put_in_force(Engine& engine, const LoadedContent& loaded, const Cause& cause);

}  // namespace troupe::api
