// The servers that share one world, as the database knows them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace troupe {

// A node renews its lease this often, and loses it after this long without. Both are by the
// database's clock.
inline constexpr int64_t beat_ms = 1000;
inline constexpr int64_t lease_ms = 5000;

struct Node {
  std::string name;
  std::string address;  // HOST:PORT, for clients
  std::string admin;
  std::vector<std::string> preferred_zones;
  int64_t players = 0;
  int64_t instances = 0;
  bool is_draining = false;

  // These are only as it is read.
  int64_t silent_ms = 0;
  std::vector<std::string> zones;  // by address
};

struct ClusterView {
  std::vector<Node> nodes;  // by name
  uint64_t pack_hash = 0;
};

}  // namespace troupe
