#pragma once

#include <memory>
#include <string_view>

#include "server/authoring/load.h"
#include "shared/content/content.h"
#include "shared/sheet/sheet.h"

namespace troupe::test {

// The built-in pack.
const Content& pack();
std::shared_ptr<const Content> shared_pack();

// The built-in pack's files, with keep.toml laid over them, and then `more`.
std::vector<SourceFile> keep_files(const std::string& more = {});
// Throws if they do not load.
Pack keep_pack(const std::string& more = {});

// A new sheet named Ann from a template of the built-in pack, with item ids counted from 1.
Sheet sheet_from(std::string_view template_key);
inline Sheet demo_sheet() {
  return sheet_from("demo");
}

// The first item with this key. Throws if there is none.
ItemId find(const Sheet& sheet, std::string_view key);

}  // namespace troupe::test
