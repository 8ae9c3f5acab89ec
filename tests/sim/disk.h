#pragma once

#include "server/store/store.h"
#include "tests/sim/model.h"

namespace troupe::sim {

// Passes every call on. A decorator overrides what it changes.
class ForwardingStore : public Store {
 public:
  explicit ForwardingStore(Store& inner) : inner_(inner) {}

  Result<StartingState> starting_state() override { return inner_.starting_state(); }
  Result<> commit(std::span<const Batch> batches) override { return inner_.commit(batches); }
  Result<std::optional<CharacterRecord>> load_character(std::string_view folded_name) override {
    return inner_.load_character(folded_name);
  }
  Result<std::optional<std::string>> clashing_name(const Name& name) override {
    return inner_.clashing_name(name);
  }
  Result<std::vector<CharacterSummary>> characters_of(std::string_view account) override {
    return inner_.characters_of(account);
  }
  Result<std::vector<CharacterSummary>> search_characters(std::string_view folded_prefix,
                                                          std::string_view after_folded,
                                                          size_t limit) override {
    return inner_.search_characters(folded_prefix, after_folded, limit);
  }
  Result<std::optional<CharacterSummary>> owner_of(ItemId item) override {
    return inner_.owner_of(item);
  }
  Result<std::optional<HeldItem>> load_item(ItemId item) override { return inner_.load_item(item); }
  Result<std::vector<LedgerEntry>> item_history(ItemId item, uint64_t after,
                                                size_t limit) override {
    return inner_.item_history(item, after, limit);
  }
  Result<std::vector<LedgerEntry>> ledger(uint64_t after, size_t limit) override {
    return inner_.ledger(after, limit);
  }
  Result<std::vector<LedgerEntry>> losses_of(CharacterId character, uint64_t before,
                                             size_t limit) override {
    return inner_.losses_of(character, before, limit);
  }
  Result<std::optional<KeptAnswer>> find_answer(std::string_view key, int64_t now_ms) override {
    return inner_.find_answer(key, now_ms);
  }
  Result<uint64_t> maintain(int64_t now_ms) override { return inner_.maintain(now_ms); }

 private:
  Store& inner_;
};

// The real store on a disk that fails. It tells the model of all that it really stores.
class Disk final : public ForwardingStore {
 public:
  Disk(Run& run, Store& database, Model& model)
      : ForwardingStore(database), run_(run), model_(model) {}

  // Until then every call fails, and some commits are stored all the same.
  void fail_until(int64_t at_ms) { failing_until_ms_ = at_ms; }
  // Until then the store's thread gets nothing done.
  void stall_until(int64_t at_ms) { stalled_until_ms_ = at_ms; }
  bool is_stalled() const { return run_.now_ms < stalled_until_ms_; }

  Result<> commit(std::span<const Batch> batches) override;
  Result<std::optional<CharacterRecord>> load_character(std::string_view folded_name) override;

 private:
  bool is_failing() const { return run_.now_ms < failing_until_ms_; }

  Run& run_;
  Model& model_;
  int64_t failing_until_ms_ = 0;
  int64_t stalled_until_ms_ = 0;
};

}  // namespace troupe::sim
