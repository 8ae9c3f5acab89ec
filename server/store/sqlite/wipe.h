// An erased name must leave the files, and not only the rows. That takes two more things.
//
// - `secure_delete` zeroes what is deleted, and emptying the WAL drops the pages' older versions.
// - When SQLite rebuilds a page it can leave stale copies of live rows in the page's unused middle,
//   where no later delete reaches them: in a trial, 1 name in 1,000 survived so. VACUUM removes
//   them, but stops all writes for as long as it takes to copy the database. So the middles are
//   zeroed in place, a stretch at a time.
#pragma once

#include "server/store/sqlite/database.h"

namespace troupe::sqlite {

// Goes on from that page, and advances it. Gives whether it has reached the end.
bool wipe_pages(Database& db, const std::filesystem::path& path, int64_t& next_page);

}  // namespace troupe::sqlite
