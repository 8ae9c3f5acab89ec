#include "server/store/sqlite/commit_count.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <fstream>

namespace troupe::sqlite {

CommitCount::CommitCount(const std::filesystem::path& folder) {
  if (folder.is_absolute())
    descriptor_ =
        ::open((folder / commit_count_name).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
}

CommitCount::~CommitCount() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

// Of one width, so that each overwrites the last, even on a full disk.
void CommitCount::write(uint64_t commits) const {
  if (descriptor_ < 0) return;
  const std::string text = fmt::format("{:020}\n", commits);
  [[maybe_unused]] const ssize_t written = ::pwrite(descriptor_, text.data(), text.size(), 0);
}

uint64_t CommitCount::read(const std::filesystem::path& folder) {
  uint64_t commits = 0;
  return std::ifstream(folder / commit_count_name) >> commits ? commits : 0;
}

}  // namespace troupe::sqlite
