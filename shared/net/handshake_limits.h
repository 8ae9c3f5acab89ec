#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>

#include "shared/net/transport.h"

namespace troupe::net {

// Counts the connections that have not opened, which no session's limit can see.
class HandshakeLimits {
 public:
  HandshakeLimits(size_t max_total, size_t max_per_address)
      : max_total_(max_total), max_per_address_(max_per_address) {}

  // Counts one more, if there is room.
  bool admit(const Peer& peer) {
    if (total_ >= max_total_) return false;
    if (!peer.loopback) {
      const auto found = per_address_.find(peer.network());
      if ((found == per_address_.end() ? 0 : found->second) >= max_per_address_) return false;
      ++per_address_[peer.network()];
    }
    ++total_;
    return true;
  }

  void release(const Peer& peer) {
    --total_;
    if (!peer.loopback && --per_address_.at(peer.network()) == 0)
      per_address_.erase(peer.network());
  }

 private:
  size_t max_total_;
  size_t max_per_address_;
  size_t total_ = 0;
  std::unordered_map<std::string, size_t> per_address_;
};

}  // namespace troupe::net
