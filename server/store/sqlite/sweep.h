// An erased name must leave the files, and not only the rows. That takes three things.
//
// - Rows that mention it are rewritten. No index finds those, so every such table is read.
// - `secure_delete` zeroes what is deleted, and emptying the WAL drops the pages' older versions.
// - When SQLite rebuilds a page it can leave stale copies of live rows in the page's unused middle,
//   where no later delete reaches them: in a trial, 1 name in 1,000 survived so. VACUUM removes
//   them, but stops all writes for as long as it takes to copy the database. So the middles are
//   zeroed in place, a stretch at a time.
//
// The table `erasures` holds the work until all three are done, so after a crash it starts again.
#pragma once

#include "server/store/sqlite/schema.h"

namespace troupe::sqlite {

// Does what indexes make quick, and leaves the rest for a Sweep.
void write_erasure(Database& db, const Erasure& erasure, const Progress& progress);

class Sweep {
 public:
  Sweep(Database& db, std::filesystem::path file) : db_(db), file_(std::move(file)) {}

  // Gives true if no work is left. No transaction may be open.
  bool step();

 private:
  struct Round {
    int64_t last_erasure = 0;
    size_t table = 0;   // past the last, it is at the pages
    int64_t after = 0;  // a key of that table, or a page
  };

  std::optional<Round> begin_round();
  void rewrite_rows(Round& round);
  bool wipe_pages(Round& round);

  Database& db_;
  std::filesystem::path file_;
  std::optional<Round> round_;
};

}  // namespace troupe::sqlite
