#include "server/engine/bans.h"

#include <cstdlib>

#include "server/auth/digest.h"

namespace troupe {
namespace {

// Less than this is the two clocks' jitter.
constexpr int64_t least_ban_error_ms = 1000;

std::string hashed(const std::string& account) {
  return "erased:" + sha256_hex(account);
}

}  // namespace

Bans::Bans(World& world, Batcher& batcher, Peers& peers, Registry& registry, Sessions& sessions,
           const std::vector<Ban>& stored)
    : world_(world), batcher_(batcher), peers_(peers), registry_(registry), sessions_(sessions) {
  for (const Ban& ban : stored) bans_[ban.account] = ban;
}

std::optional<int64_t> Bans::time_left_ms(const Ban& ban) const {
  if (!ban.until_ms) return std::nullopt;
  const auto made = undated_bans_.find(ban.account);
  if (made == undated_bans_.end()) return *ban.until_ms - world_.now.expiry_ms();
  return *ban.until_ms - ban.at_ms - (world_.now.steady_ms - made->second);
}

bool Bans::is_in_force(const Ban& ban) const {
  return time_left_ms(ban).value_or(1) > 0;
}

const Ban* Bans::find(const std::string& account) const {
  if (bans_.empty()) return nullptr;
  for (const std::string& key : {account, hashed(account)}) {
    const auto ban = bans_.find(key);
    if (ban != bans_.end() && is_in_force(ban->second)) return &ban->second;
  }
  return nullptr;
}

Result<> Bans::check(const std::string& account) const {
  const Ban* ban = find(account);
  if (ban == nullptr) return {};
  const std::optional<int64_t> left_ms = time_left_ms(*ban);
  const std::string length = left_ms ? fmt::format(" for {} s more", (*left_ms + 999) / 1000) : "";
  const std::string& reason = ban->reason;
  return refuse(Error::banned, "This account is banned{}{}{}", length, reason.empty() ? "." : ": ",
                reason);
}

void Bans::impose(const Ban& ban) {
  lift(ban.account);
  bans_[ban.account] = ban;
  store(ban);
  if (world_.now.settled_ms) undated_bans_[ban.account] = world_.now.steady_ms;
  enforce(ban.account);
}

void Bans::store(const Ban& ban) {
  batcher_.keep(ban);
  peers_.tell(Hint::ban, {ban.account});
}

void Bans::adopt(const std::string& key, const std::optional<Ban>& stored) {
  if (!stored) {
    undated_bans_.erase(key);
    bans_.erase(key);
    return;
  }
  bans_[key] = *stored;
  enforce(key);
}

void Bans::enforce(const std::string& account) {
  const Result<> allowed = check(account);
  if (allowed) return;
  for (auto& [connection, session] : sessions_.all()) {
    if (session.account == account) sessions_.close(session, allowed.error(), false);
  }
  for (Character* character : registry_.in_memory()) {
    if (character->is_player() && character->record.account == account)
      sessions_.expel(*character, allowed.error(), false);
  }
}

void Bans::lift(const std::string& account) {
  for (const std::string& key : {account, hashed(account)}) {
    undated_bans_.erase(key);
    // One that has run out is deleted.
    if (bans_.erase(key) > 0) store(Ban{.account = key, .until_ms = 0});
  }
}

void Bans::keep_by_hash(const std::string& account) {
  const auto stored = bans_.find(account);
  if (stored == bans_.end()) return;
  Ban ban = stored->second;
  const bool holds = is_in_force(ban);
  auto undated = undated_bans_.extract(account);
  lift(account);
  if (!holds) return;
  ban.account = hashed(account);
  if (undated) undated_bans_[ban.account] = undated.mapped();
  bans_[ban.account] = ban;
  store(ban);
}

void Bans::date() {
  if (world_.now.settled_ms) return;
  for (const auto& [account, made_ms] : std::exchange(undated_bans_, {})) {
    Ban& ban = bans_.at(account);
    const int64_t error_ms = ban.at_ms - (world_.now.wall_ms - (world_.now.steady_ms - made_ms));
    if (std::abs(error_ms) < least_ban_error_ms) continue;
    ban.at_ms -= error_ms;
    if (ban.until_ms) *ban.until_ms -= error_ms;
    store(ban);
  }
}

std::vector<Ban> Bans::in_force() const {
  std::vector<Ban> bans;
  for (const auto& [account, ban] : bans_) {
    if (is_in_force(ban)) bans.push_back(ban);
  }
  return bans;
}

}  // namespace troupe
