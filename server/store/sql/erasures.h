// An erased name must leave every row that mentions it. No index finds those, so each such table is
// read, a stretch at a time. The table `erasures` holds the work until it is done, so after a crash
// it starts again. It needs no fence, since a step is right whoever does it.
#pragma once

#include "server/store/scrubber.h"
#include "server/store/sql/progress.h"

namespace troupe::sql {

// Does what indexes make quick, and leaves the rest for a Sweep.
void write_erasure(Database& db, const Erasure& erasure, const Progress& progress);

class Sweep {
 public:
  // `wipe` is a bounded step of taking the rows' old bytes out of the files. It is called once the
  // rows are clean, until it gives true. Its argument starts at 0, for it to keep its place in.
  Sweep(Database& db, std::function<bool(int64_t&)> wipe) : db_(db), wipe_(std::move(wipe)) {}

  // Gives true if no work is left. No transaction may be open.
  bool step();

 private:
  struct Round {
    int64_t last_erasure = 0;
    Scrubber scrubber;
    size_t column = 0;          // past the last, it is wiping
    int64_t after = INT64_MIN;  // a key of that column's table
    int64_t wiped = 0;
  };

  std::optional<Round> begin_round();
  void rewrite_rows(Round& round);

  Database& db_;
  std::function<bool(int64_t&)> wipe_;
  std::optional<Round> round_;
};

}  // namespace troupe::sql
