#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace troupe::replica {

// Which node of a cluster to dial next.
class Route {
 public:
  // The seed spreads the clients of a lost node over the rest.
  explicit Route(uint64_t seed) : seed_(seed) {}

  // Empty for the address that the game gave.
  const std::string& node() const { return node_; }
  bool has_choice() const { return !others_.empty() || !node_.empty(); }

  void on_other_nodes(std::vector<std::string> addresses) {
    others_ = std::move(addresses);
    // The node that tells is not in its own list, and may be the only one that is alive.
    if (!node_.empty()) others_.push_back(node_);
  }
  // Gives false once nodes keep passing the client on, so that it waits before the next.
  bool on_redirect(std::string address) {
    constexpr int most_in_a_row = 3;
    node_ = std::move(address);
    return ++redirects_ <= most_in_a_row;
  }
  void on_playing() {
    redirects_ = 0;
    failures_ = 0;
  }
  // The game's own address comes last, since it may be that of the node which has just failed.
  void on_failure() {
    const std::string failed = std::move(node_);
    do {
      const size_t turn = failures_++ % (others_.size() + 1);
      node_ =
          turn < others_.size() ? others_[(turn + seed_ % others_.size()) % others_.size()] : "";
    } while (!node_.empty() && node_ == failed);
  }

 private:
  uint64_t seed_;
  std::string node_;
  std::vector<std::string> others_;
  size_t failures_ = 0;
  int redirects_ = 0;
};

}  // namespace troupe::replica
