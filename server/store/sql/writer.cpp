#include "server/store/sql/writer.h"

#include <random>
#include <utility>

#include "server/store/sql/erasures.h"

namespace troupe::sql {
namespace {

constexpr size_t max_remembered_characters = 65'536;

void write_ban(Database& db, const Ban& ban) {
  static const std::string write = upsert("bans", {"account"}, {"reason", "at_ms", "until_ms"});
  if (ban.until_ms && *ban.until_ms <= ban.at_ms) {
    db.run("DELETE FROM bans WHERE account = ?", ban.account);
  } else {
    db.run(write, ban.account, ban.reason, ban.at_ms, ban.until_ms);
  }
}

void write_token(Database& db, const StaffToken& token) {
  static const std::string write =
      upsert("staff_tokens", {"name"}, {"digest", "scopes", "created_ms", "made_by"});
  if (token.digest.empty()) return db.run("DELETE FROM staff_tokens WHERE name = ?", token.name);
  db.run(write, token.name, token.digest, token.scopes, token.created_ms, token.made_by);
}

void write_answer(Database& db, const KeptAnswer& answer) {
  static const std::string write =
      upsert("answers", {"key"}, {"request_digest", "status", "body", "at_ms", "location"});
  db.run(write, answer.key, answer.request_digest, answer.status, answer.body, answer.at_ms,
         null_if_empty(answer.location));
}

// The part of a batch that takes ids of the ledger, or refers to them.
void write_history(Database& db, const Batch& batch, Progress& progress) {
  for (const CharacterRecord& record : batch.characters)
    progress.next_id = std::max(progress.next_id, record.id.value + 1);
  for (const Deed& deed : batch.deeds) write_entries(db, deed, progress);
  for (const auto& [character, name] : batch.former_names) {
    db.run("INSERT INTO former_names VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", character,
           name.text, progress.next_ledger_id - 1, name.folded);
  }
  for (const auto& [entry, units, item] : batch.restorations) {
    // The row may have been pruned since the rollback read it.
    db.run(
        "INSERT INTO restored SELECT id, ?2, ?3 FROM ledger WHERE id = ?1"
        " ON CONFLICT (entry) DO UPDATE SET units = restored.units + ?2",
        entry, units, item);
  }
  for (const Erasure& erasure : batch.erasures) write_erasure(db, erasure, progress);
}

// Not a count: two writers that opened at once would pick the same next number. 0 is for none.
int64_t new_incarnation() {
  std::random_device entropy;
  return std::uniform_int_distribution<int64_t>(1, INT64_MAX)(entropy);
}

}  // namespace

RowWriter::RowWriter(Database& db, std::string name)
    : db_(db), name_(std::move(name)), incarnation_(new_incarnation()), predecessor_(read_row()) {}

RowWriter::Row RowWriter::read_row() {
  Query row = db_.query("SELECT incarnation, last_batch FROM writers WHERE name = ?", name_);
  return row.next_row() ? Row{row.integer(), row.natural()} : Row{};
}

void RowWriter::pass_fence() {
  db_.lock("writer " + name_);
  const Row row = read_row();
  last_batch_ = row.last_batch;
  if (row.incarnation == incarnation_) return;
  if (row.incarnation == -incarnation_) {
    throw Failure(
        fmt::format("the node \"{}\" has lost its lease, and others have its zones", name_),
        WriteFailure::Kind::fenced);
  }
  if (std::abs(row.incarnation) != std::abs(predecessor_.incarnation) ||
      row.last_batch != predecessor_.last_batch) {
    throw Failure(fmt::format("another process has taken over as the writer \"{}\"", name_),
                  WriteFailure::Kind::fenced);
  }
  last_batch_ = 0;
  db_.run(upsert("writers", {"name"}, {"incarnation", "last_batch"}), name_, incarnation_, 0);
  free_all_of(name_);
}

Written<> RowWriter::write(Flush flush, const std::function<void()>& work) {
  try {
    transact(flush, [&] {
      pass_fence();
      work();
    });
    return {};
  } catch (const Failure& failure) {
    stored_.clear();
    return tl::unexpected(WriteFailure{
        failure.kind, fmt::format("cannot write to the database: {}", failure.what())});
  }
}

void RowWriter::remember(CharacterRecord record) {
  if (stored_.size() >= max_remembered_characters) stored_.clear();
  const auto free = [](auto& list) { list = std::remove_reference_t<decltype(list)>(); };
  free(record.sheet.items);
  free(record.outcomes);
  free(record.chest_items);
  free(record.alarms);
  const CharacterId id = record.id;
  stored_[id.value] = std::move(record);
}

void RowWriter::write_whole(const CharacterRecord& record) {
  reject_if_contested({Claim::Kind::character, record.name.folded});
  const auto stored = stored_.find(record.id.value);
  write_character(db_, record, stored == stored_.end() ? nullptr : &stored->second);
  if (stored == stored_.end()) {
    remember(record);
  } else {
    stored->second = record;
  }
}

void RowWriter::write_money(const Purse& purse) {
  reject_if_contested({Claim::Kind::character, purse.folded_name});
  const auto stored = stored_.find(purse.character.value);
  Balances* known = stored == stored_.end() ? nullptr : &stored->second.sheet.currencies;
  write_purse(db_, purse, known);
  if (known != nullptr) *known = purse.currencies;
}

// A character that several batches of a group carry is written once, as the last has it.
void RowWriter::write_characters(std::span<const Batch> batches) {
  struct Latest {
    const CharacterRecord* record = nullptr;
    const Purse* later_purse = nullptr;
  };
  std::map<CharacterId, Latest> latest;
  for (const Batch& batch : batches) {
    for (const CharacterRecord& record : batch.characters) latest[record.id] = {&record};
    for (const Purse& purse : batch.purses) latest[purse.character].later_purse = &purse;
  }
  for (const auto& [id, last] : latest) {
    TROUPE_ASSERT(id);
    if (last.record != nullptr) write_whole(*last.record);
    if (last.later_purse != nullptr) write_money(*last.later_purse);
  }
}

void RowWriter::write_batch(const Batch& batch) {
  for (const CharacterRecord& record : batch.characters) write_outcomes(db_, record);
  for (const Deed& deed : batch.deeds) write_changes(db_, deed);
  for (const KeptAnswer& answer : batch.answers) {
    const Claim claim{Claim::Kind::idempotency_key, answer.key};
    reject_if_contested(claim);
    drop(claim);
    write_answer(db_, answer);
  }
  for (const Ban& ban : batch.bans) write_ban(db_, ban);
  for (const StaffToken& token : batch.tokens) write_token(db_, token);
  write_mail(batch);
}

Written<> RowWriter::commit(std::span<const Batch> batches) {
  return write(Flush::now, [&] {
    uint64_t last = last_batch_;
    while (!batches.empty() && batches.front().number <= last) batches = batches.subspan(1);
    write_characters(batches);
    for (const Batch& batch : batches) {
      if (batch.number != last + 1) fail("batch {} does not follow batch {}", batch.number, last);
      write_batch(batch);
      last = batch.number;
    }
    // Also for a retry that finds all stored. Only a write makes the commit wait for the disk.
    db_.run("UPDATE writers SET last_batch = ? WHERE name = ?", last, name_);
    if (batches.empty()) return;
    Progress progress = lock_ids(db_);
    for (const Batch& batch : batches) write_history(db_, batch, progress);
    write_ids(db_, progress);
    db_.run("UPDATE progress SET commits = commits + 1, saved_ms = ?", batches.back().at_ms);
  });
}

}  // namespace troupe::sql
