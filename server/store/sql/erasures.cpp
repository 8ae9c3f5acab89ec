#include "server/store/sql/erasures.h"

#include <array>

#include "server/store/sql/json_columns.h"

namespace troupe::sql {
namespace {

// It takes some tens of milliseconds, for which commits wait.
constexpr int64_t swept_rows_per_step = 20'000;
// Every text is searched for every word.
constexpr int64_t max_words_per_round = 500;

// A column that may mention somebody.
struct Mentions {
  std::string_view table;
  std::string_view key;  // an indexed number, by which the table is read in stretches
  std::string_view column;
  std::string (*scrub)(const Scrubber&, const std::string& text, uint64_t key);
  std::string_view condition = "TRUE";
  std::string_view also_set;
};

template <auto scrub>
std::string of_any_time(const Scrubber& scrubber, const std::string& text, uint64_t /*key*/) {
  return (scrubber.*scrub)(text);
}

std::string scrub_actor(const Scrubber& scrubber, const std::string& text, uint64_t entry) {
  return scrubber.actor(text, entry);
}

std::string scrub_rename(const Scrubber& /*scrubber*/, const std::string& data, uint64_t /*key*/) {
  return with_members(data, {"name", "former_name"},
                      [](const std::string&) { return std::string(erased_mark); });
}

std::string scrub_accounts(const Scrubber& scrubber, const std::string& data, uint64_t entry) {
  return with_members(data, {"account", "former_account"},
                      [&](const std::string& account) { return scrubber.account(account, entry); });
}

constexpr auto mentions = std::to_array<Mentions>(
    {{"ledger", "id", "actor", scrub_actor, "staff IS NULL AND actor NOT IN ('api', 'server')"},
     {"ledger", "id", "data", scrub_rename,
      "field = 'staff' AND key = 'rename'"
      " AND (SELECT substr(name, 1, 1) FROM characters WHERE id = character) = '('"},
     {"ledger", "id", "data", scrub_accounts, "field = 'staff' AND instr(data, 'account') > 0"},
     {"answers", "at_ms", "body", of_any_time<&Scrubber::answer>, "TRUE", ", location = NULL"},
     {"outcomes", "character", "message", of_any_time<&Scrubber::sentence>},
     {"outcomes", "character", "result", of_any_time<&Scrubber::result>},
     {"effects", "character", "source", of_any_time<&Scrubber::name>}});

// In the rows with keys in (after, through]. A text that has changed since it was read is left.
void scrub_stretch(Database& db, const Mentions& in, const Scrubber& scrubber, int64_t after,
                   int64_t through) {
  std::vector<std::tuple<int64_t, std::string, std::string>> changes;
  for (Query row = db.query(fmt::format("SELECT {1}, {2} FROM {0} WHERE {1} > ? AND {1} <= ?"
                                        " AND {2} IS NOT NULL AND {3}",
                                        in.table, in.key, in.column, in.condition),
                            after, through);
       row.next_row();) {
    const int64_t key = row.integer();
    std::string text = row.text();
    if (std::string scrubbed = in.scrub(scrubber, text, key); scrubbed != text)
      changes.emplace_back(key, std::move(text), std::move(scrubbed));
  }
  const std::string update = fmt::format("UPDATE {0} SET {2} = ?3{3} WHERE {1} = ?1 AND {2} = ?2",
                                         in.table, in.key, in.column, in.also_set);
  for (const auto& [key, text, scrubbed] : changes) db.run(update, key, text, scrubbed);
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
      CASE WHEN EXISTS (SELECT 1 FROM characters WHERE folded = own.folded)
        OR EXISTS (SELECT 1 FROM others
                   WHERE folded = own.folded AND through_entry > own.through_entry)
      THEN through_entry ELSE ?2 END
    FROM former_names AS own WHERE character = ?1)sql",
         character, through);
  for (const char* table : {"former_names", "outcomes", "timers"})
    db.run(fmt::format("DELETE FROM {} WHERE character = ?", table), character);
}

// The chests change owner all at once, since an audit compares each row of an item with the one
// before. They were empty after the row `through`.
void forget_account(Database& db, const std::string& account, uint64_t through) {
  db.lock("checkpoint");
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
         SELECT data, max(id) FROM ledger WHERE field = 'staff' AND key = 'link'
         AND substr(data, instr(data, ',"account":')) = ? GROUP BY data)sql",
                            fmt::format(",{}}}", json_member("account", erasure.account)));
       row.next_row();) {
    std::string guest = text_member(row.text(), "former_account");
    accounts.emplace_back(std::move(guest), row.natural());
  }
  for (const auto& [account, last_entry] : accounts) forget_account(db, account, last_entry);
}

std::optional<Sweep::Round> Sweep::begin_round() {
  int64_t last_erasure = 0;
  std::vector<ErasedWord> words;
  for (Query row = db_.query(R"(
         SELECT id, word, folded IS NULL, after_entry, through_entry,
           EXISTS (SELECT 1 FROM characters WHERE folded = erasures.folded), folded
         FROM erasures ORDER BY id LIMIT ?)",
                             max_words_per_round);
       row.next_row();) {
    last_erasure = row.integer();
    ErasedWord word{row.text(), row.integer() != 0, row.natural(), row.natural(),
                    row.integer() != 0};
    if (word.text.empty()) continue;
    words.push_back(word);
    // A refusal may quote a name as somebody typed it.
    word.text = row.text();
    if (!word.is_account) words.push_back(word);
  }
  if (last_erasure == 0) return std::nullopt;
  return Round{last_erasure, Scrubber(words)};
}

// A small table takes only a part of a step.
void Sweep::rewrite_rows(Round& round) {
  Transaction transaction(db_, Database::Access::write);
  size_t column = round.column;
  int64_t after = round.after;
  for (; column < mentions.size(); ++column, after = INT64_MIN) {
    const Mentions& in = mentions.at(column);
    const int64_t through =
        db_.integer(fmt::format("SELECT coalesce((SELECT {1} FROM {0} WHERE {1} > ? ORDER BY {1}"
                                " LIMIT 1 OFFSET ?), ?)",
                                in.table, in.key),
                    after, swept_rows_per_step, INT64_MAX);
    scrub_stretch(db_, in, round.scrubber, after, through);
    after = through;
    if (through != INT64_MAX) break;
  }
  if (column == mentions.size())
    db_.run("UPDATE erasures SET word = NULL, folded = NULL WHERE id <= ?", round.last_erasure);
  transaction.commit();
  round.column = column;
  round.after = after;
}

bool Sweep::step() {
  if (!round_) round_ = begin_round();
  if (!round_) return true;
  if (round_->column < mentions.size()) {
    rewrite_rows(*round_);
    return false;
  }
  if (!wipe_(round_->wiped)) return false;
  db_.run("DELETE FROM erasures WHERE id <= ?", round_->last_erasure);
  round_ = begin_round();
  return !round_;
}

}  // namespace troupe::sql
