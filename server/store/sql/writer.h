// A writer's row in `writers` is its fence: the row names one incarnation, every transaction checks
// it under a lock, and a successor overwrites it. The row also counts the incarnation's batches, so
// a number can never be mistaken for another writer's.
//
// The successor takes over inside its first write, not when it opens, so that a server can start
// while the disk is full or locked. By then it has read the world, so it takes over only if the row
// is still as it was at the opening.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "server/store/sql/rows.h"
#include "server/store/store.h"

namespace troupe::sql {

// The log and the directory on any database. Each store adds its upkeep.
class RowWriter : public Writer {
 public:
  Written<> commit(std::span<const Batch> batches) override;

  Written<uint64_t> reserve_ids(uint64_t count) override;
  Written<NameClaim> claim_name(const Name& name, std::string_view account,
                                size_t account_limit) override;
  Written<NameClaim> claim_new_name(const Name& name, std::string_view folded_now) override;
  Written<NameClaim> claim_places(std::span<const std::string> folded_names,
                                  std::string_view account, size_t account_limit) override;
  Written<Claimed<CharacterRecord>> claim_character(std::string_view folded_name) override;
  Written<Claimed<KeptAnswer>> claim_key(std::string_view key, std::string_view digest,
                                         int64_t now_ms) override;
  Written<bool> close_account(std::string_view account) override;
  Written<Claimed<StoredZones>> claim_zone(std::string_view address) override;
  Written<Claimed<std::vector<HeldItem>>> claim_chests(std::string_view account) override;
  Written<> release(std::span<const Claim> claims) override;

  Written<ClusterView> beat(const Node& self) override;
  Written<> leave() override;

 protected:
  // A store whose database can crash apart from its server must flush both.
  enum class Flush : uint8_t { now, with_next_commit };

  RowWriter(Database& db, std::string name);

  // Runs `work` in one transaction, and commits it. A failure is thrown.
  virtual void transact(Flush flush, const std::function<void()>& work) = 0;

 private:
  struct Row {
    int64_t incarnation = 0;  // negated once its lease has been ended
    uint64_t last_batch = 0;
  };

  // One transaction, behind the fence.
  Written<> write(Flush flush, const std::function<void()>& work);
  Row read_row();
  void pass_fence();
  void remember(CharacterRecord record);
  void write_characters(std::span<const Batch> batches);
  void write_whole(const CharacterRecord& record);
  void write_money(const Purse& purse);
  void write_batch(const Batch& batch);
  void write_mail(const Batch& batch);
  void fence(const std::string& writer);
  void free_all_of(const std::string& writer);
  void dismiss_the_lost(int64_t now_ms);
  template <class T>
  Claimed<T> take(const Claim& claim);
  template <class Read>
  auto claim_and_read(const Read& read);
  void forget(const std::set<std::string_view>& folded_names);
  bool is_contested(const Claim& claim);
  void reject_if_contested(const Claim& claim);
  void drop(const Claim& claim);

  Database& db_;
  std::string name_;
  int64_t incarnation_ = 0;
  Row predecessor_;
  uint64_t last_batch_ = 0;  // as the fence last found it
  // The characters that it holds, as the database has them, so that a save needs no read.
  std::unordered_map<uint64_t, CharacterRecord> stored_;
};

}  // namespace troupe::sql
