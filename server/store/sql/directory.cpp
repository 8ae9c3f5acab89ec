// A character or a key is one row, so its INSERT decides who gets it. The rules for names and
// places look at many rows, so those claims take turns under a lock.

#include <set>
#include <utility>

#include "server/store/sql/writer.h"
#include "shared/core/utf8.h"

namespace troupe::sql {
namespace {

std::string_view kind_of(const Claim& claim) {
  return claim.kind == Claim::Kind::idempotency_key ? "idempotency key" : "character";
}

// The parameters are the folded name, the skeleton, the writer and the account. A new character is
// in `claims`, then in both tables, then in `characters` alone, so the union counts it once.
constexpr std::string_view name_rules = R"(
  WITH clashes (name, folded) AS (
    SELECT name, folded FROM characters WHERE folded = ?1 OR skeleton = ?2
    UNION ALL SELECT name, key FROM claims WHERE (kind = 'character' AND key = ?1 OR skeleton = ?2)
      AND name IS NOT NULL AND (key, writer) <> (?1, ?3)),
  on_account (folded) AS (
    SELECT folded FROM characters WHERE account = ?4 AND deleted_ms IS NULL
    UNION SELECT key FROM claims WHERE account = ?4))";

}  // namespace

Written<uint64_t> RowWriter::reserve_ids(uint64_t count) {
  TROUPE_ASSERT(count > 0);
  uint64_t first = 0;
  const auto reserve = [&] {
    Progress progress = lock_ids(db_);
    first = std::exchange(progress.next_id, progress.next_id + count);
    write_ids(db_, progress);
  };
  return write(Flush::now, reserve).map([&] { return first; });
}

Written<NameClaim> RowWriter::claim_name(const Name& name, std::string_view account,
                                         size_t account_limit) {
  static const std::string insert = std::string(name_rules) + R"(
    INSERT INTO claims (kind, key, skeleton, writer, account, name)
    SELECT 'character', ?1, ?2, ?3, ?4, ?5 WHERE NOT EXISTS (SELECT 1 FROM clashes)
      AND (?4 IS NULL OR (SELECT count(*) FROM on_account) < ?6) ON CONFLICT DO NOTHING)";
  static const std::string explain = std::string(name_rules) + R"(
    SELECT EXISTS (SELECT 1 FROM claims WHERE (kind, key, writer) = ('character', ?1, ?3)),
      (SELECT count(*) FROM on_account), (SELECT name FROM clashes ORDER BY folded <> ?1 LIMIT 1))";
  NameClaim result;
  const auto claim = [&] {
    db_.lock("names");
    db_.run(insert, name.folded, name.skeleton, name_, null_if_empty(account), name.text,
            sql_limit(account_limit));
    Query row = db_.query(explain, name.folded, name.skeleton, name_, null_if_empty(account));
    row.next_row();
    const bool held = row.integer() != 0;
    result.on_account = row.natural();
    if (!row.next_is_null()) result.clash = row.text();
    result.granted = held && !result.clash;
    if (result.granted && !account.empty())
      result.chest_items = read_items_of(db_, {}, chest_owner(std::string(account)));
  };
  return write(Flush::with_next_commit, claim).map([&] { return result; });
}

Written<NameClaim> RowWriter::claim_new_name(const Name& name, std::string_view folded_now) {
  static const std::string insert = std::string(name_rules) + R"(
    INSERT INTO claims (kind, key, skeleton, writer, name)
    SELECT 'character', ?1, ?2, ?3, ?6 WHERE NOT EXISTS (SELECT 1 FROM clashes WHERE folded <> ?5)
    ON CONFLICT (kind, key) DO UPDATE SET skeleton = ?2, name = ?6 WHERE claims.writer = ?3)";
  static const std::string explain =
      std::string(name_rules) +
      " SELECT name FROM clashes WHERE folded <> ?5 ORDER BY folded <> ?1";
  constexpr std::optional<std::string_view> no_account;
  NameClaim result;
  const auto claim = [&] {
    db_.lock("names");
    db_.run(insert, name.folded, name.skeleton, name_, no_account, folded_now, name.text);
    Query row = db_.query(explain, name.folded, name.skeleton, name_, no_account, folded_now);
    result.granted = !row.next_row();
    if (!result.granted) result.clash = row.text();
  };
  return write(Flush::with_next_commit, claim).map([&] { return result; });
}

