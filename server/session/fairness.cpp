#include "server/session/fairness.h"

namespace troupe {
namespace {

// A fifth of a tick.
constexpr int64_t heavy_units_per_tick = 400;
// Enough for 30 small durable commands a second. The burst is small, because many accounts can
// save theirs up and spend them in the same tick.
constexpr int64_t ordinary_units_per_second = 100;
constexpr int64_t ordinary_burst = 32;
// Nobody knows that a request is dear until it has run. So one who has sent such a request stays
// heavy for long, and cannot send the next as an ordinary spender.
constexpr int64_t heavy_ms_per_unit_overspent = 500;
constexpr int64_t max_heavy_ms = 60'000;
// For each connection that an address may have, so that raising that limit for a proxy raises this.
constexpr int64_t address_units_per_second = 16;
constexpr int64_t ledger_burst_seconds = 10;
constexpr int64_t creation_burst_seconds = 20;
constexpr int64_t load_seconds = 5;

}  // namespace

// A sum of units that fades, to about what was spent in the last `load_seconds`.
class Fairness::FadingSum {
 public:
  int64_t thousandths(int64_t now_ms) const {
    constexpr int64_t span_ms = load_seconds * 1000;
    return thousandths_ - thousandths_ * std::min(now_ms - added_ms_, span_ms) / span_ms;
  }
  void add(int64_t units, int64_t now_ms) {
    thousandths_ = thousandths(now_ms) + units * 1000;
    added_ms_ = now_ms;
  }

 private:
  int64_t thousandths_ = 0;
  int64_t added_ms_ = 0;
};

struct Fairness::Account {
  Allowance ordinary;
  Allowance ledger;
  FadingSum load;
  int64_t heavy_until_ms = 0;
};

struct Fairness::Address {
  bool loopback = false;
  int64_t units_per_second = 0;
  Allowance ordinary;  // pays for its ordinary accounts alone, since the share bounds the rest
  Allowance creations;
  FadingSum load;
  int64_t crowded_until_ms = 0;
};

Fairness::Fairness(const Limits& limits) : limits_(limits), share_(heavy_units_per_tick) {}

void Fairness::begin_tick(int64_t now_ms, uint64_t committed_batch) {
  now_ms_ = now_ms;
  share_.begin_tick();
  share_.on_commit(committed_batch);
  if (now_ms - swept_ms_ >= 1000) forget_the_rested();
}

// A record that is no different from a new one need not be kept.
void Fairness::forget_the_rested() {
  swept_ms_ = now_ms_;
  std::erase_if(accounts_, [&](const auto& entry) {
    const Account& account = *entry.second;
    return entry.second.use_count() == 1 && account.load.thousandths(now_ms_) == 0 &&
           account.ledger.is_full(now_ms_) && account.heavy_until_ms <= now_ms_;
  });
  std::erase_if(addresses_, [&](const auto& entry) {
    const Address& address = *entry.second;
    return entry.second.use_count() == 1 && address.load.thousandths(now_ms_) == 0 &&
           address.creations.is_full(now_ms_);
  });
}

Fairness::Payer Fairness::open(const std::string& network, bool loopback) {
  std::shared_ptr<Address>& address = addresses_[network];
  if (!address) {
    const int64_t rate =
        address_units_per_second * static_cast<int64_t>(limits_.connections_per_address);
    const int64_t creations = limits_.new_characters_per_second;
    address = std::make_shared<Address>(
        Address{loopback, rate, Allowance(rate, rate, now_ms_),
                Allowance(creations, creations * creation_burst_seconds, now_ms_)});
  }
  Payer payer;
  payer.address_ = address;
  return payer;
}

void Fairness::identify(Payer& payer, const std::string& account) {
  std::shared_ptr<Account>& record = accounts_[account];
  if (!record) {
    const int64_t rows = limits_.ledger_rows_per_second;
    record = std::make_shared<Account>(
        Account{Allowance(ordinary_units_per_second, ordinary_burst, now_ms_),
                Allowance(rows, rows * ledger_burst_seconds, now_ms_)});
  }
  payer.account_ = record;
}

// Each payer holds its address's record, and so does the map.
size_t Fairness::connections_at(const Payer& payer) {
  return static_cast<size_t>(payer.address_.use_count() - 1);
}

bool Fairness::is_ordinary(const Payer& payer) const {
  if (!payer.playing || payer.account_->heavy_until_ms > now_ms_) return false;
  const Address& address = *payer.address_;
  if (address.crowded_until_ms <= now_ms_) return true;
  // A proxy's players share an address, so only those above an even split of it are slowed.
  const int64_t even_split =
      address.units_per_second * load_seconds * 1000 / static_cast<int64_t>(connections_at(payer));
  return load(payer) <= even_split;
}

// A new account costs nothing to make. So until it plays, it also bears a part of its address's.
int64_t Fairness::load(const Payer& payer) const {
  const int64_t own = payer.account_ ? payer.account_->load.thousandths(now_ms_) : 0;
  if (payer.playing) return own;
  return own +
         payer.address_->load.thousandths(now_ms_) / static_cast<int64_t>(connections_at(payer));
}

int64_t Fairness::ledger_wait_ms(const Payer& payer) const {
  return payer.account_ ? payer.account_->ledger.wait_ms(now_ms_) : 0;
}

bool Fairness::take_creation(const Payer& payer) const {
  return payer.address_->creations.take(now_ms_);
}

void Fairness::charge(const Payer& payer, const Cost& cost, uint64_t batch) {
  const int64_t units = cost.units();
  Address& address = *payer.address_;
  if (!is_ordinary(payer)) {
    share_.spend(cost, batch);
  } else if (!address.loopback) {
    address.ordinary.spend(units, now_ms_);
    if (address.ordinary.forgive() > 0) address.crowded_until_ms = now_ms_ + load_seconds * 1000;
  }
  address.load.add(units, now_ms_);
  if (!payer.account_) return;
  Account& account = *payer.account_;
  account.load.add(units, now_ms_);
  // Logging in is no part of play, and the share has paid for it.
  if (!payer.playing) return;
  account.ordinary.spend(units, now_ms_);
  const int64_t heavy_ms = account.ordinary.forgive() * heavy_ms_per_unit_overspent;
  account.heavy_until_ms =
      std::max(account.heavy_until_ms, now_ms_ + std::min(heavy_ms, max_heavy_ms));
}

void Fairness::charge_ledger(const Payer& payer, int64_t rows) const {
  if (payer.account_ && rows > 0) payer.account_->ledger.spend(rows, now_ms_);
}

}  // namespace troupe
