#pragma once

#include <span>
#include <string>

#include "server/records/records.h"

namespace troupe::sim {

// Hears of all that the disk really stores.
class DiskWatcher {
 public:
  virtual ~DiskWatcher() = default;

  virtual void on_commit(std::span<const Batch> batches) = 0;
  // The disk has read the account's chests, to make or load this character.
  virtual void on_claim(const std::string& /*account*/, const std::string& /*name*/) {}
};

}  // namespace troupe::sim
