#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/records/records.h"
#include "shared/wire/messages.h"

// What makes a request that is sent again take effect once, and get its true answer.
namespace troupe {

inline constexpr size_t remembered_nonces = 16;

// At each login. Under a nonce that has been forgotten, nothing up to `sent_through` will run.
void open_nonce(CharacterRecord& record, uint64_t nonce, uint64_t sent_through);

// The nonce is open. It then counts as the latest login's.
void make_latest(CharacterRecord& record, uint64_t nonce);

// Null if it is new, or has been forgotten. Marks are in the order of their logins.
const NonceMark* find_mark(const CharacterRecord& record, uint64_t nonce);

// One client's outcomes. Those of durable commands go into its character's record, to be stored
// with their changes. The rest stay here, since no client sends those again after a restart.
class Replay {
 public:
  // The nonce is open.
  Replay(const CharacterRecord& record, uint64_t nonce);

  uint64_t nonce() const { return nonce_; }

  // Nothing if the request is new. Otherwise the outcome that it had, or else a refusal that says
  // whether it never ran or has been forgotten.
  std::optional<Outcome> recall(const CharacterRecord& record, const msg::Request& request) const;

  // For a request that has just run.
  void remember(CharacterRecord& record, const Reply& reply, bool durable);

 private:
  // Requests in a row that ended alike, as most do.
  struct Run {
    uint64_t first = 0;
    uint64_t last = 0;
    std::optional<Refusal> refusal;
  };

  uint64_t nonce_;
  uint64_t forgotten_through_;
  std::vector<Run> transient_;
};

}  // namespace troupe
