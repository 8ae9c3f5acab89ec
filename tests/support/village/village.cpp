#include "tests/support/village/village.h"

#include <stdexcept>

#include "shared/sheet/creation.h"
#include "tests/support/paths.h"

namespace troupe::test {

std::shared_ptr<const Content> shared_pack() {
  static const std::shared_ptr<const Content> content = [] {
    const LoadedContent loaded = load_builtin_content();
    if (!loaded.pack) throw std::runtime_error(describe(loaded.errors.front()));
    return loaded.pack->content;
  }();
  return content;
}

const Content& pack() {
  return *shared_pack();
}

std::vector<SourceFile> keep_files(const std::string& more) {
  std::vector<SourceFile> files = builtin_files();
  files.push_back({"keep.toml", read_file(source_dir() / "tests/support/village/keep.toml")});
  files.push_back({"more.toml", more});
  return files;
}

Pack keep_pack(const std::string& more) {
  const LoadedContent loaded = load_content(keep_files(more));
  if (!loaded.pack) throw std::runtime_error(describe(loaded.errors.front()));
  return *loaded.pack;
}

Sheet sheet_from(std::string_view template_key) {
  IdCounter ids;
  auto sheet = create_sheet(pack(), "Ann", {.template_key = std::string(template_key)}, ids);
  if (!sheet) throw std::runtime_error(sheet.error().message);
  return *sheet;
}

ItemId find(const Sheet& sheet, std::string_view key) {
  for (const Item& item : sheet.items) {
    if (item.key == key) return item.id;
  }
  throw std::runtime_error("the sheet has no " + std::string(key));
}

}  // namespace troupe::test
