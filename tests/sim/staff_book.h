#pragma once

#include <map>
#include <set>

#include "tests/sim/disk_watcher.h"
#include "tests/sim/run.h"

namespace troupe::sim::staff {

inline constexpr size_t places_on_account = 3;

// Checks each batch that reaches the disk.
class Book final : public DiskWatcher {
 public:
  explicit Book(Run& run) : run_(run) {}

  void on_commit(std::span<const Batch> batches) override;
  // A transaction of this key gives to this name.
  void expect_gift(const std::string& key, const std::string& name) { gifts_[key] = name; }

  bool has_answer(const std::string& key) const { return answered_.contains(key); }
  std::vector<ItemId> items() const;
  std::vector<std::string> names(bool deleted) const;

 private:
  struct Person {
    std::string name;
    std::string account;
    bool deleted = false;
  };

  void check_deed(const Deed& deed, const std::map<CharacterId, Person>& before);
  void check_supply(const Deed& deed);
  void check_people(const Batch& batch);

  Run& run_;
  std::map<CharacterId, Person> people_;
  std::set<CharacterId> deleted_;  // as of the deed in hand
  std::map<ItemId, HeldItem> items_;
  std::map<std::string, int64_t> lost_for_nothing_;  // units by key, less those brought back
  std::map<std::string, std::string> gifts_;
  std::map<uint64_t, CharacterId> played_by_nonce_;
  std::set<std::string> answered_;
};

}  // namespace troupe::sim::staff
