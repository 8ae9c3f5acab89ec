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
  std::string_view rewrite;  // of the rows with keys in (?1, ?2]
};
constexpr auto mentions = std::to_array<Mentions>(
    {{"ledger", "id",
      "UPDATE ledger SET actor = scrub_actor(actor, id) WHERE id > ?1 AND id <= ?2"
      " AND staff IS NULL AND actor NOT IN ('api', 'server') AND actor <> scrub_actor(actor, id)"},
     {"ledger", "id",
      "UPDATE ledger SET data = scrubbed FROM (SELECT id AS entry, CASE"
      "  WHEN key = 'rename' AND (SELECT name FROM characters WHERE id = character) GLOB '(*'"
      "  THEN json_replace(data, '$.name', '(erased)', '$.former_name', '(erased)')"
      "  ELSE json_replace(data, '$.account', scrub_account(data ->> 'account', id),"
      "    '$.former_account', scrub_account(data ->> 'former_account', id)) END AS scrubbed"
      "  FROM ledger WHERE id > ?1 AND id <= ?2 AND field = 'staff')"
      " WHERE id = entry AND data <> scrubbed"},
     {"answers", "rowid",
      "UPDATE answers SET body = scrub_answer(body), location = NULL"
      " WHERE rowid > ?1 AND rowid <= ?2 AND body <> scrub_answer(body)"},
     {"outcomes", "character",
      "UPDATE outcomes SET message = scrub_sentence(message), result = scrub_result(result)"
      " WHERE character > ?1 AND character <= ?2"
      " AND (message <> scrub_sentence(message) OR result <> scrub_result(result))"},
     {"effects", "character",
      "UPDATE effects SET source = scrub_name(source)"
      " WHERE character > ?1 AND character <= ?2 AND source <> scrub_name(source)"}});
static_assert(erased_mark == "(erased)");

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

// A name was the character's from when another had given it up, and for good unless another has
// taken it since.
void forget_names(Database& db, CharacterId character, uint64_t through) {
  db.run(R"sql(
    WITH others AS NOT MATERIALIZED (SELECT * FROM former_names WHERE character <> ?1)
    INSERT INTO erasures (word, folded, after_entry, through_entry)
    SELECT name, folded,
      (SELECT coalesce(max(through_entry), 0) FROM others
       WHERE folded = own.folded AND through_entry < own.through_entry),
      iif(folded IN (SELECT folded FROM characters) OR EXISTS (SELECT 1 FROM others
       WHERE folded = own.folded AND through_entry > own.through_entry), through_entry, ?2)
    FROM former_names AS own WHERE character = ?1)sql",
         character, through);
  for (const char* table : {"former_names", "outcomes", "timers"})
    db.run(fmt::format("DELETE FROM {} WHERE character = ?", table), character);
}

// The chests change owner all at once, since an audit compares each row of an item with the one
// before. They were empty after the row `through`.
void forget_account(Database& db, const std::string& account, uint64_t through) {
  db.run("INSERT INTO erasures (word, after_entry, through_entry) VALUES (?, 0, ?)", account,
         through);
  for (const auto& [table, column, entry] :
       {std::tuple("ledger", "from_chest_owner", "id"),
        {"ledger", "to_chest_owner", "id"},
        {"checkpoint_items", "chest_owner", "(SELECT pruned_through FROM progress)"}}) {
    db.run(fmt::format("UPDATE {0} SET {1} = ? WHERE {1} = ? AND {2} <= ?", table, column, entry),
           chest_owner(std::string(erased_mark)), chest_owner(account), through);
  }
}

}  // namespace

void write_erasure(Database& db, const Erasure& erasure, const Progress& progress) {
  const uint64_t through = progress.next_ledger_id - 1;
  for (const CharacterId character : erasure.characters) forget_names(db, character, through);
  if (erasure.account.empty()) return;
  // The same player had these as a guest. Once a link is pruned, so is every mention of its guest.
  std::vector<std::pair<std::string, uint64_t>> accounts{{erasure.account, through}};
  for (Query row = db.query(R"sql(
         SELECT data ->> 'former_account', max(id) FROM ledger WHERE field = 'staff' AND key = 'link'
         AND substr(data, instr(data, ',"account":')) = ',"account":' || json_quote(?) || '}'
         GROUP BY 1)sql",
                            erasure.account);
       row.next_row();) {
    std::string guest = row.text();
    accounts.emplace_back(std::move(guest), row.natural());
  }
  for (const auto& [account, last_entry] : accounts) forget_account(db, account, last_entry);
}

std::optional<Sweep::Round> Sweep::begin_round() {
  Round round;
  std::vector<ErasedWord> words;
  for (Query row = db_.query("SELECT id, word, folded IS NULL, after_entry, through_entry,"
                             " coalesce(folded IN (SELECT folded FROM characters), 0), folded"
                             " FROM erasures ORDER BY id LIMIT ?",
                             max_words_per_round);
       row.next_row();) {
    round.last_erasure = row.integer();
    ErasedWord word{row.text(), row.integer() != 0, row.natural(), row.natural(),
                    row.integer() != 0};
    if (word.text.empty()) continue;
    words.push_back(word);
    // A refusal may quote a name as somebody typed it.
    word.text = row.text();
    if (!word.is_account) words.push_back(word);
  }
  if (round.last_erasure == 0) return std::nullopt;
  const auto scrubber = std::make_shared<const Scrubber>(words);
  db_.define("scrub_actor", std::bind_front(&Scrubber::actor, scrubber));
  db_.define("scrub_account", std::bind_front(&Scrubber::account, scrubber));
  for (const auto& [name, scrub] : {std::pair("scrub_name", &Scrubber::name),
                                    {"scrub_sentence", &Scrubber::sentence},
                                    {"scrub_answer", &Scrubber::answer},
                                    {"scrub_result", &Scrubber::result}}) {
    db_.define(name, [scrubber, scrub = scrub](std::string_view text, uint64_t /*entry*/) {
      return std::invoke(scrub, scrubber, text);
    });
  }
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
    db_.run(rewrite, next.after, last == 0 ? INT64_MAX : last);
    next.after = last;
    if (last != 0) break;
    ++next.table;
  }
  if (next.table == mentions.size())
    db_.run("UPDATE erasures SET word = NULL, folded = NULL WHERE id <= ?", next.last_erasure);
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
