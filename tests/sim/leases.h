#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "server/records/nodes.h"
#include "tests/sim/run.h"

namespace troupe::sim {

// Which nodes the database counts as members, by the beats that it has really stored.
class Leases {
 public:
  explicit Leases(Run& run) : run_(run) {}

  // Fails if the beat has dismissed a node whose lease had not run out.
  void on_beat(const std::string& name, const ClusterView& view) {
    beats_ms_[name] = run_.now_ms;
    std::erase_if(beats_ms_, [&](const auto& last) {
      if (std::ranges::find(view.nodes, last.first, &Node::name) != view.nodes.end()) return false;
      if (run_.now_ms - last.second < lease_ms)
        run_.fail("lease", "{} dismissed {}, whose lease had not run out", name, last.first);
      run_.trace("disk: {} dismisses {}", name, last.first);
      run_.count("cluster: nodes dismissed");
      return true;
    });
  }
  void on_leave(const std::string& name) { beats_ms_.erase(name); }
  bool has(const std::string& name) const { return beats_ms_.contains(name); }

 private:
  Run& run_;
  std::map<std::string, int64_t> beats_ms_;
};

}  // namespace troupe::sim
