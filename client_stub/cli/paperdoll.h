#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client_stub/cli/outcome.h"

namespace troupe::cli {

struct WornItem {
  const Item* item = nullptr;
  std::optional<Refusal> dormancy;
  // The regions, sockets or texture layers that draw it, such as "region body".
  std::vector<std::string> drawn;
  bool hidden = false;  // it could be drawn, but something covers it
};

// By slot. The items are the paperdoll's own.
std::vector<WornItem> worn_items(const Content& content, const Paperdoll& paperdoll);

}  // namespace troupe::cli
