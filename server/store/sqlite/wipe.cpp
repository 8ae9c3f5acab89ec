#include "server/store/sqlite/wipe.h"

#include <sqlite3.h>

#include <utility>

#include "server/store/sqlite/data_folder.h"

namespace troupe::sqlite {
namespace {

// It takes some tens of milliseconds, for which commits wait.
constexpr int64_t wiped_bytes_per_step = int64_t{32} << 20;

void check_io(int code) {
  if (code != SQLITE_OK) throw Failure(sqlite3_errstr(code), WriteFailure::Kind::retry);
}

// Between a b-tree page's cell pointers and its cells, as SQLite's file format has it. Empty for
// any other page. Those start with a page number, which in a vast file can look like a type.
std::span<uint8_t> unused_middle(std::span<uint8_t> page, int64_t page_count) {
  const auto number_at = [&](size_t at) { return size_t{page[at]} << 8 | page[at + 1]; };
  const bool is_interior = page[0] == 2 || page[0] == 5;
  const bool is_leaf = page[0] == 10 || page[0] == 13;
  if (!(is_interior || is_leaf) ||
      std::cmp_less_equal(number_at(0) << 16 | number_at(2), page_count))
    return {};
  const size_t start = (is_leaf ? 8 : 12) + 2 * number_at(3);
  const size_t end = number_at(5) == 0 ? 65'536 : number_at(5);
  return start < end && end <= page.size() ? page.subspan(start, end - start) : page.first(0);
}

}  // namespace

// With the write lock held and the WAL empty, the file is the
// whole database and nothing else can change it. Only unused bytes are written, so a reader or a
// crash meanwhile is none the wiser.
bool wipe_pages(Database& db, const std::filesystem::path& path, int64_t& next_page) {
  if (db.integer("PRAGMA auto_vacuum") != 0) fail("auto_vacuum has been switched on in it");
  if (!db.checkpoint(Database::Checkpoint::truncate_wal)) return false;
  const Transaction lock(db, Database::Access::write);
  std::error_code no_wal;
  if (std::filesystem::file_size(with_suffix(path, "-wal"), no_wal) != 0 && !no_wal) return false;

  sqlite3_file& file = db.file();
  const int64_t count = db.integer("PRAGMA page_count");
  const auto size = static_cast<int>(db.integer("PRAGMA page_size"));
  const int64_t end = std::min(count, next_page + wiped_bytes_per_step / size);
  std::vector<uint8_t> page(size);
  bool wiped = false;
  for (int64_t index = next_page; index < end; ++index) {
    check_io(file.pMethods->xRead(&file, page.data(), size, index * size));
    const std::span<uint8_t> middle = unused_middle(page, count);
    if (std::all_of(middle.begin(), middle.end(), std::logical_not())) continue;
    std::fill(middle.begin(), middle.end(), 0);
    db.forget_cached_pages();  // or the stale bytes would be written back
    check_io(file.pMethods->xWrite(&file, middle.data(), static_cast<int>(middle.size()),
                                   index * size + (middle.data() - page.data())));
    wiped = true;
  }
  if (wiped) check_io(file.pMethods->xSync(&file, SQLITE_SYNC_NORMAL));
  next_page = end;
  return end == count;
}

}  // namespace troupe::sqlite
