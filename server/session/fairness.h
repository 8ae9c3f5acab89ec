// All that a client asks for is charged, by what it cost, to its account and its address. No rule
// here knows a command, so a new way to be expensive needs no new limit.
//
// An account that spends like a player is *ordinary*, and its requests run at once. One that
// overspends is *heavy* for a while, and so is every connection that is not yet playing, since it
// has no record. Heavy work runs in one Share, lightest spender first. An idle server therefore
// slows nobody, and any number of heavy spenders together take no more than that share.
//
// Time and bandwidth come back with the next tick, but what is stored stays. So ledger rows and new
// characters have hard rates besides.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "server/session/allowance.h"
#include "server/session/limits.h"
#include "server/session/share.h"

namespace troupe {

class Fairness {
  class FadingSum;
  struct Account;
  struct Address;

 public:
  // Whom one connection's costs go to. It must end before the Fairness does.
  class Payer {
    friend class Fairness;
    std::shared_ptr<Address> address_;
    std::shared_ptr<Account> account_;  // null until it is admitted

   public:
    bool playing = false;
  };

  explicit Fairness(const Limits& limits);

  void begin_tick(int64_t now_ms, uint64_t committed_batch);

  // `network` is an IPv4 address or an IPv6 /64.
  Payer open(const std::string& network, bool loopback);
  // A record outlives its connections, so connecting again wipes out no debt.
  void identify(Payer& payer, const std::string& account);
  // Counting this one.
  static size_t connections_at(const Payer& payer);

  bool is_ordinary(const Payer& payer) const;
  // What it has spent of late. The share serves the least first.
  int64_t load(const Payer& payer) const;
  const Share& share() const { return share_; }
  // How long until it may write again; 0 if it may now.
  int64_t ledger_wait_ms(const Payer& payer) const;
  // Takes one of its address's new characters, if there is one.
  bool take_creation(const Payer& payer) const;

  // `batch` is the one that holds the rows.
  void charge(const Payer& payer, const Cost& cost, uint64_t batch);
  // Against the hard rate.
  void charge_ledger(const Payer& payer, int64_t rows) const;

  size_t records() const { return accounts_.size() + addresses_.size(); }

 private:
  void forget_the_rested();

  const Limits& limits_;
  int64_t now_ms_ = 0;
  int64_t swept_ms_ = 0;
  Share share_;
  std::map<std::string, std::shared_ptr<Account>> accounts_;
  std::map<std::string, std::shared_ptr<Address>> addresses_;
};

}  // namespace troupe
