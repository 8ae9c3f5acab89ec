#pragma once

#include <future>
#include <string>

#include "server/authoring/load.h"
#include "server/engine/engine.h"

namespace troupe {

// The folder's pack, or the built-in one for none.
LoadedContent load_served_content(const std::string& folder);

// Rereads the content on a thread of its own, so that the tick goes on meanwhile.
class Reloader {
 public:
  explicit Reloader(std::string folder) : folder_(std::move(folder)) {}

  void request() { requested_ = true; }

  // Between ticks. Invalid content is logged, and the old stays in force.
  void poll(Engine& engine);

 private:
  std::string folder_;
  bool requested_ = false;
  std::future<LoadedContent> loading_;
};

}  // namespace troupe
