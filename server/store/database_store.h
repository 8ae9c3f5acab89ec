#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "server/store/data_folder.h"
#include "server/store/schema.h"
#include "server/store/sqlite_store.h"

namespace troupe::storage {

// The Store on SQLite. Its one connection is the only one that writes or checkpoints.
class DatabaseStore final : public Store {
 public:
  DatabaseStore(const std::filesystem::path& folder, const StoreOptions& options, Migrations known);
  explicit DatabaseStore(const StoreOptions& options);  // in memory

  Result<StartingState> starting_state() override;
  Result<> commit(std::span<const Batch> batches) override;
  Result<std::optional<CharacterRecord>> load_character(std::string_view folded_name) override;
  Result<std::optional<std::string>> clashing_name(const Name& name) override;
  Result<std::vector<CharacterSummary>> characters_of(std::string_view account) override;
  Result<std::vector<CharacterSummary>> search_characters(std::string_view folded_prefix,
                                                          std::string_view after_folded,
                                                          size_t limit) override;
  Result<std::optional<CharacterSummary>> owner_of(ItemId item) override;
  Result<std::optional<HeldItem>> load_item(ItemId item) override;
  Result<std::vector<LedgerEntry>> item_history(ItemId item, uint64_t after, size_t limit) override;
  Result<std::vector<LedgerEntry>> losses_of(CharacterId character, uint64_t before,
                                             size_t limit) override;
  Result<std::vector<LedgerEntry>> ledger(uint64_t after, size_t limit) override;
  Result<std::optional<KeptAnswer>> find_answer(std::string_view key, int64_t now_ms) override;
  Result<uint64_t> maintain(int64_t now_ms) override;

  Database& database() { return db_; }

 private:
  template <class Work>
  auto read(Work work);
  void apply_options();
  void write_characters(std::span<const Batch> batches, Progress& progress);
  void prune(int64_t now_ms);
  void checkpoint();

  StoreOptions options_;
  std::unique_ptr<FolderLock> lock_;  // before the connection, so that it is let go after it
  std::filesystem::path file_;        // empty in memory
  Database db_;
  // The characters that were saved lately, as the database has them.
  std::map<CharacterId, CharacterRecord> last_saved_;
  bool wrote_since_upkeep_ = false;
  bool wal_is_overgrown_ = false;
};

// open_store, for any list of migrations.
Result<std::unique_ptr<Store>> open_with(const std::filesystem::path& folder,
                                         const StoreOptions& options, Migrations known);

}  // namespace troupe::storage
