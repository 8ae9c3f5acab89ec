#include "server/cluster/chest_keeper.h"

#include "server/world/serving.h"

namespace troupe::cluster {
namespace {

constexpr int64_t chests_patience_ms = 2000;

}  // namespace

ChestKeeper::ChestKeeper(Engine& engine, Roster& roster, Mailbox& mailbox)
    : engine_(engine), world_(engine.world()), roster_(roster), mailbox_(mailbox) {
  mailbox_.on("want chests", 1, [this](const Mailbox::Mail& mail) { requests_.push_back(mail); });
  mailbox_.on("chests", 1, [this](const Mailbox::Mail& mail) { held_.insert(mail.words[0]); });
}

std::shared_ptr<Chests> ChestKeeper::chests_of(const std::string& account) const {
  const auto shared = world_.account_chests.find(account);
  return shared != world_.account_chests.end() ? shared->second.lock() : nullptr;
}

std::shared_ptr<void> ChestKeeper::pin_of(const std::string& account) {
  std::shared_ptr<void> pin = pins_[account].lock();
  if (!pin) pins_[account] = pin = std::make_shared<bool>();
  return pin;
}

void ChestKeeper::pin(const std::shared_ptr<Chests>& chests, const Peers::Pinned& done) {
  const std::string account = chests->owner.substr(account_owner_prefix.size());
  if (chests->is_current) return done(pin_of(account));
  wishes_[account].emplace_back([chests, done](const auto& pinned) { done(pinned); });
}

void ChestKeeper::want(const std::string& account) {
  wishes_.try_emplace(account);
}

void ChestKeeper::claim(const std::string& account, bool has_asked) {
  using Items = std::vector<HeldItem>;
  engine_.batcher().store().call<Claimed<Items>>(
      [account](Directory& directory) { return directory.claim_chests(account); },
      [this, account, has_asked](const Result<Claimed<Items>>& claimed) {
        if (!claimed) return settle(account, Refused(claimed.error()));
        if (claimed->rival && (has_asked || roster_.responsive(*claimed->rival) == nullptr))
          return settle(account, refuse(Error::storage_unavailable,
                                        "Another node has this account's chests. Try again."));
        if (claimed->rival) {
          return mailbox_.ask(
              *claimed->rival, "want chests", {account}, chests_patience_ms,
              [this, account](const std::optional<Words>&) { claim(account, true); });
        }
        held_.insert(account);
        if (const std::shared_ptr<Chests> chests = chests_of(account);
            chests && !chests->is_current) {
          make_current(world_, *chests, *claimed->stored);
          // Until whatever that has renamed is stored.
          engine_.batcher().after_commit([chests] {});
        }
        settle(account, {});
      });
}

void ChestKeeper::settle(const std::string& account, const Result<>& outcome) {
  busy_.erase(account);
  const auto wish = wishes_.extract(account);
  for (const Peers::Pinned& done : wish.mapped())
    done(outcome.map([&] { return pin_of(account); }));
}

void ChestKeeper::give(const std::string& account, const std::string& node) {
  const auto pin = pins_.find(account);
  if (!held_.contains(account) || busy_.contains(account) ||
      (pin != pins_.end() && !pin->second.expired()))
    return;
  if (const std::shared_ptr<Chests> chests = chests_of(account)) make_stale(*chests);
  held_.erase(account);
  busy_.insert(account);
  engine_.batcher().keep(Handover{{Claim::Kind::account_chests, account}, node});
  mailbox_.send(node, "chests", {account});
  engine_.batcher().after_commit([this, account] { busy_.erase(account); });
}

void ChestKeeper::release_unused() {
  std::erase_if(pins_, [](const auto& pin) { return pin.second.expired(); });
  std::vector<Claim> unused;
  std::erase_if(held_, [&](const std::string& account) {
    const std::shared_ptr<Chests> chests = chests_of(account);
    if ((chests && chests->is_current) || busy_.contains(account)) return false;
    unused.push_back({Claim::Kind::account_chests, account});
    return true;
  });
  if (!unused.empty()) engine_.batcher().store().release(std::move(unused));
}

void ChestKeeper::end_tick() {
  for (const Mailbox::Mail& request : std::exchange(requests_, {})) {
    give(request.words[0], request.from);
    request.reply({});
  }
  for (const auto& [account, waiting] : wishes_) {
    if (busy_.insert(account).second) claim(account, false);
  }
  if (world_.tick % ticks_per_second == 0) release_unused();
}

}  // namespace troupe::cluster
