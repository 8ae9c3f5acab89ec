#pragma once

#include <cstddef>
#include <cstdint>

namespace troupe {

// The bounds that an operator can set.
struct Limits {
  size_t message_bytes = 4096;
  int32_t commands_per_second = 60;
  int32_t command_burst = 120;
  int32_t handshake_ms = 5000;
  int32_t silence_ms = 15'000;
  int32_t linger_ms = 10'000;      // how long a dropped character stays in the world
  int32_t offline_kept_ms = 5000;  // in memory, after a backend last needed it
  size_t unsent_bytes = size_t{1} << 20;
  int32_t behind_ms = 10'000;
  size_t waiting_operations = 5000;
  size_t connections = 10'000;
  size_t connections_per_address = 256;  // loopback is exempt
  size_t characters_per_account = 8;
  int32_t new_characters_per_second = 50;  // from one address
  int32_t ledger_rows_per_second = 200;    // for one account, past the first few of each command
  int32_t reload_wait_ms = 20'000;         // for players to download new content
  int64_t guest_away_ms = 0;               // after which a guest is erased; 0 is never
};

}  // namespace troupe
