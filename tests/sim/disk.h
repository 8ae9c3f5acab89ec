#pragma once

#include "server/store/store.h"
#include "tests/sim/disk_watcher.h"
#include "tests/sim/leases.h"

namespace troupe::sim {

// Passes every call on. A decorator overrides what it changes.
class ForwardingWriter : public Writer {
 public:
  explicit ForwardingWriter(Writer& inner) : inner_(inner) {}

  Written<> commit(std::span<const Batch> batches) override { return inner_.commit(batches); }
  Result<uint64_t> maintain(int64_t now_ms) override { return inner_.maintain(now_ms); }
  Result<bool> sweep() override { return inner_.sweep(); }
  Written<uint64_t> reserve_ids(uint64_t count) override { return inner_.reserve_ids(count); }
  Written<NameClaim> claim_name(const Name& name, std::string_view account, size_t limit) override {
    return inner_.claim_name(name, account, limit);
  }
  Written<NameClaim> claim_new_name(const Name& name, std::string_view folded_now) override {
    return inner_.claim_new_name(name, folded_now);
  }
  Written<NameClaim> claim_places(std::span<const std::string> names, std::string_view account,
                                  size_t limit) override {
    return inner_.claim_places(names, account, limit);
  }
  Written<Claimed<CharacterRecord>> claim_character(std::string_view folded_name) override {
    return inner_.claim_character(folded_name);
  }
  Written<Claimed<KeptAnswer>> claim_key(std::string_view key, std::string_view digest,
                                         int64_t now_ms) override {
    return inner_.claim_key(key, digest, now_ms);
  }
  Written<> release(std::span<const Claim> claims) override { return inner_.release(claims); }
  Written<bool> close_account(std::string_view account) override {
    return inner_.close_account(account);
  }
  Written<Claimed<StoredZones>> claim_zone(std::string_view address) override {
    return inner_.claim_zone(address);
  }
  Written<Claimed<std::vector<HeldItem>>> claim_chests(std::string_view account) override {
    return inner_.claim_chests(account);
  }
  Written<ClusterView> beat(const Node& self) override { return inner_.beat(self); }
  Written<> leave() override { return inner_.leave(); }

 private:
  Writer& inner_;
};

// The real store on a disk that fails, as one host's server of the moment writes to it. It tells
// the model of all that it really stores.
class Disk final : public Writer {
 public:
  Disk(Run& run, Store& database, std::string name, DiskWatcher& model, Leases& leases)
      : run_(run), database_(database), name_(std::move(name)), model_(model), leases_(leases) {}

  // For each life of the server. The last life's writer stays behind as a zombie.
  void open_writer();
  Queries& queries() { return database_.queries(); }
  uint64_t last_batch() const { return last_batch_; }
  // Whether this life of the server was a node, and is one no longer.
  bool is_dismissed() const { return has_joined_ && !leases_.has(name_); }

  // Until then every write fails, and some are stored all the same.
  void fail_until(int64_t at_ms) { failing_until_ms_ = at_ms; }
  // From now on it fails no more.
  void mend() { mended_ = true; }
  // Until then the store's threads get nothing done.
  void stall_until(int64_t at_ms) { stalled_until_ms_ = at_ms; }
  // Until then each flush takes several ticks.
  void slow_until(int64_t at_ms) { slow_until_ms_ = at_ms; }
  bool is_stalled() const { return run_.now_ms < stalled_until_ms_; }

  Written<> commit(std::span<const Batch> batches) override;
  Result<uint64_t> maintain(int64_t now_ms) override { return writer_->maintain(now_ms); }
  Result<bool> sweep() override;
  Written<uint64_t> reserve_ids(uint64_t count) override;
  Written<NameClaim> claim_name(const Name& name, std::string_view account, size_t limit) override;
  Written<NameClaim> claim_new_name(const Name& name, std::string_view folded_now) override;
  Written<NameClaim> claim_places(std::span<const std::string> names, std::string_view account,
                                  size_t limit) override;
  Written<Claimed<CharacterRecord>> claim_character(std::string_view folded_name) override;
  Written<Claimed<KeptAnswer>> claim_key(std::string_view key, std::string_view digest,
                                         int64_t now_ms) override;
  Written<> release(std::span<const Claim> claims) override;
  Written<bool> close_account(std::string_view account) override;
  Written<Claimed<StoredZones>> claim_zone(std::string_view address) override;
  Written<Claimed<std::vector<HeldItem>>> claim_chests(std::string_view account) override;
  Written<ClusterView> beat(const Node& self) override;
  Written<> leave() override;

 private:
  bool is_failing() const { return !mended_ && run_.now_ms < failing_until_ms_; }
  template <class Write>
  auto unreliably(std::string_view what, Write write) -> decltype(write());
  template <class Call>
  auto call_directory(Call call);
  void wake_zombie();

  Run& run_;
  Store& database_;
  std::string name_;
  DiskWatcher& model_;
  Leases& leases_;
  std::unique_ptr<Writer> writer_;
  std::unique_ptr<Writer> zombie_;
  uint64_t last_batch_ = 0;
  uint64_t zombie_last_batch_ = 0;
  bool has_joined_ = false;
  bool mended_ = false;
  int64_t failing_until_ms_ = 0;
  int64_t stalled_until_ms_ = 0;
  int64_t slow_until_ms_ = 0;
};

}  // namespace troupe::sim
