// A character or a key is one row, so its INSERT decides who gets it. The rules for names and
// places look at many rows, so those claims take turns under a lock.

#include <set>
#include <utility>

#include "server/auth/digest.h"
#include "server/store/sql/writer.h"
#include "shared/core/utf8.h"

namespace troupe::sql {
namespace {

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

std::string_view kind_of(const Claim& claim) {
  using enum Claim::Kind;
  if (claim.kind == zone) return instance_in(claim.key).empty() ? "zone" : "instance";
  if (claim.kind == account_chests) return "chests";
  if (claim.kind == closed_account) return "closed account";
  return claim.kind == idempotency_key ? "idempotency key" : "character";
}

// An account goes by its digest, since a claim on it can outlast its erasure.
std::string key_of(const Claim& claim) {
  using enum Claim::Kind;
  const bool is_account = claim.kind == account_chests || claim.kind == closed_account;
  return is_account ? sha256_hex(claim.key) : claim.key;
}

// The idle update locks a rival's row and returns it, where a read afterwards could find it
// released.
template <class T>
Claimed<T> RowWriter::take(const Claim& claim) {
  Query row = db_.query(
      "INSERT INTO claims (kind, key, writer) VALUES (?, ?, ?)"
      " ON CONFLICT (kind, key) DO UPDATE SET writer = claims.writer RETURNING writer, lender",
      kind_of(claim), key_of(claim), name_);
  Claimed<T> claimed;
  while (row.next_row()) {
    if (std::string holder = row.text(); holder != name_) claimed.rival = std::move(holder);
    claimed.lender = row.text();
  }
  return claimed;
}

// `read` claims something and loads it. One bad sector is not retried, since every other write
// would wait behind it.
template <class Read>
auto RowWriter::claim_and_read(const Read& read) {
  bool is_loading = false;
  decltype(read(is_loading)) claimed;
  std::optional<std::string> unreadable;
  const Written<> written = write(Flush::with_next_commit, [&] {
    try {
      claimed = read(is_loading);
    } catch (const Failure& failure) {
      if (!is_loading) throw;
      unreadable = fmt::format("cannot read the database: {}", failure.what());
      fail("the claim is rolled back");
    }
  });
  return written.map([&] { return std::move(claimed); })
      .map_error([&](const WriteFailure& failure) {
        return WriteFailure{failure.kind, unreadable.value_or(failure.message)};
      });
}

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
    result.is_held_up = is_contested({Claim::Kind::closed_account, std::string(account)});
    if (result.is_held_up) return;
    db_.run(insert, name.folded, name.skeleton, name_, null_if_empty(account), name.text,
            sql_limit(account_limit));
    Query row = db_.query(explain, name.folded, name.skeleton, name_, null_if_empty(account));
    row.next_row();
    const bool held = row.integer() != 0;
    result.on_account = row.natural();
    if (!row.next_is_null()) result.clash = row.text();
    result.granted = held && !result.clash;
    result.is_held_up =
        !held && !result.clash && (account.empty() || result.on_account < account_limit);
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
      R"( SELECT EXISTS (SELECT 1 FROM claims WHERE (kind, key, writer) = ('character', ?1, ?3)),
      (SELECT name FROM clashes WHERE folded <> ?5 ORDER BY folded <> ?1 LIMIT 1))";
  constexpr std::optional<std::string_view> no_account;
  NameClaim result;
  const auto claim = [&] {
    db_.lock("names");
    db_.run(insert, name.folded, name.skeleton, name_, no_account, folded_now, name.text);
    Query row = db_.query(explain, name.folded, name.skeleton, name_, no_account, folded_now);
    row.next_row();
    const bool held = row.integer() != 0;
    if (!row.next_is_null()) result.clash = row.text();
    result.granted = held && !result.clash;
    result.is_held_up = !held && !result.clash;
  };
  return write(Flush::with_next_commit, claim).map([&] { return result; });
}

