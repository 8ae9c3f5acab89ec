#include "tests/sim/disk.h"

namespace troupe::sim {
namespace {

Refused disk_error() {
  return refuse(Error::storage_unavailable, "disk I/O error");
}

}  // namespace

Result<> Disk::commit(std::span<const Batch> batches) {
  const uint64_t last = batches.back().number;
  if (is_failing() && run_.random.one_in(2)) {
    run_.count("fault: failed commit");
    run_.trace("disk: fails to store through batch {}", last);
    return disk_error();
  }
  if (const Result<> stored = ForwardingStore::commit(batches); !stored) {
    run_.fail("store", "a sound disk refused batch {}: {}", last, stored.error().message);
    return stored;
  }
  run_.trace("disk: stores through batch {}{}", last, is_failing() ? ", but reports failure" : "");
  model_.on_commit(batches);
  if (!is_failing()) return {};
  run_.count("fault: ambiguous commit");
  return disk_error();
}

Result<std::optional<CharacterRecord>> Disk::load_character(std::string_view folded_name) {
  if (!is_failing()) return ForwardingStore::load_character(folded_name);
  run_.count("fault: failed read");
  return disk_error();
}

}  // namespace troupe::sim
