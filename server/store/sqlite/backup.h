#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "server/store/store.h"

namespace troupe {

// After the name of a backup, for a copy that failed its audit.
inline constexpr std::string_view unsound_suffix = ".unsound";

// Copies one snapshot to `file`, which is replaced only by a whole, audited copy. It only reads
// the database, so it may run beside a server, in its process or another. Gives the copy's bytes.
// Setting `abandon` makes it fail soon.
Result<uint64_t> back_up(const std::filesystem::path& data_folder,
                         const std::filesystem::path& file,
                         const std::atomic<bool>* abandon = nullptr);

struct RestoreOptions {
  bool force = false;  // replace a database that is there
  int64_t now_ms = 0;  // the wall clock, which places the new epoch of ids
};

struct Restored {
  AuditReport contents;
  std::optional<std::filesystem::path> replaced;  // the folder that the old database was moved to
};

// Changes nothing unless the backup passes an audit and no server is using the folder.
Result<Restored> restore(const std::filesystem::path& data_folder,
                         const std::filesystem::path& file, const RestoreOptions& options);

}  // namespace troupe
