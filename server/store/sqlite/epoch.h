#pragma once

#include "server/store/sqlite/schema.h"

namespace troupe::sqlite {

uint64_t next_free_id(const Progress& progress);

// For a database that has gone back in time. Its ids go on from far ahead, so that none that was
// given out in the lost time names something else. `known_free_id` is from any later copy.
void begin_epoch(Database& db, uint64_t known_free_id, int64_t now_ms);

}  // namespace troupe::sqlite
