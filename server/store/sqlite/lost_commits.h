#pragma once

#include <cstdint>
#include <filesystem>

#include "server/store/sqlite/database.h"
#include "server/store/store.h"

namespace troupe::sqlite {

// Before the database is opened for writing, with its folder locked. Gives how many commits it has
// lost, by its CommitCount. If any, the WAL is copied aside, since the next write would overwrite
// whatever lies past the damage. Fails if what is left is corrupt.
uint64_t count_lost_commits(const std::filesystem::path& file, int64_t now_ms);

// Adds a problem if it has fewer commits than `made`, a CommitCount that was read before it.
void audit_commits(Database& db, uint64_t made, AuditReport& report);

}  // namespace troupe::sqlite
