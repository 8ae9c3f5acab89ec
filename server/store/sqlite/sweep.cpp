#include "server/store/sqlite/sweep.h"

#include <sqlite3.h>

#include <array>

#include "server/store/scrubber.h"
#include "server/store/sqlite/data_folder.h"

namespace troupe::sqlite {
namespace {

// Each takes some tens of milliseconds, for which commits wait.
constexpr int64_t rows_per_step = 20'000;
constexpr int64_t wiped_bytes_per_step = int64_t{32} << 20;
// Every text is searched for every word.
constexpr int64_t max_words_per_round = 500;

struct Mentions {
  std::string_view table;
  std::string_view key;
  std::string_view rewrite;  // of the rows with keys in (?1, ?2]; ?3 is the last ledger id
};
constexpr auto mentions = std::to_array<Mentions>(
    {{"ledger", "id",
      "UPDATE ledger SET actor = scrub_name(actor) WHERE id > ?1 AND id <= min(?2, ?3)"
      " AND staff IS NULL AND actor NOT IN ('api', 'server') AND actor <> scrub_name(actor)"},
     {"ledger", "id",
      "UPDATE ledger SET data = scrub_json(data) WHERE id > ?1 AND id <= min(?2, ?3)"
      " AND field = 'staff' AND data <> scrub_json(data)"},
     {"answers", "rowid",
      "UPDATE answers SET body = scrub_json(body), location = NULL"
      " WHERE rowid > ?1 AND rowid <= ?2 AND ?3 AND body <> scrub_json(body)"},
     {"outcomes", "character",
      "UPDATE outcomes SET message = scrub_sentence(message), result = scrub_json(result)"
      " WHERE character > ?1 AND character <= ?2 AND ?3"
      " AND (message <> scrub_sentence(message) OR result <> scrub_json(result))"},
     {"effects", "character",
      "UPDATE effects SET source = scrub_name(source)"
      " WHERE character > ?1 AND character <= ?2 AND ?3 AND source <> scrub_name(source)"}});

void check_io(int code) {
  if (code != SQLITE_OK) throw Failure(sqlite3_errstr(code), WriteFailure::Kind::retry);
}

// Between a b-tree page's cell pointers and its cells, as SQLite's file format has it. Empty for
// any other page. Those start with a page number, which in a vast file can look like a type.
std::span<uint8_t> unused_middle(std::span<uint8_t> page, int64_t page_count) {
  const auto number_at = [&](size_t at) { return size_t{page[at]} << 8 | page[at + 1]; };
  const bool is_interior = page[0] == 2 || page[0] == 5;
  const bool is_leaf = page[0] == 10 || page[0] == 13;
  if (!(is_interior || is_leaf) ||
      std::cmp_less_equal(number_at(0) << 16 | number_at(2), page_count))
    return {};
  const size_t start = (is_leaf ? 8 : 12) + 2 * number_at(3);
  const size_t end = number_at(5) == 0 ? 65'536 : number_at(5);
  return start < end && end <= page.size() ? page.subspan(start, end - start) : page.first(0);
}

}  // namespace

void write_erasure(Database& db, const Erasure& erasure, const Progress& progress) {
  const uint64_t through = progress.next_ledger_id - 1;
  for (const CharacterId character : erasure.characters) {
    // A former name that somebody else has taken is theirs.
    constexpr std::string_view freed =
        "FROM former_names WHERE character = ?1 AND folded NOT IN (SELECT folded FROM characters)";
    db.run(fmt::format("INSERT INTO erasures (word, through_entry)"
                       " SELECT name, ?2 {0} UNION SELECT folded, ?2 {0}",
                       freed),
           character, through);
    db.run(
        fmt::format("DELETE FROM former_names WHERE character = ?1 OR folded IN (SELECT folded {})",
                    freed),
        character);
    for (const char* table : {"outcomes", "timers"})
      db.run(fmt::format("DELETE FROM {} WHERE character = ?", table), character);
  }
  if (erasure.account.empty()) return;
  db.run("INSERT INTO erasures (word, through_entry) VALUES (?, ?)", erasure.account, through);
  // All at once, since an audit compares each row of an item with the one before.
  for (const auto& [table, column] : {std::pair("ledger", "from_chest_owner"),
                                      {"ledger", "to_chest_owner"},
                                      {"checkpoint_items", "chest_owner"}}) {
    db.run(fmt::format("UPDATE {0} SET {1} = ? WHERE {1} = ?", table, column),
           chest_owner(std::string(erased_mark)), chest_owner(erasure.account));
  }
}

std::optional<Sweep::Round> Sweep::begin_round() {
  Round round;
  std::vector<std::string> words;
  for (Query row = db_.query("SELECT id, word, through_entry FROM erasures ORDER BY id LIMIT ?",
                             max_words_per_round);
       row.next_row();) {
    round.last_erasure = row.integer();
    words.push_back(row.text());
    round.through_entry = std::max(round.through_entry, row.integer());
  }
  if (words.empty()) return std::nullopt;
  const auto scrubber = std::make_shared<const Scrubber>(words);
  db_.define("scrub_name", std::bind_front(&Scrubber::name, scrubber));
  db_.define("scrub_sentence", std::bind_front(&Scrubber::sentence, scrubber));
  db_.define("scrub_json", std::bind_front(&Scrubber::json, scrubber));
  return round;
}

// A small table takes only a part of a step.
void Sweep::rewrite_rows(Round& round) {
  Transaction transaction(db_, Database::Access::write);
  Round next = round;
  while (next.table < mentions.size()) {
    const auto& [table, key, rewrite] = mentions.at(next.table);
    const int64_t last = db_.integer(
        fmt::format("SELECT {1} FROM {0} WHERE {1} > ? ORDER BY {1} LIMIT 1 OFFSET ?", table, key),
        next.after, rows_per_step);
    db_.run(rewrite, next.after, last == 0 ? INT64_MAX : last,
            std::max<int64_t>(next.through_entry, 1));
    next.after = last;
    if (last != 0) break;
    ++next.table;
  }
  if (next.table == mentions.size())
    db_.run("UPDATE erasures SET word = NULL WHERE id <= ?", next.last_erasure);
  transaction.commit();
  round = next;
}

// Gives whether it has reached the end. With the write lock held and the WAL empty, the file is the
// whole database and nothing else can change it. Only unused bytes are written, so a reader or a
// crash meanwhile is none the wiser.
bool Sweep::wipe_pages(Round& round) {
  if (db_.integer("PRAGMA auto_vacuum") != 0) fail("auto_vacuum has been switched on in it");
  if (!db_.checkpoint(Database::Checkpoint::truncate_wal)) return false;
  const Transaction lock(db_, Database::Access::write);
  std::error_code no_wal;
  if (std::filesystem::file_size(with_suffix(file_, "-wal"), no_wal) != 0 && !no_wal) return false;

  sqlite3_file& file = db_.file();
  const int64_t count = db_.integer("PRAGMA page_count");
  const auto size = static_cast<int>(db_.integer("PRAGMA page_size"));
  const int64_t end = std::min(count, round.after + wiped_bytes_per_step / size);
  std::vector<uint8_t> page(size);
  bool wiped = false;
  for (int64_t index = round.after; index < end; ++index) {
    check_io(file.pMethods->xRead(&file, page.data(), size, index * size));
    const std::span<uint8_t> middle = unused_middle(page, count);
    if (std::all_of(middle.begin(), middle.end(), std::logical_not())) continue;
    std::fill(middle.begin(), middle.end(), 0);
    db_.forget_cached_pages();  // or the stale bytes would be written back
    check_io(file.pMethods->xWrite(&file, middle.data(), static_cast<int>(middle.size()),
                                   index * size + (middle.data() - page.data())));
    wiped = true;
  }
  if (wiped) check_io(file.pMethods->xSync(&file, SQLITE_SYNC_NORMAL));
  round.after = end;
  return end == count;
}

bool Sweep::step() {
  if (!round_) round_ = begin_round();
  if (!round_) return true;
  if (round_->table < mentions.size()) {
    rewrite_rows(*round_);
    return false;
  }
  if (!wipe_pages(*round_)) return false;
  db_.run("DELETE FROM erasures WHERE id <= ?", round_->last_erasure);
  round_ = begin_round();
  return !round_;
}

}  // namespace troupe::sqlite
