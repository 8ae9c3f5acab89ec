#pragma once

#include <cstdint>
#include <optional>

#include "server/records/records.h"

// What makes a request that is sent again take effect once.
namespace troupe {

inline constexpr size_t remembered_nonces = 16;

// At each login. Under a nonce that has been forgotten, nothing up to `sent_through` will run.
void open_nonce(CharacterRecord& record, uint64_t nonce, uint64_t sent_through);

// The outcome that the request had, or a refusal if that has been forgotten. Nothing if it is new.
std::optional<Outcome> recall(const CharacterRecord& record, uint64_t nonce, uint64_t seq);

// For a request that has just run. The ordinal is filled in.
void remember(CharacterRecord& record, Outcome outcome);

}  // namespace troupe
