#pragma once

#include <span>

#include "server/records/records.h"

namespace troupe {

// Why a write is not known to be stored, and so what its writer must do.
struct WriteFailure {
  enum class Kind : uint8_t {
    retry,     // The disk is full, failing or locked. It may have been stored all the same.
    fenced,    // Another writer has taken this one's name. No write of this one's will pass again.
    rejected,  // It breaks a rule of the database, or that is damaged. A retry would fail too.
  };
  Kind kind = Kind::retry;
  std::string message;
};

template <class T = void>
using Written = tl::expected<T, WriteFailure>;

// Where one writer's changes become durable.
class CommitLog {
 public:
  virtual ~CommitLog() = default;

  // All or nothing, and on disk when it returns. A writer numbers its batches from 1, and no other
  // writer shares the count, so a retry can skip those that an ambiguous failure left stored. It
  // rejects a gap, and a character or an idempotency key that another writer has claimed.
  virtual Written<> commit(std::span<const Batch> batches) = 0;

  // A bounded step of checkpointing and pruning, about once a second. Gives the WAL's bytes, or
  // `not_found` if the database is gone.
  virtual Result<uint64_t> maintain(int64_t now_ms) = 0;

  // A bounded step of taking what has been erased out of the rows that mention it, and then out of
  // the files. Gives true once nothing is left to do. It can be cut off at any point.
  virtual Result<bool> sweep() = 0;
};

}  // namespace troupe
