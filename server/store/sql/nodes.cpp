// The part of a writer that deals with other nodes: leases, handovers and letters.

#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "server/store/sql/writer.h"

namespace troupe::sql {
namespace {

// A longer gap between two beats may have been the database's, and then everyone has one.
constexpr int64_t longest_steady_gap_ms = 3 * beat_ms + beat_ms / 2;

std::vector<std::string> split_at_commas(const std::string& text) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, ',');) parts.push_back(part);
  return parts;
}

}  // namespace

ClusterView read_cluster(Database& db, size_t instances) {
  const int64_t now_ms = db.now_ms();
  ClusterView view{.pack_hash = static_cast<uint64_t>(db.integer("SELECT hash FROM packs"))};
  for (Query row = db.query("SELECT name, address, admin, preferred_zones, players, instances,"
                            " draining, beat_ms FROM nodes ORDER BY name");
       row.next_row();) {
    view.nodes.push_back({row.text(), row.text(), row.text(), split_at_commas(row.text()),
                          row.integer(), row.integer(), row.integer() != 0,
                          now_ms - row.integer()});
  }
  for (const auto& [kind, limit] :
       {std::pair("zone", INT64_MAX), {"instance", sql_limit(instances)}}) {
    if (limit == 0) continue;
    for (Query row = db.query("SELECT writer, key FROM claims WHERE kind = ? ORDER BY key LIMIT ?",
                              kind, limit);
         row.next_row();) {
      const auto holder = std::ranges::find(view.nodes, row.text(), &Node::name);
      if (holder != view.nodes.end()) holder->zones.push_back(row.text());
    }
  }
  return view;
}

void RowWriter::write_mail(const Batch& batch) {
  std::set<std::string_view> characters;
  for (const auto& [claim, to, is_loan] : batch.handovers) {
    reject_if_contested(claim);
    if (claim.kind == Claim::Kind::character) characters.insert(claim.key);
    if (to.empty()) {
      drop(claim);
    } else {
      db_.run("UPDATE claims SET writer = ?, lender = ? WHERE kind = ? AND key = ? AND writer = ?",
              to, null_if_empty(is_loan ? name_ : ""), kind_of(claim), key_of(claim), name_);
    }
  }
  forget(characters);
  for (const Letter& letter : batch.letters) {
    if (letter.to.empty()) {
      db_.run(
          "INSERT INTO letters (recipient, sender, body) SELECT name, ?1, ?2 FROM nodes"
          " WHERE name <> ?3",
          name_, letter.body, name_);
    } else {
      db_.run("INSERT INTO letters (recipient, sender, body) VALUES (?, ?, ?)", letter.to, name_,
              letter.body);
    }
  }
  for (const uint64_t id : batch.read_letters)
    db_.run("DELETE FROM letters WHERE recipient = ? AND id = ?", name_, id);
  for (const SharedPack& pack : batch.packs)
    db_.run(upsert("packs", {"id"}, {"hash", "compiled"}), 1, pack.hash, pack.compile());
}

void RowWriter::fence(const std::string& writer) {
  db_.run("UPDATE writers SET incarnation = -abs(incarnation) WHERE name = ?", writer);
}

// The letters go first. A handover that commits meanwhile then leaves its letter behind, by which a
// later beat finds the claim.
void RowWriter::free_all_of(const std::string& writer) {
  db_.run("DELETE FROM nodes WHERE name = ?", writer);
  db_.run("DELETE FROM letters WHERE recipient = ?", writer);
  record_lost_players(db_, writer);
  db_.run("UPDATE claims SET lender = NULL WHERE lender = ?", writer);
  db_.run(
      "UPDATE claims SET writer = lender, lender = NULL WHERE writer = ? AND lender IS NOT NULL",
      writer);
  db_.run("DELETE FROM claims WHERE writer = ?", writer);
}

// Those whose leases have run out, and those that had gone before something was handed to them.
void RowWriter::dismiss_the_lost(int64_t now_ms) {
  const bool is_steady =
      db_.integer("SELECT steady_ms FROM nodes WHERE name = ?", name_) <= now_ms - lease_ms;
  const int64_t expired_ms = is_steady ? now_ms - lease_ms : INT64_MIN;
  std::vector<std::string> lost;
  for (Query row = db_.query("SELECT name FROM nodes WHERE beat_ms <= ? UNION"
                             " SELECT recipient FROM letters WHERE NOT EXISTS"
                             " (SELECT 1 FROM nodes WHERE name = recipient) ORDER BY 1",
                             expired_ms);
       row.next_row();) {
    lost.push_back(row.text());
  }
  // All the locks come before the one on the ids, as they do in each writer's own commits.
  for (const std::string& node : lost) db_.lock("writer " + node);
  for (const std::string& node : lost) {
    if (db_.integer("SELECT 1 FROM nodes WHERE name = ? AND beat_ms > ?", node, expired_ms) != 0)
      continue;
    fence(node);
    free_all_of(node);
  }
}

Written<ClusterView> RowWriter::beat(const Node& self) {
  TROUPE_ASSERT(self.name == name_);
  ClusterView view;
  const auto renew = [&] {
    const int64_t now_ms = db_.now_ms();
    db_.run(
        R"(INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?, ?8, ?8) ON CONFLICT (name) DO UPDATE SET
                 admin = excluded.admin, players = excluded.players, instances = excluded.instances,
                 draining = excluded.draining, beat_ms = ?8,
                 steady_ms = CASE WHEN ?8 - nodes.beat_ms BETWEEN 0 AND ?9 THEN nodes.steady_ms ELSE ?8 END)",
        name_, self.address, self.admin, fmt::format("{}", fmt::join(self.preferred_zones, ",")),
        self.players, self.instances, self.is_draining, now_ms, longest_steady_gap_ms);
    dismiss_the_lost(now_ms);
    view = read_cluster(db_, 0);
  };
  return write(Flush::with_next_commit, renew).map([&] { return std::move(view); });
}

Written<> RowWriter::leave() {
  return write(Flush::now, [&] {
    fence(name_);
    free_all_of(name_);
  });
}

}  // namespace troupe::sql
