// A server changes its own copy in memory first, and the disk hears later. So whatever two writers
// could both want is claimed before it is used. Each claim tests and takes in one atomic step,
// since between a check and an insert another writer could do the same.
//
// A claim needs no flush of its own: it protects only what a later batch stores, and that batch's
// flush covers it. It lasts until it is released or its writer is fenced, so a crash before the
// batch leaves nothing stuck. A writer is granted its own claim again, which makes a retry safe,
// and leaves it to the caller to want each thing for one purpose at a time.
#pragma once

#include "server/records/nodes.h"
#include "server/store/log.h"

namespace troupe {

struct NameClaim {
  bool granted = false;
  std::optional<std::string> clash;   // the name in the way; with none, the account is full
  size_t on_account = 0;              // its characters, stored or about to be
  std::vector<HeldItem> chest_items;  // the account's
  // It is free, but another writer has yet to release it, or has closed the account.
  bool is_held_up = false;
};

template <class T>
struct Claimed {
  std::optional<std::string> rival;  // the other writer that holds it, and then nothing is claimed
  std::optional<T> stored;
  std::string lender;      // of a character that is on loan, to this writer or to the rival
  bool is_online = false;  // of a character that a rival holds
  bool was_free = false;   // of a zone: nobody had it, not even this writer
};

class Directory {
 public:
  virtual ~Directory() = default;

  // The first of `count` ids for items and characters, above all that were reserved before. This
  // one is flushed, because frames show an id before its batch is stored.
  virtual Written<uint64_t> reserve_ids(uint64_t count) = 0;

  // Claims a character that is about to be made, with a place on its account unless that is empty.
  // A name clashes with any, stored or claimed, that has the same folded form or skeleton.
  virtual Written<NameClaim> claim_name(const Name& name, std::string_view account,
                                        size_t account_limit) = 0;
  // The same for a new name of a character that this writer holds, which never clashes with itself.
  virtual Written<NameClaim> claim_new_name(const Name& name, std::string_view folded_now) = 0;
  // Claims places on an account for characters that this writer holds: for all, or for none.
  // Releasing an `account_place` gives one back.
  virtual Written<NameClaim> claim_places(std::span<const std::string> folded_names,
                                          std::string_view account, size_t account_limit) = 0;
  // Claims and loads a stored character. If there is none, it claims nothing.
  virtual Written<Claimed<CharacterRecord>> claim_character(std::string_view folded_name) = 0;
  // Gives the key's answer if one is kept, and otherwise claims it. The batch that keeps an answer
  // releases the claim. Where format 1 kept answers for a key both with and without quotes,
  // `digest` picks between them.
  virtual Written<Claimed<KeptAnswer>> claim_key(std::string_view key, std::string_view digest,
                                                 int64_t now_ms) = 0;
  // These three are for a world that several nodes share. A lone server has all without asking.
  // Once an account is closed, no other writer gets a place on it. Gives false, and claims nothing,
  // while another has closed it, or has a place there that is not yet stored.
  virtual Written<bool> close_account(std::string_view account) = 0;
  virtual Written<Claimed<StoredZones>> claim_zone(std::string_view address) = 0;
  virtual Written<Claimed<std::vector<HeldItem>>> claim_chests(std::string_view account) = 0;

  // Passes over those that this writer does not hold.
  virtual Written<> release(std::span<const Claim> claims) = 0;

  // Makes this writer a node, or renews its lease. It then fences the nodes whose leases have run
  // out, and frees what they held. But it does that only after beating for a whole lease itself,
  // so that an outage of the database costs nobody its zones.
  virtual Written<ClusterView> beat(const Node& self) = 0;
  // Frees all that it holds, and fences it.
  virtual Written<> leave() = 0;
};

}  // namespace troupe