Written<NameClaim> RowWriter::claim_places(std::span<const std::string> folded_names,
                                           std::string_view account, size_t account_limit) {
  static const std::string list = std::string(name_rules) + " SELECT folded FROM on_account";
  NameClaim result;
  const auto claim = [&] {
    db_.lock("names");
    result.is_held_up = is_contested({Claim::Kind::closed_account, std::string(account)});
    if (result.is_held_up) return;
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
  return claim_and_read([&](bool& is_loading) -> Claimed<CharacterRecord> {
    const Claim wanted{Claim::Kind::character, std::string(folded_name)};
    const int64_t presence = db_.integer(
        "SELECT CASE WHEN online OR npc THEN 2 ELSE 1 END FROM characters WHERE folded = ?",
        folded_name);
    if (presence == 0) return {};
    Claimed<CharacterRecord> claimed = take<CharacterRecord>(wanted);
    claimed.is_online = presence == 2;
    if (claimed.rival) return claimed;
    is_loading = true;
    claimed.stored = read_character(db_, folded_name);
    claimed.stored ? remember(*claimed.stored)
                   : drop(wanted);  // it may have been renamed meanwhile
    return claimed;
  });
}

Written<bool> RowWriter::close_account(std::string_view account) {
  bool is_closed = false;
  const auto close = [&] {
    db_.lock("names");
    const bool has_newcomer =
        db_.integer(
            "SELECT 1 FROM claims WHERE account = ?1 AND writer <> ?2 AND NOT EXISTS"
            " (SELECT 1 FROM characters WHERE folded = claims.key AND characters.account = ?1)",
            account, name_) != 0;
    is_closed =
        !has_newcomer && !take<bool>({Claim::Kind::closed_account, std::string(account)}).rival;
  };
  return write(Flush::with_next_commit, close).map([&] { return is_closed; });
}

Written<Claimed<StoredZones>> RowWriter::claim_zone(std::string_view address) {
  return claim_and_read([&](bool& is_loading) {
    const Claim wanted{Claim::Kind::zone, std::string(address)};
    const bool was_free = db_.integer("SELECT 1 FROM claims WHERE kind = ? AND key = ?",
                                      kind_of(wanted), address) == 0;
    Claimed<StoredZones> claimed = take<StoredZones>(wanted);
    claimed.was_free = was_free;
    is_loading = true;
    if (!claimed.rival) claimed.stored = read_zones(db_, address);
    return claimed;
  });
}

Written<Claimed<std::vector<HeldItem>>> RowWriter::claim_chests(std::string_view account) {
  return claim_and_read([&](bool& is_loading) {
    const Claim wanted{Claim::Kind::account_chests, std::string(account)};
    auto claimed = take<std::vector<HeldItem>>(wanted);
    is_loading = true;
    if (!claimed.rival) claimed.stored = read_items_of(db_, {}, chest_owner(wanted.key));
    return claimed;
  });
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
    result = take<KeptAnswer>(wanted);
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
    forget(characters);
  });
}

void RowWriter::forget(const std::set<std::string_view>& folded_names) {
  if (folded_names.empty()) return;
  std::erase_if(stored_,
                [&](const auto& each) { return folded_names.contains(each.second.name.folded); });
}

void RowWriter::drop(const Claim& claim) {
  const auto change = [&](std::string_view how, std::string_view only = "") {
    db_.run(fmt::format("{} WHERE kind = ? AND key = ? AND writer = ? {}", how, only),
            kind_of(claim), key_of(claim), name_);
  };
  if (claim.kind == Claim::Kind::account_place) return change("UPDATE claims SET account = NULL");
  if (claim.kind == Claim::Kind::character)
    change("UPDATE claims SET writer = lender, lender = NULL", "AND lender IS NOT NULL");
  change("DELETE FROM claims");
}

bool RowWriter::is_contested(const Claim& claim) {
  return db_.integer("SELECT 1 FROM claims WHERE kind = ? AND key = ? AND writer <> ?",
                     kind_of(claim), key_of(claim), name_) != 0;
}

void RowWriter::reject_if_contested(const Claim& claim) {
  db_.query("SELECT writer FROM claims WHERE kind = ? AND key = ? AND writer <> ?", kind_of(claim),
            key_of(claim), name_)
      .run([claim](const std::string& rival) {
        fail("the {} {} is claimed by the writer \"{}\"", kind_of(claim), printable(claim.key),
             printable(rival));
      });
}

}  // namespace troupe::sql