Written<NameClaim> RowWriter::claim_places(std::span<const std::string> folded_names,
                                           std::string_view account, size_t account_limit) {
  static const std::string list = std::string(name_rules) + " SELECT folded FROM on_account";
  NameClaim result;
  const auto claim = [&] {
    db_.lock("names");
    std::set<std::string> placed;
    for (Query row = db_.query(list, "", "", name_, account); row.next_row();)
      placed.insert(row.text());
    result.on_account = placed.size();
    placed.insert(folded_names.begin(), folded_names.end());
    result.granted = placed.size() <= std::max(account_limit, result.on_account);
    if (!result.granted) return;
    for (const std::string& folded : folded_names) {
      db_.run("UPDATE claims SET account = ? WHERE kind = 'character' AND key = ? AND writer = ?",
              account, folded, name_);
    }
    result.chest_items = read_items_of(db_, {}, chest_owner(std::string(account)));
  };
  return write(Flush::with_next_commit, claim).map([&] { return result; });
}

Written<Claimed<CharacterRecord>> RowWriter::claim_character(std::string_view folded_name) {
  std::optional<std::string> rival;
  std::optional<CharacterRecord> loaded;
  std::optional<std::string> unreadable;
  const auto claim = [&] {
    const Claim wanted{Claim::Kind::character, std::string(folded_name)};
    if (db_.integer("SELECT 1 FROM characters WHERE folded = ?", folded_name) == 0) return;
    rival = take(wanted);
    if (rival) return;
    try {
      loaded = read_character(db_, folded_name);
    } catch (const Failure& failure) {
      // One character's bad sector is not retried, since every other write would wait behind it.
      unreadable = fmt::format("cannot read the database: {}", failure.what());
      fail("the claim is rolled back");
    }
    loaded ? remember(*loaded) : drop(wanted);  // it may have been renamed meanwhile
  };
  const Written<> claimed = write(Flush::with_next_commit, claim);
  if (unreadable) return tl::unexpected(WriteFailure{claimed.error().kind, *unreadable});
  return claimed.map([&] { return Claimed<CharacterRecord>{rival, std::move(loaded)}; });
}

Written<Claimed<KeptAnswer>> RowWriter::claim_key(std::string_view key, std::string_view digest,
                                                  int64_t now_ms) {
  const int64_t expiry_ms = now_ms - kept_answer_ms;
  const auto kept = [&]() -> std::optional<KeptAnswer> {
    Query row = db_.query(
        R"(SELECT request_digest, status, body, at_ms, location FROM answers
           WHERE key IN (?1, '"' || replace(replace(?1, '\', '\\'), '"', '\"') || '"')
           AND at_ms > ?2 ORDER BY request_digest <> ?3)",
        key, expiry_ms, digest);
    if (!row.next_row()) return std::nullopt;
    return KeptAnswer{std::string(key), row.text(),    clamp_to<int32_t>(row.integer()),
                      row.text(),       row.integer(), row.text()};
  };
  // A replay claims nothing, so it need not wait for the write lock.
  if (const auto answer = guarded("cannot read the database", kept); answer && *answer)
    return Claimed<KeptAnswer>{.stored = *answer};
  Claimed<KeptAnswer> result;
  const auto claim = [&] {
    const Claim wanted{Claim::Kind::idempotency_key, std::string(key)};
    result.rival = take(wanted);
    if (!result.rival) result.stored = kept();
    if (result.stored) drop(wanted);
  };
  return write(Flush::with_next_commit, claim).map([&] { return std::move(result); });
}

Written<> RowWriter::release(std::span<const Claim> claims) {
  return write(Flush::with_next_commit, [&] {
    std::set<std::string_view> characters;
    for (const Claim& claim : claims) {
      drop(claim);
      if (claim.kind == Claim::Kind::character) characters.insert(claim.key);
    }
    if (characters.empty()) return;
    std::erase_if(stored_,
                  [&](const auto& each) { return characters.contains(each.second.name.folded); });
  });
}

void RowWriter::drop(const Claim& claim) {
  db_.run(claim.kind == Claim::Kind::account_place
              ? "UPDATE claims SET account = NULL WHERE kind = ? AND key = ? AND writer = ?"
              : "DELETE FROM claims WHERE kind = ? AND key = ? AND writer = ?",
          kind_of(claim), claim.key, name_);
}

// Gives the rival that has it instead. The idle update locks a rival's row and returns it, where a
// read afterwards could find it released.
std::optional<std::string> RowWriter::take(const Claim& claim) {
  Query row = db_.query(
      "INSERT INTO claims (kind, key, writer) VALUES (?, ?, ?)"
      " ON CONFLICT (kind, key) DO UPDATE SET writer = claims.writer RETURNING writer",
      kind_of(claim), claim.key, name_);
  std::string holder;
  while (row.next_row()) holder = row.text();
  return holder == name_ ? std::nullopt : std::optional(holder);
}

void RowWriter::reject_if_contested(const Claim& claim) {
  db_.query("SELECT writer FROM claims WHERE kind = ? AND key = ? AND writer <> ?", kind_of(claim),
            claim.key, name_)
      .run([claim](const std::string& rival) {
        fail("the {} {} is claimed by the writer \"{}\"", kind_of(claim), printable(claim.key),
             printable(rival));
      });
}

}  // namespace troupe::sql
