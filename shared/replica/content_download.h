#pragma once

#include <optional>

#include "shared/wire/messages.h"

namespace troupe::replica {

// Puts content chunks together. A chunk at offset 0 starts afresh, since a reload can overtake one.
class ContentDownload {
 public:
  // Gives the pack with the last chunk: `held` if that is the same, so that it stays shared.
  Result<std::optional<Pack>> add(const msg::ContentChunk& chunk, const std::optional<Pack>& held);

 private:
  uint64_t hash_ = 0;
  size_t total_bytes_ = 0;
  Bytes bytes_;
};

}  // namespace troupe::replica
